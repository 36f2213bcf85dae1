"""How a client is to start the server, so that it runs with the settings that are in force here."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolrig.base.product import product
from toolrig.catalog.catalog import Catalog
from toolrig.engines.processes.environment import is_credential
from toolrig.settings import Settings
from toolrig.text.secrets import find_secrets

_PREFIX = product().settings_prefix
# In the order in which they are printed.
_FLAGS = {
    "profile": "--profile",
    "lang": "--lang",
    "mode": "--mode",
    "with_groups": "--with",
    "without_groups": "--without",
    "packs": "--pack",
}
# These say where the config file and the state are. A server that lacked them would use other ones.
_FOLDERS = (f"{_PREFIX}CONFIG_DIR", f"{_PREFIX}STATE_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_OTHER_SECRETS = () if product().is_standalone else ("TAVILY_API_KEY",)
# A user name or a query may be a key.
_URL_WITH_MORE = re.compile(r"://[^/\s]*@|://\S*\?")


@dataclass(frozen=True, slots=True)
class Launch:
    workspace: Path
    command: list[str]
    variables: dict[str, str]
    # Variables that may hold a secret. A configuration only ever names them.
    secret_names: list[str]


def plan_launch(flags: Mapping[str, Any], settings: Settings, catalog: Catalog, best_results: str) -> Launch:
    """`flags` are those given to `connect`. Results take the `best_results` form, unless the user has chosen one."""
    workspace = settings.workspace.expanduser().resolve()
    command = [*product().launch, "serve", "--workspace", str(workspace)]
    results = settings.results if "results" in settings.model_fields_set else best_results
    if results != "json" or best_results != "json":
        command += ["--results", results]
    for name, flag in _FLAGS.items():
        given = flags[name]
        for value in [given] if isinstance(given, str) else given or ():
            command += [flag, value]
    if flags["sandbox"]:
        command.append("--sandbox")

    known = {*Settings.model_fields, *(name for pack in catalog.packs for one in pack.groups for name in one.settings)}
    overridden = {"workspace", "results", *(name for name, value in flags.items() if value)}
    variables, secret_names = {}, []
    for name, value in sorted(os.environ.items()):
        setting = name.removeprefix(_PREFIX).lower() if name.startswith(_PREFIX) else None
        if not value or setting in overridden:
            continue
        if name in _FOLDERS:
            variables[name] = os.path.abspath(os.path.expanduser(value))
        elif setting is not None and _is_safe_to_print(setting, value, known):
            variables[name] = value
        elif setting is not None or name in _OTHER_SECRETS:
            secret_names.append(name)
    return Launch(workspace, command, variables, secret_names)


def _is_safe_to_print(setting: str, value: str, known: Collection[str]) -> bool:
    """Keys are read from variables that are no settings, but a setting's value can hold one too."""
    if setting not in known or is_credential(setting, value):
        return False
    return not _URL_WITH_MORE.search(value) and not find_secrets(value)

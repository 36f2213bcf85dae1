"""The options and environment under which nothing in a repository can make git start a program."""

import os
import re
from collections.abc import Iterable, Mapping

# Otherwise git would look inside a submodule, under that submodule's own configuration.
SUBMODULES_BY_COMMIT = "--ignore-submodules=dirty"
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", SUBMODULES_BY_COMMIT)

_SETTINGS = {
    "core.hooksPath": os.devnull,
    # Older versions would take `false` for the name of a program.
    "core.fsmonitor": "",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    "status.submoduleSummary": "false",
    "submodule.recurse": "false",
    # Recording a conflict's resolution can start a merge driver.
    "rerere.enabled": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    # The rest keep the output in the form that is parsed.
    "core.quotePath": "false",
    "diff.relative": "false",
    "diff.suppressBlankEmpty": "false",
    "log.follow": "false",
    "i18n.commitEncoding": "UTF-8",
    "i18n.logOutputEncoding": "UTF-8",
}
_NAMED_PROGRAM = re.compile(r"(filter|hook)\.(.*)\.(?:clean|smudge|process|required|command|event)", re.DOTALL)
_OFF = {"filter": {"clean": "", "smudge": "", "process": "", "required": "false"}, "hook": {"enabled": "false"}}
_KEPT_VARIABLES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")
_VARIABLES = {
    # A partial clone fetches what it lacks, through a program that its configuration names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
    "TOOLRIG_GIT_VALUE_": "",
    "TOOLRIG_GIT_VALUE_false": "false",
}


def options(configured_keys: Iterable[str] = ()) -> list[str]:
    """Filters and configured hooks have no common switch, so each is turned off by its name."""
    settings = dict(_SETTINGS)
    for key in configured_keys:
        if named := _NAMED_PROGRAM.fullmatch(key):
            settings |= {f"{named[1]}.{named[2]}.{name}": value for name, value in _OFF[named[1]].items()}
    words = ["--no-pager"]
    for key, value in settings.items():
        # `-c` would split such a key at its own equals sign.
        words += [f"--config-env={key}=TOOLRIG_GIT_VALUE_{value}"] if "=" in key else ["-c", f"{key}={value}"]
    return words


def environment(inherited: Mapping[str, str]) -> dict[str, str]:
    return without_repository_variables(inherited) | _VARIABLES


def without_repository_variables(inherited: Mapping[str, str]) -> dict[str, str]:
    """Without variables such as GIT_DIR, which a server started from a git hook would have."""
    kept = {name for name in inherited if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)}
    return {name: inherited[name] for name in kept}

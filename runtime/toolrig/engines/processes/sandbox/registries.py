"""The presets for package registries. Each is whatever the user's own package tool says that it uses."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.engines.processes.launching import run_blocking
from toolrig.engines.processes.sandbox.warden.orders import SHOWN_AT
from toolrig.settings.hosts import authority, split_authority

_TIMEOUT_S = 60
_DEFAULT_PORTS = {"http": 80, "https": 443}
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
# Besides the home folder, the variables that say where each tool's configuration is.
_CONFIGURED_AT = {
    "pypi": ("PIP_CONFIG_FILE", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"),
    "npm": ("NPM_CONFIG_USERCONFIG", "NPM_CONFIG_GLOBALCONFIG", "NPM_CONFIG_PREFIX"),
    "go": ("GOENV", "XDG_CONFIG_HOME"),
}
_GO_SETTINGS = ("GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB")
# No command of pip's prints its defaults, or which of its files, sections and variables wins.
_ASK_PIP = """
import json
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI

options = create_command("install").parse_args([])[0]
print(json.dumps({
    "index-url": [options.index_url],
    "extra-index-url": options.extra_index_urls,
    "find-links": [link for link in options.find_links if link.startswith(("http:", "https:"))],
    "trusted-host": options.trusted_hosts,
    "cert": options.cert,
    "defaults": [PyPI.url, "https://" + PyPI.file_storage_domain],
}))
"""


@dataclass(frozen=True, slots=True)
class Registry:
    """What a preset stands for. With a `problem`, which is a sentence, it allows nothing.

    `files`, to be shown in the sandbox, and `variables` lead the tool there to the same index. They hold no login.
    """

    preset: str
    hosts: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""


def find_registry(preset: str, workspace: Path) -> Registry:
    """Ask the preset's tool, in the root folder, where no project's configuration applies. Blocks."""
    try:
        _check_configuration_is_outside(preset, workspace)
        return {"pypi": _pip, "npm": _npm, "go": _go}[preset](workspace)
    except (ToolrigError, OSError) as error:
        return Registry(preset, problem=f"The preset `{preset}` allows nothing, as {str(error).removesuffix('.')}.")


def _pip(workspace: Path) -> Registry:
    answer = _ask_pip(workspace)
    urls = [*answer["index-url"], *answer["extra-index-url"], *answer["find-links"], *answer["defaults"]]
    files, lines = {}, ["[global]"]
    for key in ("index-url", "extra-index-url", "find-links", "trusted-host"):
        if answer[key]:
            lines.append(f"{key} = {' '.join(answer[key])}")
    if certificates := _certificates(answer["cert"]):
        files["pip/authorities.pem"] = certificates
        lines.append(f"cert = {SHOWN_AT}/pip/authorities.pem")
    # As the machine's own file it ranks lowest, so a project can still choose another index.
    files["pip/pip.conf"] = _configuration(lines)
    return Registry("pypi", _hosts(urls), files, {"XDG_CONFIG_DIRS": SHOWN_AT})


def _ask_pip(workspace: Path) -> JsonObject:
    """Of the Python on PATH, or else of the server's, as many systems' own has no pip."""
    try:
        return _ask("pip", ["python3", "-E", "-c", _ASK_PIP], workspace)
    except ToolrigError:
        if _is_inside(sys.prefix, workspace):
            raise
        return _ask("pip", [sys.executable, "-E", "-c", _ASK_PIP], workspace)


def _npm(workspace: Path) -> Registry:
    answer = _ask("npm", ["npm", "config", "list", "--json", "--no-update-notifier"], workspace)
    if "registry" not in answer:
        raise ToolrigError("npm does not tell its registry, which it keeps secret if the URL holds a password")
    urls = {key: url for key, url in answer.items() if key == "registry" or key.endswith(":registry")}
    files, lines = {}, [f"{key}={url}" for key, url in urls.items()]
    if certificates := _certificates(answer.get("cafile")):
        files["npm/authorities.pem"] = certificates
        lines.append(f"cafile={SHOWN_AT}/npm/authorities.pem")
    files["npm/npmrc"] = _configuration(lines)
    variables = dict.fromkeys(("NPM_CONFIG_GLOBALCONFIG", "npm_config_globalconfig"), f"{SHOWN_AT}/npm/npmrc")
    return Registry("npm", _hosts(urls.values()), files, variables)


def _go(workspace: Path) -> Registry:
    answer = _ask("go", ["go", "env", "-json", *_GO_SETTINGS], workspace)
    # The checksum database is `name+key`, and then its URL if that is not the name.
    checksums = [word.partition("+")[0] for word in answer["GOSUMDB"].split()[-1:]]
    places = [place.strip() for place in (*re.split("[,|]", answer["GOPROXY"]), *checksums)]
    urls = [place if "://" in place else f"https://{place}" for place in places if place not in ("direct", "off", "")]
    # The server's own variables reach the sandbox as they are.
    variables = {name: _LOGIN.sub("", value) for name, value in answer.items() if value and not os.environ.get(name)}
    return Registry("go", _hosts(urls), variables=variables)


def _ask(tool: str, argv: Sequence[str], workspace: Path) -> JsonObject:
    program = shutil.which(argv[0])
    if program is None or _is_inside(program, workspace):
        raise ToolrigError(f"{tool} is not installed outside the workspace, on the server's PATH")
    done = run_blocking([program, *argv[1:]], _TIMEOUT_S)
    if b"No module named 'pip'" in done.stderr:
        raise ToolrigError("pip is not installed for `python3`, nor for the server's Python")
    # What it printed is not passed on: it may quote a password from the user's configuration.
    failure = ToolrigError(f"{tool} fails when asked for its settings. The user can run it to see why")
    if done.returncode:
        raise failure
    try:
        return dict(json.loads(done.stdout))
    except ValueError:
        raise failure from None


def _check_configuration_is_outside(preset: str, workspace: Path) -> None:
    """Or else the agent could name any host there, for the next server to allow."""
    for name, value in os.environ.items():
        if name.upper() not in ("HOME", *_CONFIGURED_AT[preset]):
            continue
        if any(_is_inside(path, workspace) for path in value.split(os.pathsep)):
            raise ToolrigError(f"${name} puts its tool's configuration in the workspace, where commands can change it")


def _is_inside(path: str, workspace: Path) -> bool:
    return os.path.isabs(path) and Path(os.path.realpath(path)).is_relative_to(workspace)


def _hosts(urls: Iterable[str]) -> list[str]:
    """An entry of `sandbox_allow_hosts` for each web URL, with its one port."""
    entries = []
    for url in urls:
        try:
            parts = urlsplit(_LOGIN.sub("", url))
            if parts.scheme not in _DEFAULT_PORTS:
                continue
            host, port = split_authority(parts.netloc)
        except ValueError:
            raise ToolrigError("its tool is configured with a URL whose host or port is not valid") from None
        # Only under this address is a port of the host's opened inside.
        if host == "localhost":
            host = "127.0.0.1"
        entries.append(authority(host, port or _DEFAULT_PORTS[parts.scheme]))
    return list(dict.fromkeys(entries))


def _certificates(path: str | None) -> bytes:
    """And nothing else of that file, which may hold a private key too."""
    if not path or not os.path.isfile(path):
        return b""
    return b"\n".join(_CERTIFICATE.findall(Path(path).read_bytes()))


def _configuration(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(_LOGIN.sub("", line) + "\n" for line in lines))

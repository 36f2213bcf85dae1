"""The front end's files, joined into one page that loads nothing."""

import base64
import hashlib
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from toolrig import __version__

# The only module syntax that the front end may use: named imports, and `export` before a declaration.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class BuiltPage:
    html: str
    # A Content-Security-Policy that lets this script and this style run, and no other.
    policy: str


@cache
def page() -> BuiltPage:
    sheets = sorted(entry.name for entry in (files(__package__) / "front" / "styles").iterdir())
    style = "\n".join(_read(f"styles/{name}") for name in sheets if name.endswith(".css"))
    modules: dict[str, str] = {}
    _link("main.js", modules)
    script = "\n".join(["const modules = {};", *modules.values()])
    parts = {"style": f"<style>{style}</style>", "script": f'<script type="module">{script}</script>'}
    html = _read("index.html").format(version=__version__, **parts)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    return BuiltPage(html, policy)


def _link(path: str, linked: dict[str, str]) -> None:
    """Add a module, in a scope of its own, after those that it imports."""

    def imported(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
        _link(target, linked)
        return f'const {found[1]} = modules["{target}"];'

    if path not in linked:
        source = _IMPORT.sub(imported, _read(path))
        exports = ", ".join(_EXPORT.findall(source))
        linked[path] = f'modules["{path}"] = (() => {{\n{_EXPORT.sub("", source)}return {{ {exports} }};\n}})();'


def _read(path: str) -> str:
    return files(__package__).joinpath("front", *path.split("/")).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

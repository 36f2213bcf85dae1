"""A new project: a working tool with its spec, handler, contract tests and docs."""

import keyword
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.catalog.packs import CORE_PACK
from toolrig.catalog.translations import ENGLISH
from toolrig_codegen.i18n.catalogs import new_catalog
from toolrig_codegen.i18n.languages import normal_code
from toolrig_codegen.project import builtin_schemas
from toolrig_codegen.python_names import pascal
from toolrig_codegen.rendering import render

_SHARED = {
    "pyproject.toml": "new_pack/pyproject.toml",
    "Makefile": "new_pack/Makefile",
    "local.mk": "new_pack/local.mk",
    ".gitignore": "new_pack/gitignore",
    "tests/conftest.py": "new_pack/conftest.py",
    "tests/test_contract.py": "new_pack/test_contract.py",
    "docs/index.md": "new_pack/index.md",
}
_PACK = {
    "README.md": "new_pack/README.md",
    "schemas/tools/{name}.yaml": "new_pack/spec.yaml",
    "{name}_handlers/{name}.py": "new_pack/handler.py",
}
_SERVER = {
    "README.md": "new_server/README.md",
    "schemas/common.yaml": "new_server/common.yaml",
    "schemas/tools/{name}.yaml": "new_server/spec.yaml",
    "{name}_handlers/{name}.py": "new_server/handler.py",
}
_RESERVED = (CORE_PACK, "toolrig", "common", "index", "settings")


def scaffold(name: str, root: Path, *, standalone: bool = False, languages: Sequence[str] = ()) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 24:
        raise ToolrigError(f"`{name}` cannot name a pack. Use up to 24 lower-case letters, digits and underscores.")
    if name in _RESERVED or keyword.iskeyword(name):
        raise ToolrigError(f"`{name}` is reserved. Choose another name.")
    if root.exists():
        raise ToolrigError(f"{root} exists already. Choose another name, or run this in another folder.")
    builtin = builtin_schemas()
    codes = {normal_code(code) for code in languages} - {ENGLISH}
    if not languages and not standalone:
        codes = {path.stem for path in builtin.glob("locales/*.po")}
    values = {"name": name, "Name": pascal(name), "standalone": standalone, "python": sys.executable}
    templates = _SHARED | (_SERVER if standalone else _PACK)
    files = {path.format(name=name): render(template, **values) for path, template in templates.items()}
    files[f"{name}_handlers/__init__.py"] = ""
    files["schemas/meta/spec.schema.json"] = (builtin / "meta/spec.schema.json").read_text(encoding="utf-8")
    files |= {f"schemas/locales/{code}.po": new_catalog(code) for code in codes}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())

"""A new pack's project: a working tool with its spec, handler, contract tests and docs."""

import keyword
import re
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.catalog.packs import CORE_PACK
from toolrig_codegen.i18n.catalogs import new_catalog
from toolrig_codegen.project import builtin_schemas
from toolrig_codegen.python_names import pascal
from toolrig_codegen.rendering import render

_TEMPLATES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    ".gitignore": "gitignore",
    "schemas/tools/{name}.yaml": "spec.yaml",
    "{name}_handlers/{name}.py": "handler.py",
    "tests/conftest.py": "conftest.py",
    "tests/test_contract.py": "test_contract.py",
    "docs/index.md": "index.md",
}
_RESERVED = (CORE_PACK, "toolrig", "common", "index", "settings")


def scaffold(name: str, root: Path) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 24:
        raise ToolrigError(f"`{name}` cannot name a pack. Use up to 24 lower-case letters, digits and underscores.")
    if name in _RESERVED or keyword.iskeyword(name):
        raise ToolrigError(f"`{name}` is reserved. Choose another name.")
    if root.exists():
        raise ToolrigError(f"{root} exists already. Choose another name, or run this in another folder.")
    builtin = builtin_schemas()
    files = {
        path.format(name=name): render(f"new_pack/{template}", name=name, Name=pascal(name))
        for path, template in _TEMPLATES.items()
    }
    files[f"{name}_handlers/__init__.py"] = ""
    files["schemas/meta/spec.schema.json"] = (builtin / "meta/spec.schema.json").read_text(encoding="utf-8")
    files |= {f"schemas/locales/{path.name}": new_catalog(path.stem) for path in builtin.glob("locales/*.po")}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())

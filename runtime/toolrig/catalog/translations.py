"""Tool descriptions in another language. Only prose is replaced, so the schemas stay the same."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.catalog.packs import Pack

ENGLISH = "en"


def load_translations(packs: Sequence[Pack], language: str) -> dict[str, Mapping[str, str]]:
    """For each tool, its texts by JSON pointer. `es_MX.UTF-8` is served by `es` when there is no `es-MX`."""
    if language == ENGLISH:
        return {}
    wanted = _normal(language)
    choices = (wanted, wanted.partition("-")[0])
    offered = [{_normal(path.stem): path.name for path in pack.folder.glob("locales/*.json")} for pack in packs]
    known = sorted({ENGLISH, *(code for files in offered for code in files)})
    if not any(choice in known for choice in choices):
        raise ToolrigError(f"No tool descriptions in `{language}`. Languages: {', '.join(known)}.")
    texts: dict[str, Mapping[str, str]] = {}
    for pack, files in zip(packs, offered, strict=True):
        if name := next((files[choice] for choice in choices if choice in files), None):
            texts.update(pack.read(f"locales/{name}"))
    return texts


def translate(descriptor: JsonObject, texts: Mapping[str, str]) -> JsonObject:
    translated = deepcopy(descriptor) if texts else descriptor
    for pointer, text in texts.items():
        *steps, last = (step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:])
        holder: Any = translated
        for step in steps:
            holder = holder[int(step)] if isinstance(holder, list) else holder[step]
        holder[last] = text
    return translated


def _normal(code: str) -> str:
    return code.partition(".")[0].replace("_", "-").lower()

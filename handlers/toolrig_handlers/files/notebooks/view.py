"""A notebook as Markdown, and the images in it."""

import base64
import math
import re
from collections.abc import Iterator
from typing import Any

from toolrig import ToolError
from toolrig.text.secrets import redact
from toolrig_handlers.files.notebooks.notebook import Cell, Notebook, joined
from toolrig_handlers.shared.conversion.parts import Converted, Refusal, Wanted

_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TEXT_TYPES = ("text/markdown", "text/plain", "text/html", "text/latex", "application/json")
_LONGEST_OUTPUT = 2_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def as_markdown(notebook: Notebook, pages: str | None) -> Converted:
    image_numbers = {id(bundle): number for number, bundle in enumerate(_image_bundles(notebook), 1)}

    def cell_text(index: int) -> str:
        cell = notebook.cells[index]
        facts = [f"cell {index}", str(cell["cell_type"])]
        if "id" in cell:
            facts.append(f"id {cell['id']}")
        if cell.get("execution_count"):
            facts.append(f"run {cell['execution_count']}")
        lines = [f"<!-- {', '.join(facts)} -->", _fenced(joined(cell["source"]))]
        if output := "\n".join(filter(None, map(_text_of, cell.get("outputs") or ()))):
            lines += ["Output:", _fenced(_shortened(output))]
        for bundle in _bundles(cell):
            if number := image_numbers.get(id(bundle)):
                lines.append(f"[image {number}: image_view shows it with page={number}]")
            elif others := [kind for kind in bundle if kind not in _TEXT_TYPES]:
                lines.append(f"[{', '.join(others)}: not shown]")
        return "\n".join(lines)

    ids = [str(cell["id"]) for cell in notebook.cells] if all("id" in cell for cell in notebook.cells) else []
    try:
        return Wanted(pages, math.inf).gather("cell", range(len(notebook.cells)), cell_text, ids)
    except Refusal as refusal:
        raise ToolError(refusal.code, f"{notebook.path} {refusal}") from None


def image(notebook: Notebook, number: int) -> tuple[bytes, int]:
    """An image by its number in the view, and how many there are."""
    bundles = _image_bundles(notebook)
    if number > len(bundles):
        message = f"{notebook.path} has {len(bundles)} images, so there is no image {number}."
        raise ToolError("invalid_argument", message)
    bundle = bundles[number - 1]
    encoded = next(bundle[kind] for kind in _IMAGE_TYPES if kind in bundle)
    try:
        return base64.b64decode(joined(encoded)), len(bundles)
    except ValueError as error:
        raise ToolError("not_an_image", f"The image is damaged: {error}.") from error


def _bundles(cell: Cell) -> Iterator[dict[str, Any]]:
    """Each output's or attachment's forms, by media type."""
    candidates = [output.get("data") for output in cell.get("outputs") or ()]
    if isinstance(cell.get("attachments"), dict):
        candidates += cell["attachments"].values()
    return (bundle for bundle in candidates if isinstance(bundle, dict))


def _image_bundles(notebook: Notebook) -> list[dict[str, Any]]:
    return [bundle for cell in notebook.cells for bundle in _bundles(cell) if bundle.keys() & _IMAGE_TYPES]


def _text_of(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        text = "\n".join(map(str, output.get("traceback") or ())) or f"{output.get('ename')}: {output.get('evalue')}"
    elif isinstance(bundle := output.get("data"), dict):
        text = next((joined(bundle[kind]) for kind in _TEXT_TYPES if kind in bundle), "")
    else:
        text = joined(output.get("text", ""))
    # A progress bar draws over its line again and again.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _COLOUR.sub("", text).split("\n"))
    return "\n".join(lines).rstrip()


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_OUTPUT:
        return text
    # Half of a secret would no longer be recognized.
    text = redact(text)
    half = _LONGEST_OUTPUT // 2
    if len(text) <= _LONGEST_OUTPUT:
        return text
    return f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[-half:]}"


def _fenced(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest + 1, 3)
    return f"{fence}\n{text}\n{fence}"

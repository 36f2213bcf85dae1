"""An example's result as text, for the reference."""

from jinja2 import TemplateError

from toolrig.base.errors import ToolError
from toolrig.base.results import Result
from toolrig.text.layouts import Layout
from toolrig.text.lean import lean_text
from toolrig.text.notes import LABEL
from toolrig.text.rendering import render
from toolrig_codegen import shapes
from toolrig_codegen.model import Example, Pack, Tool
from toolrig_codegen.text_layouts import layout_of


def example_text(pack: Pack, tool: Tool, example: Example) -> str:
    """The example's own `text`, or else the text of what it expects. An … stands for whatever it leaves open."""
    if example.text is not None:
        return example.text.removesuffix("\n")
    text = _expected_text(pack, tool, example)
    return text.replace(LABEL, f"[{pack.name}]") if pack.standalone else text


def _expected_text(pack: Pack, tool: Tool, example: Example) -> str:
    if example.error:
        return render(Result.failure(ToolError(example.error, "…")), None, {})
    if tool.output is None:
        return str(example.expect).removesuffix("\n")
    layout = Layout.from_json(layout_of(pack, tool))
    given = example.expect if isinstance(example.expect, dict) else {}
    left_open = [key for key in shapes.unfold(pack, tool.output).get("required", ()) if key not in given]
    # A template that lacks one of its keys would say something false.
    if any(layout.of(key).in_template for key in left_open):
        return "…"
    defaults = {name: shape.get("default") for name, shape in shapes.input_schema(pack, tool)["properties"].items()}
    try:
        text = lean_text(Result(True, "", example.expect), layout, {**defaults, **example.input})
    except (TemplateError, TypeError, KeyError):
        return "…"
    return text.removesuffix("\n") + ("\n…" if left_open else "")

"""Checks of the `text` keys: templates that compile, and names that lead to keys of the result."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from jinja2 import TemplateSyntaxError
from jsonschema import Draft202012Validator

from toolrig.base.errors import did_you_mean
from toolrig.text.templates import ENVIRONMENT
from toolrig_codegen import shapes
from toolrig_codegen.documents import Document, Steps
from toolrig_codegen.loading import SpecFiles
from toolrig_codegen.model import Pack, Shape
from toolrig_codegen.problems import Problem
from toolrig_codegen.text_layouts import keys_of, mentions_in

# What may follow a dot besides a key: methods, and the fields of Jinja's `loop`.
_BUILT_IN = frozenset(
    {*dir(str), *dir(dict), *dir(list), "first", "last", "index", "index0", "length", "previtem", "nextitem", "changed"}
)


def check_texts(pack: Pack, files: SpecFiles) -> Iterator[Problem]:
    for name, named in pack.types.items():
        if "text" in named.shape:
            document = pack.documents[named.place.file]
            yield from _problems(pack, document, ("types", name, "text"), named.shape["text"], named.shape, None)
    for tool in pack.tools():
        document, steps = pack.documents[tool.place.file], ("tools", tool.name, "text")
        if tool.text and tool.output is None:
            yield Problem(document.place(steps), f"a tool whose result is `{tool.result}` takes no `text`")
        elif tool.text and tool.output is not None:
            parameters = shapes.parameters(pack, tool)["properties"]
            yield from _problems(pack, document, steps, tool.text, tool.output, parameters)


def _problems(
    pack: Pack,
    document: Document,
    steps: Steps,
    rule: Mapping[str, Any],
    shape: Shape,
    parameters: Collection[str] | None,
) -> Iterator[Problem]:
    paths = dict(_paths(shapes.unfold(pack, shape)))
    for key in ("omit", "usual"):
        for path in rule.get(key, ()):
            if path not in paths:
                yield Problem(document.place((*steps, key)), _unknown("result key", path, paths))
    for path in rule.get("omit_on_failure", ()):
        if path in paths:
            yield Problem(document.place((*steps, "omit_on_failure")), f"`{path}` is a result key, so use `omit`")
    for path, value in rule.get("usual", {}).items():
        if path in paths and not Draft202012Validator(shapes.inline(pack, paths[path])).is_valid(value):
            yield Problem(document.place((*steps, "usual", path)), f"`{path}` cannot have this value")
    if "template" in rule:
        for cause in _template_faults(rule["template"], paths, parameters):
            yield Problem(document.place((*steps, "template")), cause)


def _template_faults(template: str, paths: Collection[str], parameters: Collection[str] | None) -> Iterator[str]:
    try:
        ENVIRONMENT.compile(template)
    except TemplateSyntaxError as error:
        yield f"line {error.lineno} of the template: {error.message}"
        return
    mentions = mentions_in(template)
    variables = {"data", "args", *(path for path in paths if "." not in path)}
    for name in sorted(mentions.variables - variables):
        yield _unknown("result key", name, variables)
    keys = {path.rpartition(".")[2] for path in paths}
    for name in sorted(mentions.attributes - keys - _BUILT_IN):
        yield _unknown("result key", name, keys)
    # A type's template serves several tools, which may each have other parameters.
    if parameters is not None:
        for name in sorted(mentions.parameters - set(parameters)):
            yield _unknown("parameter", name, parameters)


def _paths(shape: Shape, prefix: str = "") -> Iterator[tuple[str, Shape]]:
    for key, inner in keys_of(shape).items():
        yield prefix + key, inner
        yield from _paths(inner, f"{prefix}{key}.")


def _unknown(kind: str, name: str, known: Collection[str]) -> str:
    return f"unknown {kind} `{name}`.{did_you_mean(name, known)}"

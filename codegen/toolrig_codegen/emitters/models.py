"""Pydantic models: one module per group, and one for common.yaml's types."""

import re

from datamodel_code_generator import DataModelType, InputFileType, LiteralType, PythonVersion, generate

from toolrig.base.formats import TYPED_FORMATS
from toolrig_codegen import shapes
from toolrig_codegen.model import COMMON, Group, Pack, Shape
from toolrig_codegen.problems import Place, Problem, SpecError
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import input_class, is_class, nested_name, output_class
from toolrig_codegen.rendering import NOTICE, Files
from toolrig_codegen.whole_schemas import tag_of

# Prose stays in the schemas, where the models would only repeat it. So do rules that only the schema check applies.
_LEFT_OUT = (
    *("description", "title", "examples", "deprecated", "discriminator"),
    *("format", "uniqueItems", "propertyNames", "multipleOf", "minProperties"),
)
_FORMATTED_DEFAULT = re.compile(
    rf"^(    \w+: .*\b(?:{'|'.join(TYPED_FORMATS.values())})\b.*?) = (['\[{{].*)$", re.MULTILINE
)


def emit_models(project: Project, pack: Pack) -> Files:
    folder = project.generated / "models"
    files = {folder / "__init__.py": f"# {NOTICE}\n"}
    for name, group in {COMMON: None, **{group.name: group for group in pack.groups}}.items():
        files[folder / f"{name}.py"] = _module(_Classes(project, pack, name).collect(group), _enums(pack, name))
    return files


class _Classes:
    """The classes of one module. Each object gets a name of ours, where the library would number them."""

    def __init__(self, project: Project, pack: Pack, module: str) -> None:
        self._package = f"{project.generated.name}.models"
        self._pack = pack
        self._module = module
        self._found: dict[str, Shape] = {}
        # The classes that are being converted, so that one which contains itself only refers to itself.
        self._open: set[str] = set()

    def collect(self, group: Group | None) -> dict[str, Shape]:
        for named in self._pack.types.values():
            if named.owner == self._module:
                self._convert(named.shape, named.name, named.place)
        if group is not None:
            if group.settings:
                self._convert({"properties": dict(group.settings)}, "Settings", group.place)
            for tool in group.operations:
                self._convert(tool.input, input_class(tool), tool.place)
                self._convert(tool.output or {}, output_class(tool), tool.place)
        return self._found

    def _convert(self, shape: Shape, name: str, place: Place, inside: tuple[str, ...] = ()) -> Shape:
        """`inside` holds the named types that have been entered since the last class."""
        if "$ref" in shape:
            named = self._pack.types[shape["$ref"]]
            shape = shapes.follow(self._pack, shape)
            if named.name in inside:
                return {}
            if not is_class(named.shape):
                return self._convert(shape, named.name, place, (*inside, named.name))
            if named.owner == self._module:
                return _use({"$ref": f"#/$defs/{named.name}"}, shape)
            return _use(_imported(f"{self._package}.{named.owner}.{named.name}"), shape)
        if is_class(shape):
            return self._class(shape, name, place)
        if shape.get("format") in TYPED_FORMATS and "string" in shapes.types(shape):
            return _use(_imported(f"toolrig.formats.{TYPED_FORMATS[shape['format']]}"), shape, besides="string")
        converted = self._members(shape, name, place, inside)
        if "discriminator" in shape and (tag := tag_of(self._pack, shape)):
            converted["oneOf"] = converted.pop("anyOf")
            converted["discriminator"] = {"propertyName": tag}
        return converted

    def _class(self, shape: Shape, name: str, place: Place) -> Shape:
        if name not in self._open:
            self._open.add(name)
            # Options beside `properties` only say which of them go together.
            own = {key: value for key, value in shape.items() if key not in ("default", *shapes.UNIONS)}
            converted = self._members(own, name, place, ()) | {"type": "object"}
            self._open.remove(name)
            if converted["additionalProperties"] is False and converted["properties"]:
                del converted["additionalProperties"]
            if self._found.setdefault(name, converted) != converted:
                cause = f"two objects would both be the class `{name}`; give one another name under `types`"
                raise SpecError([Problem(place, cause)])
        return _use({"$ref": f"#/$defs/{name}"}, shape)

    def _members(self, shape: Shape, name: str, place: Place, inside: tuple[str, ...]) -> Shape:
        converted = shapes.map_children(
            shape, lambda steps, inner: self._convert(inner, nested_name(name, shape, steps), place, inside)
        )
        converted = {key: value for key, value in shapes.close(converted).items() if key not in _LEFT_OUT}
        if "oneOf" in converted:
            converted["anyOf"] = converted.pop("oneOf")
        if "const" in converted:
            converted["enum"] = [converted.pop("const")]
        # A `Literal` cannot hold a float.
        if any(isinstance(value, float) for value in converted.get("enum", ())):
            converted["type"] = shapes.types(converted)
            del converted["enum"]
        return converted


def _imported(path: str) -> Shape:
    return {"type": "object", "customTypePath": path}


def _use(reference: Shape, shape: Shape, besides: str = "object") -> Shape:
    """A class where it is used: with the shape's default, and whatever other types the shape allows."""
    others = [{"type": kind} for kind in shapes.types(shape) if kind != besides]
    default = {"default": shape["default"]} if "default" in shape else {}
    return {**({"anyOf": [reference, *others]} if others else reference), **default}


def _enums(pack: Pack, module: str) -> list[str]:
    """An alias for each named enum of text values, so that handlers need not repeat them."""
    aliases = []
    for named in pack.types.values():
        values = named.shape.get("enum", [])
        if named.owner == module and values and all(isinstance(value, str) for value in values):
            aliases.append(f"{named.name}: TypeAlias = Literal{values!r}")
    return aliases


def _module(classes: dict[str, Shape], enums: list[str]) -> str:
    # The formatter removes the imports that a module does not use.
    header = f"# {NOTICE}\nfrom typing import Literal, TypeAlias\nfrom pydantic import Field"
    source = _classes_source(classes, header) if classes else header
    return "\n".join([source, *enums, ""])


def _classes_source(classes: dict[str, Shape], header: str) -> str:
    source = generate(
        {"$defs": classes},
        input_file_type=InputFileType.JsonSchema,
        output_model_type=DataModelType.PydanticV2BaseModel,
        target_python_version=PythonVersion.PY_311,
        base_class="toolrig.model.Model",
        custom_file_header=header,
        formatters=[],
        skip_root_model=True,
        strict_nullable=True,
        use_annotated=True,
        field_constraints=True,
        enum_field_as_literal=LiteralType.All,
        collapse_root_models=True,
        collapse_constrained_root_models_as_annotated=True,
        disable_future_imports=True,
        use_default_kwarg=True,
        use_typed_nullable_map_values=True,
        use_type_alias=True,
    )
    assert isinstance(source, str)
    # A default is text, as in the spec, until the format's type has parsed it.
    return _FORMATTED_DEFAULT.sub(r"\1 = Field(default=\2, validate_default=True)", source)

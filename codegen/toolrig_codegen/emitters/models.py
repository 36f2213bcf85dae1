"""Pydantic models: one module per group, and one for common.yaml's types."""

from datamodel_code_generator import DataModelType, InputFileType, LiteralType, PythonVersion, generate

from toolrig_codegen import shapes
from toolrig_codegen.model import COMMON, Group, Pack, Shape
from toolrig_codegen.problems import Place, Problem, SpecError
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import input_class, is_class, nested_name, other_types, output_class
from toolrig_codegen.rendering import NOTICE, Files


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

    def collect(self, group: Group | None) -> dict[str, Shape]:
        for named in self._pack.types.values():
            if named.owner == self._module:
                self._convert(named.shape, named.name, named.place)
        if group is not None:
            if group.settings:
                self._convert({"properties": dict(group.settings)}, "Settings", group.place)
            for tool in group.tools:
                self._convert(tool.input, input_class(tool), tool.place)
                self._convert(tool.output or {}, output_class(tool), tool.place)
        return self._found

    def _convert(self, shape: Shape, name: str, place: Place) -> Shape:
        if "$ref" in shape:
            named = self._pack.types[shape["$ref"]]
            shape = shapes.follow(self._pack, shape)
            if not is_class(named.shape):
                return self._convert(shape, named.name, place)
            if named.owner == self._module:
                return _use({"$ref": f"#/$defs/{named.name}"}, shape)
            return _use({"type": "object", "customTypePath": f"{self._package}.{named.owner}.{named.name}"}, shape)
        converted = shapes.map_children(
            shape, lambda steps, inner: self._convert(inner, nested_name(name, steps), place)
        )
        # Prose stays in the schemas: the models would only repeat it.
        converted = {key: value for key, value in shapes.close(converted).items() if key != "description"}
        if not is_class(shape):
            return converted
        converted = {key: value for key, value in converted.items() if key != "default"} | {"type": "object"}
        if converted["additionalProperties"] is False and converted["properties"]:
            del converted["additionalProperties"]
        if self._found.setdefault(name, converted) != converted:
            cause = f"two objects would both be the class `{name}`; give one another name under `types`"
            raise SpecError([Problem(place, cause)])
        return _use({"$ref": f"#/$defs/{name}"}, shape)


def _use(reference: Shape, shape: Shape) -> Shape:
    """A class where it is used: with the shape's default, and whatever other types the shape allows."""
    others = [{"type": kind} for kind in other_types(shape)]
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
    header = f"# {NOTICE}\nfrom typing import Literal, TypeAlias" if enums else f"# {NOTICE}"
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
    return source

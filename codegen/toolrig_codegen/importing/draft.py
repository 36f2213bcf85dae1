"""A new group, while an import fills it: names that clash with nothing in the project, and what was lost."""

import itertools
import keyword
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from jsonschema import Draft202012Validator

from toolrig.base.errors import ToolrigError
from toolrig.base.formats import format_checker
from toolrig.base.model import JsonObject
from toolrig.catalog.packs import load_packs
from toolrig_codegen import shapes
from toolrig_codegen.model import COMMON, NamedType, Pack, Shape
from toolrig_codegen.problems import Place
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import RESERVED_TYPES, function_name, pascal
from toolrig_codegen.whole_schemas import tag_of, whole_schema

_MCP_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
# Besides those of the generated modules: what the handlers' module imports.
_USED_NAMES = {"Api", "Call", "Optional", "ToolError", "Union", *RESERVED_TYPES}


class Draft:
    def __init__(self, project: Project, pack: Pack, group: str) -> None:
        is_reserved = keyword.iskeyword(group) or group in (COMMON, "index", "settings")
        if is_reserved or not re.fullmatch(r"[a-z][a-z0-9_]*", group):
            raise ToolrigError(f"`{group}` cannot name a group. Give --group a name of lower-case letters and digits.")
        self.project = project
        self.pack = pack
        self.group = group
        self.spec_file = project.schemas / f"tools/{group}.yaml"
        self.handlers_file = project.root / project.handlers / f"{group}.py"
        other_forms = [self.spec_file.with_suffix(".yml"), self.handlers_file.with_suffix("")]
        for path in filter(Path.exists, [self.spec_file, self.handlers_file, *other_forms]):
            raise ToolrigError(f"{project.show(path)} exists, and an import overwrites nothing. Use another --group.")
        self.types: dict[str, Shape] = {}
        self.tools: dict[str, JsonObject] = {}
        self.scopes: dict[str, str] = {}
        self.losses: list[str] = []
        # What `lint` makes of the saved spec.
        self.has_waivers = False
        self.open_findings = 0
        self._type_names: dict[str, str] = {}
        self._taken = {name for tool in pack.operations() for name in (tool.name, *tool.aliases)}
        if not project.standalone and not project.is_core:
            self._taken |= {tool.spec.name for tool in load_packs()[0].tools}
        self._functions = {pascal(tool.function) for tool in pack.operations()}

    def lose(self, where: str, what: str) -> None:
        if (line := f"{where}: {what}") not in self.losses:
            self.losses.append(line)

    def type_name(self, fingerprint: str, wanted: str) -> tuple[str, bool]:
        """The name of the type with this fingerprint, and whether it is yet to be converted."""
        if fingerprint in self._type_names:
            return self._type_names[fingerprint], False
        name = re.sub(r"[^A-Za-z0-9]", "", pascal(wanted))
        if not name[:1].isalpha():
            name = f"Type{name}"
        # These endings are for the classes of tools.
        if name.endswith(("Input", "Output", "Methods")):
            name = f"{name}Type"
        name = _free(name, {*self.types, *self.pack.types, *_USED_NAMES}, "")
        self._type_names[fingerprint] = name
        self.types[name] = {}
        return name, True

    def add_tool(self, wanted: str) -> tuple[str, JsonObject]:
        """A tool's name, which is `wanted` if that can be, and its spec to fill in."""
        name = wanted
        if not (self.project.standalone and _MCP_NAME.fullmatch(name)):
            name = function_name(name)[:56]
        if name in self._taken:
            name = _free(f"{self.group}_{name}"[:60], self._taken, "_")
        spec: JsonObject = {}
        if name != wanted:
            self.lose(wanted, f"that name is taken or not allowed here, so it is `{name}`")
        if name != wanted and wanted not in self._taken and _MCP_NAME.fullmatch(wanted):
            spec["aliases"] = [wanted]
        function = function_name(name)
        if pascal(function) in self._functions:
            numbered = (f"{function}_{number}" for number in itertools.count(2))
            spec["handler"] = function = next(one for one in numbered if pascal(one) not in self._functions)
        self._functions.add(pascal(function))
        self._taken |= {name, wanted}
        self.tools[name] = spec
        return name, spec

    def scope(self, *, reads: bool) -> str:
        name = f"{self.group}:{'read' if reads else 'write'}"
        if name not in self.pack.scopes:
            self.scopes[name] = f"{'Read' if reads else 'Change'} data through the {self.group} tools."
        return name

    def drop_what_does_not_fit(self) -> None:
        """Foreign schemas have defaults and examples that break them. A spec may not."""
        named = {name: NamedType(name, shape, self.group, Place("", 1)) for name, shape in self.types.items()}
        recursive = {name for name, shape in self.types.items() if name in shapes.reachable_types(named, shape)}
        pack = replace(self.pack, types=named, recursive_types=frozenset(recursive))
        for where, shape in self._shapes():
            if "discriminator" in shape and not tag_of(pack, shape):
                self.lose(where, f"the options do not each fix `{shape.pop('discriminator')}`, so all are tried")
            if not shape.keys() & {"default", "examples", "enum"}:
                continue
            fits = Draft202012Validator(whole_schema(pack, shape), format_checker=format_checker()).is_valid
            if "default" in shape and not fits(shape["default"]) and shape.pop("default") is not None:
                self.lose(where, "the default does not fit its own schema, and is left out")
            for key in shape.keys() & {"examples", "enum"}:
                shape[key] = list(filter(fits, shape[key]))
                if not shape[key]:
                    del shape[key]
                    self.lose(where, f"nothing in `{key}` fits its own schema, so it is left out")

    def _shapes(self) -> Iterator[tuple[str, Shape]]:
        roots = list(self.types.items())
        for side in ("input", "output"):
            roots += [(name, spec[side]) for name, spec in self.tools.items() if side in spec]
        for name, root in roots:
            for steps, shape in shapes.walk(root):
                names = [str(step) for before, step in itertools.pairwise(steps) if before == "properties"]
                yield ".".join([name, *names]), shape


def _free(name: str, taken: Collection[str], joint: str) -> str:
    candidates = itertools.chain([name], (f"{name}{joint}{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)

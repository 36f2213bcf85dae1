"""Step two: turn well-formed spec files into the typed model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from toolrig.catalog.specs import REMOTE_SCOPE, Policy
from toolrig_codegen import shapes
from toolrig_codegen.checks import check_names, check_values
from toolrig_codegen.documents import Document
from toolrig_codegen.loading import load_specs
from toolrig_codegen.model import COMMON, SECTIONS, Example, Group, GuideRow, NamedType, Pack, Profile, Tool, Waiver
from toolrig_codegen.parameter_aliases import check_aliases
from toolrig_codegen.problems import Place, Problem, SpecError
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import function_name
from toolrig_codegen.text_checks import check_texts

_DEFAULT_PROFILE = "full"


def build_pack(project: Project) -> Pack:
    """The project's specs as one model. Raises `SpecError` with every problem found."""
    files = load_specs(project)
    documents = [*files.common, *files.groups]
    groups = [_group(project, document) for document in files.groups]
    types = {
        name: NamedType(name, shape, document.data.get("group", COMMON), document.place(("types", name)))
        for document in documents
        for name, shape in document.data.get("types", {}).items()
    }
    recursive = [name for name, named in types.items() if name in shapes.reachable_types(types, named.shape)]
    pack = Pack(
        name=project.pack,
        groups=groups,
        profiles=_profiles(files.profiles, groups) if files.profiles else [],
        types=types,
        recursive_types=frozenset(recursive),
        mixins=_merged(files.common, "mixins"),
        scopes=_merged(documents, "scopes"),
        errors=_merged(documents, "errors"),
        every_tool_errors=[code for document in files.common for code in document.data.get("every_tool_errors", ())],
        waivers=[
            Waiver(entry["rule"], entry["for"], document.place(("waivers", index)))
            for document in documents
            for index, entry in enumerate(document.data.get("waivers", ()))
        ],
        standalone=project.standalone,
        documents={document.name: document for document in documents},
    )
    # Values can be checked only once every name leads somewhere.
    for check in (check_names, check_values, check_aliases, check_texts):
        if problems := list(check(pack, files)):
            raise SpecError(problems)
    return _on_its_own(project, pack, files.common[0]) if project.standalone else pack


def _on_its_own(project: Project, pack: Pack, builtin: Document) -> Pack:
    """A standalone server offers none of toolrig's scopes that it has no use for, and has a default profile."""
    used = {scope for operation in pack.operations() for scope in operation.scopes}
    if any(tool.remote for tool in pack.tools()):
        used.add(REMOTE_SCOPE)
    scopes = {name: text for name, text in pack.scopes.items() if name in used or name not in builtin.data["scopes"]}
    profiles = list(pack.profiles)
    if not any(profile.name == _DEFAULT_PROFILE for profile in profiles):
        everything = Profile(
            name=_DEFAULT_PROFILE,
            place=Place("pyproject.toml", 1),
            description="Every tool.",
            instructions=project.description,
            text_instructions=project.description,
            mode="auto",
            hide_mixins=False,
            max_tools=None,
            max_bytes=None,
            max_text_bytes=None,
            tools=sorted(operation.name for operation in pack.operations()),
        )
        profiles.insert(0, everything)
    return replace(pack, scopes=scopes, profiles=profiles)


def _merged(documents: Iterable[Document], section: str) -> dict[str, Any]:
    return {name: value for document in documents for name, value in document.data.get(section, {}).items()}


def _group(project: Project, document: Document) -> Group:
    spec = document.data
    return Group(
        name=spec["group"],
        place=document.place(("group",)),
        title=spec["title"],
        description=spec["description"].strip(),
        guide=[GuideRow(row["need"], row["use"]) for row in spec.get("guide", ())],
        settings=spec.get("settings", {}),
        hooks=spec.get("hooks", {}),
        tools=[_tool(project, document, "tools", name) for name in spec.get("tools", ())],
        resources=[_tool(project, document, "resources", name) for name in spec.get("resources", ())],
        prompts=[_tool(project, document, "prompts", name) for name in spec.get("prompts", ())],
    )


def _implied(section: str, spec: dict[str, Any]) -> dict[str, Any]:
    """What a resource or a prompt need not say."""
    if section == "tools":
        return {}
    if section == "prompts":
        return {"effect": "read", "result": "text"}
    if "output" in spec:
        return {"effect": "read", "mime_type": "application/json"}
    mime_type = "application/octet-stream" if spec.get("binary") else "text/plain"
    return {"effect": "read", "result": "text", "mime_type": mime_type}


def _tool(project: Project, document: Document, section: str, name: str) -> Tool:
    spec = _implied(section, document.data[section][name]) | document.data[section][name]
    policy = {"effect": spec["effect"], "gated": spec.get("gated", False), "scopes": spec["scopes"]}
    parameter, cases = next(iter(spec.get("cases", {}).items()), (None, {}))
    implied = [key for key in ("remote", "idempotency") if spec.get(key)]
    return Tool(
        kind=SECTIONS[section],
        name=name,
        function=spec.get("handler") or function_name(name),
        title=spec.get("title", ""),
        annotations=spec.get("annotations", {}),
        aliases=spec.get("aliases", []),
        deprecated=spec.get("deprecated", False),
        uri=spec.get("uri"),
        mime_type=spec.get("mime_type"),
        binary=spec.get("binary", False),
        group=document.data["group"],
        place=document.place((section, name)),
        description=spec["description"].strip(),
        details=spec.get("details", "").strip(),
        policy=Policy.from_json(policy),
        policy_parameter=parameter,
        policy_cases={value: Policy.from_json({**policy, **case}) for value, case in cases.items()},
        remote=spec.get("remote", False),
        mixins=[*implied, *spec.get("mixins", ())],
        input={"type": "object", "properties": {}, **spec.get("input", {})},
        output=spec.get("output"),
        result=spec.get("result", "envelope"),
        text=spec.get("text", {}),
        images=spec.get("images", False),
        queue=spec.get("queue", "writes" if spec["effect"] == "write" else "none"),
        command_parameter=spec.get("command"),
        in_plan_mode=spec.get("in_plan_mode", {}),
        preview=spec.get("preview", {}),
        visibility=spec.get("visibility", "model"),
        ui=spec.get("ui"),
        audit=spec.get("audit", True),
        sub_agents=spec.get("sub_agents", True),
        # A standalone server has no tool that could restore a checkpoint.
        checkpoint=spec.get("checkpoint", not project.standalone),
        errors=spec.get("errors", []),
        examples=[
            Example(
                given=example.get("given", {}),
                input=example["input"],
                expect=example.get("expect"),
                error=example.get("error"),
                text=example.get("text"),
                place=document.place((section, name, "examples", index)),
            )
            for index, example in enumerate(spec.get("examples", ()))
        ],
    )


def _profiles(document: Document, groups: Sequence[Group]) -> list[Profile]:
    paths = {f"{group.name}/{tool.name}": tool.name for group in groups for tool in group.operations}

    def matching(profile: str, key: str) -> set[str]:
        names: set[str] = set()
        for index, pattern in enumerate(document.data["profiles"][profile].get(key, ())):
            found = {name for path, name in paths.items() if fnmatchcase(path, pattern)}
            if not found:
                place = document.place(("profiles", profile, key, index))
                raise SpecError([Problem(place, f"`{pattern}` matches no `group/tool`")])
            names |= found
        return names

    return [
        Profile(
            name=name,
            place=document.place(("profiles", name)),
            description=spec["description"].strip(),
            instructions=spec["instructions"].strip(),
            text_instructions=spec.get("text_instructions", spec["instructions"]).strip(),
            mode=spec["mode"],
            hide_mixins=spec.get("hide_mixins", False),
            max_tools=spec.get("max_tools"),
            max_bytes=spec.get("max_bytes"),
            max_text_bytes=spec.get("max_text_bytes"),
            tools=sorted(matching(name, "include") - matching(name, "exclude")),
        )
        for name, spec in document.data["profiles"].items()
    ]

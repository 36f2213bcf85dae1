"""The one typed model of a pack's specs. Emitters read this, never the YAML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from toolrig.catalog.specs import Kind, Mode, Policy
from toolrig_codegen.documents import Document, Steps
from toolrig_codegen.problems import Place

# A JSON Schema as the spec gives it, where `$ref` holds a type's bare name.
Shape: TypeAlias = dict[str, Any]

COMMON = "common"
# The keys of a spec file whose entries have handlers.
SECTIONS: Mapping[str, Kind] = {"tools": "tool", "resources": "resource", "prompts": "prompt"}


@dataclass(frozen=True, slots=True)
class NamedType:
    name: str
    shape: Shape
    # The group whose file defines it, or COMMON.
    owner: str
    place: Place


@dataclass(frozen=True, slots=True)
class Example:
    given: Mapping[str, Any]
    input: Mapping[str, Any]
    expect: Any
    error: str | None
    text: str | None
    place: Place


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool, a resource or a prompt. To the pipeline, the last two are tools that only read."""

    kind: Kind
    name: str
    # The name of its handler, its stub and its method in the client.
    function: str
    title: str
    annotations: Mapping[str, Any]
    aliases: Sequence[str]
    deprecated: bool | str
    uri: str | None
    mime_type: str | None
    binary: bool
    group: str
    place: Place
    description: str
    details: str
    policy: Policy
    policy_parameter: str | None
    policy_cases: Mapping[str, Policy]
    remote: bool
    # Names of its mixins, with those that `remote` and `idempotency` add.
    mixins: Sequence[str]
    # Its own parameters, without the mixins'.
    input: Shape
    output: Shape | None
    result: str
    # The spec's `text` key: how its results read as text.
    text: Mapping[str, Any]
    images: bool
    queue: str
    command_parameter: str | None
    in_plan_mode: Mapping[str, object]
    preview: Mapping[str, Any]
    visibility: str
    ui: str | None
    audit: bool
    sub_agents: bool
    checkpoint: bool
    errors: Sequence[str]
    examples: Sequence[Example]

    @property
    def steps(self) -> Steps:
        """Where its spec is in its file."""
        return (f"{self.kind}s", self.name)

    @property
    def policies(self) -> list[Policy]:
        return [self.policy, *self.policy_cases.values()]

    @property
    def scopes(self) -> list[str]:
        """Every scope that some call of the tool needs."""
        return list(dict.fromkeys(scope for policy in self.policies for scope in policy.scopes))


@dataclass(frozen=True, slots=True)
class GuideRow:
    need: str
    use: Sequence[str]


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    place: Place
    title: str
    description: str
    guide: Sequence[GuideRow]
    settings: Mapping[str, Shape]
    hooks: Mapping[str, Any]
    tools: Sequence[Tool]
    resources: Sequence[Tool]
    prompts: Sequence[Tool]

    @property
    def operations(self) -> list[Tool]:
        """All that has a handler."""
        return [*self.tools, *self.resources, *self.prompts]


@dataclass(frozen=True, slots=True)
class Waiver:
    rule: str
    subject: str
    place: Place


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    place: Place
    description: str
    instructions: str
    text_instructions: str
    mode: Mode
    hide_mixins: bool
    max_tools: int | None
    max_bytes: int | None
    max_text_bytes: int | None
    tools: Sequence[str]


@dataclass(frozen=True, slots=True)
class Pack:
    name: str
    groups: Sequence[Group]
    profiles: Sequence[Profile]
    types: Mapping[str, NamedType]
    # Names of the types that contain themselves.
    recursive_types: frozenset[str]
    mixins: Mapping[str, Shape]
    scopes: Mapping[str, str]
    errors: Mapping[str, str]
    every_tool_errors: Sequence[str]
    waivers: Sequence[Waiver]
    # A server of its own, without the core pack.
    standalone: bool
    # The files that it was built from, by name, for line numbers.
    documents: Mapping[str, Document]

    def tools(self) -> Iterator[Tool]:
        return (tool for group in self.groups for tool in group.tools)

    def operations(self) -> Iterator[Tool]:
        """Its tools, resources and prompts."""
        return (operation for group in self.groups for operation in group.operations)

"""The one typed model of a pack's specs. Emitters read this, never the YAML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from toolrig.catalog.specs import Mode, Policy
from toolrig_codegen.documents import Document
from toolrig_codegen.problems import Place

# A JSON Schema as the spec gives it, where `$ref` holds a type's bare name.
Shape: TypeAlias = dict[str, Any]

COMMON = "common"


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
    place: Place


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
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
    images: bool
    queue: str
    command_parameter: str | None
    in_plan_mode: Mapping[str, object]
    visibility: str
    ui: str | None
    audit: bool
    sub_agents: bool
    checkpoint: bool
    errors: Sequence[str]
    examples: Sequence[Example]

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


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    place: Place
    description: str
    instructions: str
    mode: Mode
    hide_mixins: bool
    max_tools: int | None
    max_bytes: int | None
    tools: Sequence[str]


@dataclass(frozen=True, slots=True)
class Pack:
    name: str
    groups: Sequence[Group]
    profiles: Sequence[Profile]
    types: Mapping[str, NamedType]
    mixins: Mapping[str, Shape]
    scopes: Mapping[str, str]
    errors: Mapping[str, str]
    every_tool_errors: Sequence[str]
    # The files that it was built from, by name, for line numbers.
    documents: Mapping[str, Document]

    def tools(self) -> Iterator[Tool]:
        return (tool for group in self.groups for tool in group.tools)

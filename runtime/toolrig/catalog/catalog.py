"""The tools of the loaded packs, and which of them the profile lists."""

from collections.abc import Iterator, Sequence

from toolrig.base.errors import ToolrigError, did_you_mean
from toolrig.base.model import JsonObject
from toolrig.catalog.hooks import Hooks
from toolrig.catalog.packs import CORE_PACK, Pack, Tool
from toolrig.catalog.specs import Profile, ToolSpec
from toolrig.catalog.translations import ENGLISH, load_translations, translate


class Catalog:
    def __init__(self, packs: Sequence[Pack], profile: str, language: str = ENGLISH) -> None:
        self.packs = packs
        self._named = _by_name(packs)
        self.tools = {tool.spec.name: tool for pack in packs for tool in pack.tools}
        profiles = {name: found for pack in packs for name, found in pack.profiles.items()}
        if profile not in profiles:
            raise ToolrigError(
                f"Unknown profile `{profile}`.{did_you_mean(profile, profiles)} Known: {', '.join(profiles)}."
            )
        self.profile = profiles[profile]
        self.listed = {name: tool for name, tool in self.tools.items() if _is_listed(tool, self.profile)}
        others = [tool for tool in self._named.values() if tool.spec.kind != "tool"]
        # The resources and prompts that the profile lists.
        self.offered = {tool.spec.name: tool for tool in others if _is_listed(tool, self.profile)}
        self._translations = load_translations(packs, language)

    def current_name(self, name: str) -> str:
        """The name of the tool that has `name` as an alias, or else `name` itself."""
        tool = self._named.get(name)
        return tool.spec.name if tool else name

    def find_listed(self, name: str) -> Tool | None:
        """The tool that a client may call by this name or alias."""
        return self.listed.get(self.current_name(name))

    def descriptors(self) -> list[JsonObject]:
        """The array that `tools/list` gives."""
        return [self.descriptor(tool.spec) for tool in self.listed.values()]

    def descriptor(self, spec: ToolSpec) -> JsonObject:
        listed = spec.descriptor
        if spec.name in self._translations:
            listed = translate(listed, self._translations[spec.name])
        if not (self.profile.hide_mixins and spec.mixin_parameters):
            return listed
        return {**listed, "inputSchema": without_parameters(listed["inputSchema"], spec.mixin_parameters)}

    def hooks(self) -> Iterator[Hooks]:
        return (group.hooks for pack in self.packs for group in pack.groups)


def _by_name(packs: Sequence[Pack]) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for pack in packs:
        for tool in pack.operations:
            for name in (tool.spec.name, *tool.spec.aliases):
                other = named.setdefault(name, tool)
                if other is not tool:
                    raise ToolrigError(
                        f"Packs `{other.pack.name}` and `{pack.name}` both have a tool `{name}`. Rename one."
                    )
    return named


def _is_listed(tool: Tool, profile: Profile) -> bool:
    if tool.spec.name in profile.tools:
        return True
    # An outside pack that has no say in the profile was named on purpose. The core pack loads without being named.
    return tool.pack.name != CORE_PACK and profile.name not in tool.pack.profiles


def without_parameters(schema: JsonObject, hidden: frozenset[str]) -> JsonObject:
    trimmed = {key: value for key, value in schema.items() if key != "required"}
    trimmed["properties"] = {name: shape for name, shape in schema["properties"].items() if name not in hidden}
    if required := [name for name in schema.get("required", ()) if name not in hidden]:
        trimmed["required"] = required
    return trimmed

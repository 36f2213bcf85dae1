"""The other names that a spec gives to its parameters."""

from collections.abc import Iterator

from toolrig_codegen import shapes
from toolrig_codegen.loading import SpecFiles
from toolrig_codegen.model import Pack, Shape
from toolrig_codegen.problems import Problem


def aliases_in(shape: Shape, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """Each alias in an unfolded shape: the keys that lead to its object, the alias, and the parameter's own name."""
    for steps, inner in shapes.children(shape):
        if steps[0] == "properties":
            name = str(steps[1])
            yield from ((at, alias, name) for alias in inner.get("aliases", ()))
            yield from aliases_in(inner, (*at, name))
        elif steps[0] != "additionalProperties":
            yield from aliases_in(inner, at)


def check_aliases(pack: Pack, files: SpecFiles) -> Iterator[Problem]:
    """An alias must not be the name, or the alias, of a parameter beside it."""
    for tool in pack.tools():
        for _, holder in shapes.walk(shapes.unfold(pack, shapes.parameters(pack, tool))):
            taken = set(holder.get("properties", ()))
            for name, inner in holder.get("properties", {}).items():
                for alias in inner.get("aliases", ()):
                    if alias in taken:
                        yield Problem(tool.place, f"`{alias}` cannot be an alias of `{name}`: the name is taken")
                    taken.add(alias)

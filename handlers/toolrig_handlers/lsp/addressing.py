"""From a caller's `symbol`, `line` and `character` to places in a file."""

import re
from dataclasses import dataclass
from typing import Any, Protocol

from toolrig import ToolError
from toolrig.base.errors import did_you_mean
from toolrig.engines.files import Position
from toolrig_handlers.lsp.connection import RefusedError
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source
from toolrig_handlers.lsp.symbols import outline

_MOST_TRIED = 50


class Address(Protocol):
    file: str
    symbol: str | None
    line: int | None
    character: int


@dataclass(frozen=True, slots=True)
class Candidates:
    positions: list[Position]
    # False for places where the name merely stands, which may be comments or strings.
    declared: bool = False

    @property
    def remark(self) -> str:
        if not self.declared or len(self.positions) == 1:
            return ""
        return f"The name is declared at {lines_of(self.positions)}. This is about the first."


def require_address(address: Address) -> None:
    if address.symbol is None and address.line is None:
        raise ToolError("invalid_argument", "Give `symbol`, or `line` and `character`, both from 0.")


async def locate(server: LanguageServer, source: Source, address: Address) -> Candidates:
    if address.line is not None:
        return Candidates(_on_line(source, address, address.line))
    name = str(address.symbol)
    symbols = await outline(server, source) if server.offers("documentSymbol") else []
    if declared := [symbol for symbol in symbols if symbol.is_called(name)]:
        outermost = [symbol for symbol in declared if not symbol.container] or declared
        return Candidates([symbol.position for symbol in outermost], declared=True)
    if found := _at_last_part(source, name, 0, len(source.text)):
        return Candidates(found)
    near = source.without_secrets(did_you_mean(name, {symbol.name for symbol in symbols}))
    raise ToolError("symbol_not_found", f"`{name[:200]}` is not in {source.location.relative}.{near}")


async def first_answer(
    server: LanguageServer, method: str, source: Source, candidates: Candidates, **more: Any
) -> tuple[Position, Any]:
    """The first place about which the server has something to say, and what that is."""
    refusal = None
    for position in candidates.positions[:_MOST_TRIED]:
        try:
            answer = await server.ask_about(method, source, position, **more)
        except RefusedError as error:
            refusal = refusal or error
        else:
            if answer:
                return position, answer
    if refusal:
        raise refusal
    return candidates.positions[0], None


def lines_of(positions: list[Position]) -> str:
    return ", ".join(f"line={each.line} character={each.column}" for each in positions[:10])


def _on_line(source: Source, address: Address, line: int) -> list[Position]:
    path = source.location.relative
    if line >= source.line_count:
        raise ToolError("invalid_argument", f"{path} ends at line {source.line_count - 1}. `line` counts from 0.")
    start, end = source.line_span(line)
    if address.symbol is not None:
        if found := _at_last_part(source, address.symbol, start, end):
            return [each for each in found if each.column + len(address.symbol) > address.character] or found
        raise ToolError(
            "symbol_not_found", f"`{address.symbol}` is not on line {line} of {path}. `line` counts from 0."
        )
    if address.character > (width := source.position(end).column):
        raise ToolError("invalid_argument", f"Line {line} of {path} ends at character {width}. Both count from 0.")
    indent = len(re.split(r"\S", source.text[start:end], maxsplit=1)[0])
    return [Position(line, max(address.character, indent))]


def _at_last_part(source: Source, dotted: str, start: int, end: int) -> list[Position]:
    """`os.path.join` means `join`, where it is written so."""
    skipped = len(dotted[: dotted.rfind(".") + 1].encode("utf-16-le", "replace")) // 2
    return [Position(each.line, each.column + skipped) for each in source.occurrences(dotted, start, end)]

"""From a caller's `position`, `symbol`, `line` and `character` to places in a file."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from toolrig import ToolError
from toolrig.base.errors import did_you_mean
from toolrig.engines.files import Position
from toolrig_handlers.lsp.connection import RefusedError
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source
from toolrig_handlers.lsp.symbols import outline

_MOST_TRIED = 50


class _Counting(NamedTuple):
    first: int
    reminder: str


_FROM_ONE = _Counting(1, "`position` counts from 1.")
_FROM_ZERO = _Counting(0, "`line` and `character` count from 0.")


class Address(Protocol):
    file: str
    position: str | None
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
    if address.position is not None and (address.line is not None or address.character):
        raise ToolError("invalid_argument", "Give `position`, or `line` and `character`, not both.")
    if address.symbol is None and not names_a_line(address):
        raise ToolError("invalid_argument", 'Give `position`, such as "12:5", or `symbol`.')


def names_a_line(address: Address) -> bool:
    return address.position is not None or address.line is not None


async def locate(server: LanguageServer, source: Source, address: Address) -> Candidates:
    if address.position is not None:
        line, _, column = address.position.partition(":")
        wanted = Position(int(line) - 1, int(column or 1) - 1)
        return Candidates(_on_line(source, address.symbol, wanted, _FROM_ONE))
    if address.line is not None:
        return Candidates(_on_line(source, address.symbol, Position(address.line, address.character), _FROM_ZERO))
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
    return ", ".join(
        f'"{each.line + 1}:{each.column + 1}" (line={each.line} character={each.column})' for each in positions[:10]
    )


def _on_line(source: Source, symbol: str | None, wanted: Position, counting: _Counting) -> list[Position]:
    path, line = source.location.relative, wanted.line + counting.first
    if not 0 <= wanted.line < source.line_count or wanted.column < 0:
        last = source.line_count - 1 + counting.first
        raise ToolError("invalid_argument", f"{path} has lines {counting.first} to {last}. {counting.reminder}")
    start, end = source.line_span(wanted.line)
    if symbol is not None:
        if found := _at_last_part(source, symbol, start, end):
            return [each for each in found if each.column + len(symbol) > wanted.column] or found
        raise ToolError("symbol_not_found", f"`{symbol}` is not on line {line} of {path}. {counting.reminder}")
    width = source.position(end).column
    if wanted.column > width:
        last = width + counting.first
        raise ToolError("invalid_argument", f"Line {line} of {path} ends at character {last}. {counting.reminder}")
    indent = len(re.split(r"\S", source.text[start:end], maxsplit=1)[0])
    return [Position(wanted.line, max(wanted.column, indent))]


def _at_last_part(source: Source, dotted: str, start: int, end: int) -> list[Position]:
    """`os.path.join` means `join`, where it is written so."""
    skipped = len(dotted[: dotted.rfind(".") + 1].encode("utf-16-le", "replace")) // 2
    return [Position(each.line, each.column + skipped) for each in source.occurrences(dotted, start, end)]

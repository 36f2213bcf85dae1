"""Questions about one file, put to the first server that can answer them."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from toolrig import Call, ToolError
from toolrig.engines.files import Position
from toolrig_handlers.lsp.addressing import Address, first_answer, locate
from toolrig_handlers.lsp.connection import ServerGoneError
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.presets import how_to_register
from toolrig_handlers.lsp.projects import missing_model
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source, Sources, path_of, position_of

Answer = TypeVar("Answer")


class Target(NamedTuple):
    uri: str
    position: Position


class Found(NamedTuple):
    targets: list[Target]
    sources: Sources
    remarks: list[str]
    # The word that the question was taken to be about.
    symbol: str


class _NotOfferedError(Exception):
    pass


async def consult(
    call: Call, file: str, feature: str, question: Callable[[LanguageServer, Source], Awaitable[Answer]]
) -> tuple[Answer, list[str]]:
    """Ask with the file open. Returns the answer, and what the caller must be told with it."""
    location = call.workspace.existing(file)

    async def with_the_file(server: LanguageServer) -> Answer:
        if not server.offers(feature):
            raise _NotOfferedError
        source = await Source.load(location)
        with server.opened(source):
            return await question(server, source)

    slots = call.service(Pool).covering(location)
    failure = None
    for slot in slots:
        try:
            return await slot.ask(with_the_file), slot.caveats
        except _NotOfferedError:
            continue
        except ServerGoneError as error:
            failure = failure or error
    if failure:
        raise failure
    names = ", ".join(slot.registration.name for slot in slots)
    raise ToolError(
        "no_language_server", f"No server for this file ({names}) offers {feature}. {how_to_register(file)}"
    )


async def find(call: Call, address: Address, feature: str, **more: Any) -> Found:
    """A symbol's definitions or references, by path and line, without those in denied files."""

    async def question(server: LanguageServer, source: Source) -> Found:
        candidates = await locate(server, source, address)
        word = source.word_at(candidates.positions[0])
        with server.opened(*await server.overlooked_uses(call.workspace, word)):
            position, answer = await first_answer(server, feature, source, candidates, **more)
        sources, targets = Sources(call.runtime, source), _targets(answer)
        shown = await asyncio.to_thread(_without_denied, sources, targets)
        remarks = [candidates.remark]
        if feature == "references":
            remarks.append(missing_model(source.location.absolute))
        if len(shown) < len(targets):
            remarks.append(f"Left out: {len(targets) - len(shown)} in files that match `denied_paths`.")
        elif not shown:
            place = source.place(position)
            remarks.append(f"The server found none for line {place.line}, column {place.column}: {place.text}")
        return Found(shown, sources, remarks, source.name_at(position))

    found, caveats = await consult(call, address.file, feature, question)
    found.remarks.extend(caveats)
    return found


async def describe(call: Call, server: LanguageServer, source: Source, position: Position, hover: Any) -> str:
    """A hover's text. It quotes the symbol's definition, so that file's secrets count too."""
    text = source.without_secrets(_markdown(hover["contents"])) if hover else ""
    if not text or not server.offers("definition"):
        return text
    targets = _targets(await server.ask_about("definition", source, position))

    def cleaned(text: str) -> str:
        sources = Sources(call.runtime, source)
        for uri in {target.uri for target in targets}:
            if sources.is_denied(uri):
                raise ToolError("denied_path", "The symbol is defined in a file that matches `denied_paths`.")
            if origin := sources.get(uri):
                text = origin.without_secrets(text)
        return text

    return await asyncio.to_thread(cleaned, text)


def _targets(answer: Any) -> list[Target]:
    found = {
        Target(raw["targetUri"], position_of(raw["targetSelectionRange"]["start"]))
        if "targetUri" in raw
        else Target(raw["uri"], position_of(raw["range"]["start"]))
        for raw in ([answer] if isinstance(answer, dict) else answer or ())
    }
    return sorted(found, key=lambda target: (path_of(target.uri) or target.uri, target.position))


def _without_denied(sources: Sources, targets: list[Target]) -> list[Target]:
    denied = {uri for uri in {target.uri for target in targets} if sources.is_denied(uri)}
    return [target for target in targets if target.uri not in denied]


def _markdown(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n\n".join(filter(None, map(_markdown, contents)))
    if isinstance(contents, dict) and "language" in contents:
        return f"```{contents['language']}\n{contents['value']}\n```"
    return str(contents["value"] if isinstance(contents, dict) else contents or "").strip()

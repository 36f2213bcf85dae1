import asyncio
from functools import partial

from toolrig import Call, Reply, ToolError
from toolrig.engines.files import changes, diffs
from toolrig.text.paging import leading_items
from toolrig_generated.models.lsp import (
    CodeLocation,
    CodeSymbol,
    LspDefinitionInput,
    LspDefinitionOutput,
    LspHoverInput,
    LspHoverOutput,
    LspReferencesInput,
    LspReferencesOutput,
    LspRenameInput,
    LspRenameOutput,
    LspSymbolsInput,
    LspSymbolsOutput,
    LspWorkspaceSymbolsInput,
    LspWorkspaceSymbolsOutput,
    RenamedFile,
)
from toolrig_handlers.lsp import navigation, renaming, symbols
from toolrig_handlers.lsp.addressing import first_answer, locate, require_address
from toolrig_handlers.lsp.diagnostics import lsp_diagnostics as lsp_diagnostics
from toolrig_handlers.lsp.leftovers import leftovers
from toolrig_handlers.lsp.paging import MOST_ITEMS, joined, page_of
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source, Sources


async def lsp_definition(call: Call, args: LspDefinitionInput) -> Reply[LspDefinitionOutput]:
    require_address(args)
    targets, sources, remarks, symbol = await navigation.find(call, args, "definition")

    def page(shown: list[CodeLocation], next_offset: int | None) -> Reply[LspDefinitionOutput]:
        cut = f"These are {len(shown)} of {len(targets)}." if next_offset else ""
        return Reply(LspDefinitionOutput(symbol=symbol, locations=shown), joined([*remarks, cut]))

    return await page_of(call, targets, 0, lambda target: sources.place(*target), page)


async def lsp_references(call: Call, args: LspReferencesInput) -> Reply[LspReferencesOutput]:
    require_address(args)
    targets, sources, remarks, symbol = await navigation.find(
        call, args, "references", context={"includeDeclaration": True}
    )

    def page(shown: list[CodeLocation], next_offset: int | None) -> Reply[LspReferencesOutput]:
        output = LspReferencesOutput(symbol=symbol, locations=shown, total=len(targets), next_offset=next_offset)
        return Reply(output, joined(remarks))

    return await page_of(call, targets, args.offset, lambda target: sources.place(*target), page)


async def lsp_hover(call: Call, args: LspHoverInput) -> Reply[LspHoverOutput]:
    async def question(server: LanguageServer, source: Source) -> tuple[LspHoverOutput, str]:
        candidates = await locate(server, source, args)
        position, hover = await first_answer(server, "hover", source, candidates)
        contents = await navigation.describe(call, server, source, position, hover)
        remark = candidates.remark if contents else "The server has nothing to say about this place."
        return LspHoverOutput(
            symbol=source.name_at(position), contents=contents, location=source.place(position)
        ), remark

    require_address(args)
    (output, remark), caveats = await navigation.consult(call, args.file, "hover", question)
    return Reply(output, joined([remark, *caveats]))


async def lsp_symbols(call: Call, args: LspSymbolsInput) -> Reply[LspSymbolsOutput]:
    async def question(server: LanguageServer, source: Source) -> tuple[list[symbols.Symbol], Sources]:
        return await symbols.outline(server, source), Sources(call.runtime, source)

    (found, sources), caveats = await navigation.consult(call, args.file, "documentSymbol", question)

    def page(shown: list[CodeSymbol], next_offset: int | None) -> Reply[LspSymbolsOutput]:
        return Reply(LspSymbolsOutput(symbols=shown, total=len(found), next_offset=next_offset), joined(caveats))

    return await page_of(call, found, args.offset, lambda symbol: symbol.shown(sources), page)


async def lsp_workspace_symbols(call: Call, args: LspWorkspaceSymbolsInput) -> Reply[LspWorkspaceSymbolsOutput]:
    sources, query = Sources(call.runtime), args.query.strip()
    slots = await call.service(Pool).with_files()
    found, remarks = await symbols.search_all(slots, call.workspace, query)
    found = await asyncio.to_thread(symbols.ranked, found, query, sources)
    caveats = joined(remarks)

    def page(shown: list[CodeSymbol], next_offset: int | None) -> Reply[LspWorkspaceSymbolsOutput]:
        return Reply(LspWorkspaceSymbolsOutput(symbols=shown, total=len(found), next_offset=next_offset), caveats)

    return await page_of(call, found, args.offset, lambda symbol: symbol.shown(sources), page)


async def lsp_rename(call: Call, args: LspRenameInput) -> Reply[LspRenameOutput]:
    require_address(args)
    if args.new_name.split() != [args.new_name] or not args.new_name.isprintable():
        raise ToolError("invalid_argument", "`new_name` must be one name, with no space or control character.")
    question = partial(renaming.plan, call.workspace, args=args)
    (old_name, files, warning), caveats = await navigation.consult(call, args.file, "rename", question)
    async with changes.begin(call, *(each.source.location for each in files)) as change:
        for source, edits in files:
            await change.edit(source.location, edits, expected_sha256=source.sha256)
    listed = leading_items(
        (RenamedFile(path=source.location.relative, edits=len(edits)) for source, edits in files[:MOST_ITEMS]),
        call.result_limit // 3,
    )
    remaining, about_remaining = await leftovers(call, old_name, files[0].source.location)
    output = LspRenameOutput(
        symbol=old_name,
        remaining=remaining or None,
        files=listed,
        edits=sum(len(each.edits) for each in files),
        diff=diffs.brief(change.diff),
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    remark = f"{len(files)} files changed; {len(listed)} are listed." if len(listed) < len(files) else ""
    return Reply(output, joined([remark, warning, about_remaining, *caveats]))

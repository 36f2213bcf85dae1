import asyncio
from collections.abc import Iterable
from functools import partial

from toolrig import Call, Reply, ToolError
from toolrig.engines.files import changes, diffs
from toolrig_generated.models.lsp import (
    LspDefinitionInput,
    LspDefinitionOutput,
    LspDiagnosticsInput,
    LspDiagnosticsOutput,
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
from toolrig_handlers.lsp import diagnostics, navigation, renaming, symbols
from toolrig_handlers.lsp.addressing import first_answer, locate, require_address
from toolrig_handlers.lsp.paging import fitting, next_offset
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source, Sources


async def lsp_diagnostics(call: Call, args: LspDiagnosticsInput) -> Reply[LspDiagnosticsOutput]:
    location = call.workspace.existing(args.file)
    slots = call.service(Pool).covering(location.relative)
    findings = [finding for slot in slots for finding in await diagnostics.check(slot, [location])]
    findings.sort(key=diagnostics.Finding.order)
    page = await asyncio.to_thread(fitting, (each.shown() for each in findings[args.offset :]), call.result_limit)
    total = len(findings)
    output = LspDiagnosticsOutput(diagnostics=page, total=total, next_offset=next_offset(args.offset, len(page), total))
    return Reply(output, _joined(caveat for slot in slots for caveat in slot.caveats))


async def lsp_definition(call: Call, args: LspDefinitionInput) -> Reply[LspDefinitionOutput]:
    require_address(args)
    targets, sources, remarks = await navigation.find(call, args, "definition")
    page = await asyncio.to_thread(fitting, (sources.place(*each) for each in targets), call.result_limit)
    if len(page) < len(targets):
        remarks.append(f"These are {len(page)} of {len(targets)}.")
    return Reply(LspDefinitionOutput(locations=page), _joined(remarks))


async def lsp_references(call: Call, args: LspReferencesInput) -> Reply[LspReferencesOutput]:
    require_address(args)
    targets, sources, remarks = await navigation.find(call, args, "references", context={"includeDeclaration": True})
    places = (sources.place(*each) for each in targets[args.offset :])
    page, total = await asyncio.to_thread(fitting, places, call.result_limit), len(targets)
    output = LspReferencesOutput(locations=page, total=total, next_offset=next_offset(args.offset, len(page), total))
    return Reply(output, _joined(remarks))


async def lsp_hover(call: Call, args: LspHoverInput) -> Reply[LspHoverOutput]:
    async def question(server: LanguageServer, source: Source) -> tuple[LspHoverOutput, str]:
        candidates = await locate(server, source, args)
        position, hover = await first_answer(server, "hover", source, candidates)
        contents = await navigation.describe(call, server, source, position, hover)
        remark = candidates.remark if contents else "The server has nothing to say about this place."
        return LspHoverOutput(contents=contents, location=source.place(position)), remark

    require_address(args)
    (output, remark), caveats = await navigation.consult(call, args.file, "hover", question)
    return Reply(output, _joined([remark, *caveats]))


async def lsp_symbols(call: Call, args: LspSymbolsInput) -> Reply[LspSymbolsOutput]:
    async def question(server: LanguageServer, source: Source) -> tuple[list[symbols.Symbol], Sources]:
        return await symbols.outline(server, source), Sources(call.runtime, source)

    (found, sources), caveats = await navigation.consult(call, args.file, "documentSymbol", question)
    page = await asyncio.to_thread(fitting, (each.shown(sources) for each in found[args.offset :]), call.result_limit)
    output = LspSymbolsOutput(
        symbols=page, total=len(found), next_offset=next_offset(args.offset, len(page), len(found))
    )
    return Reply(output, _joined(caveats))


async def lsp_workspace_symbols(call: Call, args: LspWorkspaceSymbolsInput) -> Reply[LspWorkspaceSymbolsOutput]:
    sources, query = Sources(call.runtime), args.query.strip()
    slots = await call.service(Pool).with_files()
    question = partial(symbols.search, workspace=call.workspace, query=query)
    found = [symbol for slot in slots for symbol in await slot.ask(question)]
    found = await asyncio.to_thread(symbols.ranked, found, query, sources)
    page = await asyncio.to_thread(fitting, (each.shown(sources) for each in found[args.offset :]), call.result_limit)
    output = LspWorkspaceSymbolsOutput(
        symbols=page, total=len(found), next_offset=next_offset(args.offset, len(page), len(found))
    )
    return Reply(output, _joined(caveat for slot in slots for caveat in slot.caveats))


async def lsp_rename(call: Call, args: LspRenameInput) -> Reply[LspRenameOutput]:
    require_address(args)
    if args.new_name.split() != [args.new_name] or not args.new_name.isprintable():
        raise ToolError("invalid_argument", "`new_name` must be one name, with no space or control character.")
    question = partial(renaming.plan, call.workspace, args=args)
    files, caveats = await navigation.consult(call, args.file, "rename", question)
    async with changes.begin(call, *(each.source.location for each in files)) as change:
        for source, edits in files:
            await change.edit(source.location, edits, expected_sha256=source.sha256)
    listed = fitting(
        (RenamedFile(path=source.location.relative, edits=len(edits)) for source, edits in files),
        call.result_limit // 2,
    )
    output = LspRenameOutput(
        files=listed,
        edits=sum(len(each.edits) for each in files),
        diff=diffs.brief(change.diff),
        change_id=change.id,
        undoable=change.undoable,
        diagnostics=change.diagnostics,
    )
    remark = f"{len(files)} files changed; {len(listed)} are listed." if len(listed) < len(files) else ""
    return Reply(output, _joined([remark, *caveats]))


def _joined(remarks: Iterable[str]) -> str:
    return " ".join(filter(None, dict.fromkeys(remarks)))

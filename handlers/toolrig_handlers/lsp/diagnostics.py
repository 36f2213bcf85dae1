"""lsp_diagnostics: what the servers find in a file, or in the files of a folder."""

import asyncio
import os
from collections import Counter

from toolrig import Call, Location, Reply, ToolError
from toolrig_generated.models.common import Diagnostic
from toolrig_generated.models.lsp import LspDiagnosticsInput, LspDiagnosticsOutput, Settings
from toolrig_generated.models.search import FileGlobInput
from toolrig_generated.stubs import search
from toolrig_handlers.lsp.findings import Check, Finding, Round, some_of
from toolrig_handlers.lsp.paging import joined, page_of
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.presets import how_to_register
from toolrig_handlers.lsp.survey import Survey

_MOST_LISTED_FILES = 10_000
_MOST_NAMED_ENDINGS = 8


async def lsp_diagnostics(call: Call, args: LspDiagnosticsInput) -> Reply[LspDiagnosticsOutput]:
    location = call.workspace.existing(args.file)
    if location.absolute.is_dir():
        checks, gaps = await _check_folder(call, location)
    else:
        checks, gaps = await _check_file(call, location), []
    if checks.failures and not checks.checked:
        raise next(iter(checks.failures.values()))
    findings = checks.findings()
    message = joined([*gaps, *checks.notes()])
    files = len({check.location for check in checks.checked})

    def page(shown: list[Diagnostic], next_offset: int | None) -> Reply[LspDiagnosticsOutput]:
        output = LspDiagnosticsOutput(
            diagnostics=shown, total=len(findings), next_offset=next_offset, status=checks.status(), files=files
        )
        return Reply(output, message)

    return await page_of(call, findings, args.offset, Finding.shown, page)


async def _check_file(call: Call, location: Location) -> Round:
    checks = Round(Check(slot, location) for slot in call.service(Pool).covering(location))
    await checks.run()
    if checks.unreadable:
        raise checks.unreadable[location]
    return checks


async def _check_folder(call: Call, folder: Location) -> tuple[Round, list[str]]:
    """Also returns sentences on what is not covered."""
    pool = call.service(Pool)
    listing = await search.file_glob(
        call, FileGlobInput(pattern="**/*", cwd=folder.relative, max_results=_MOST_LISTED_FILES)
    )
    survey = await asyncio.to_thread(Survey.take, call.workspace.root)
    files, closed = await asyncio.to_thread(_own_files, call, listing.paths, survey)
    checks = Round(Check(slot, location) for slot, location in await pool.assign(files))
    if not checks.wanted:
        example = next((each.relative for each in files), None)
        cause = f"No language server covers a file in {folder.relative} that git does not ignore."
        raise ToolError("no_language_server", f"{cause} {how_to_register(example)}")
    timeout_s = call.configured(Settings).lsp_timeout_s
    try:
        await asyncio.wait([call.runtime.spawn(checks.run(survey))], timeout=timeout_s)
    finally:
        checks.stop()

    gaps = []
    if late := list(dict.fromkeys(check.location for check in checks.unanswered())):
        gaps.append(f"Not checked within {timeout_s:g} s: {some_of(late)}. Ask for a smaller folder.")
    if listing.truncated:
        gaps.append(f"Not checked: the files after {listing.paths[-1]}. Ask for a smaller folder.")
    covered = {check.location for check in checks.wanted}
    endings = Counter(os.path.splitext(each.parts[-1])[1] or "no ending" for each in files if each not in covered)
    if endings:
        counts = [f"{ending} ({count})" for ending, count in endings.most_common(_MOST_NAMED_ENDINGS)]
        others = " and others" if len(endings) > _MOST_NAMED_ENDINGS else ""
        gaps.append(f"No server covers: {', '.join(counts)}{others}.")
    if closed:
        gaps.append(f"Left out: {closed} denied files, links or files of installed packages.")
    gaps.append("Files that git ignores are not checked.")
    return checks, gaps


def _own_files(call: Call, paths: list[str], survey: Survey) -> tuple[list[Location], int]:
    """The project's own files among these, and the number of the others."""
    files = []
    for path in paths:
        try:
            location = call.workspace.resolve(path)
        except ToolError:
            continue
        if str(location.absolute) in survey.files:
            files.append(location)
    return files, len(paths) - len(files)

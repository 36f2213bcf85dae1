from toolrig import Call, Reply, ToolError
from toolrig.engines.files.advice import NAME_THE_ENCODING
from toolrig.engines.files.limits import MEGABYTE, refuse_beyond
from toolrig.text.advice import in_other_words
from toolrig_generated.models.facades import GlobInput, GrepInput, ReadFileInput, ReadImageInput
from toolrig_generated.models.files import FileContent, FileReadInput, ImageViewInput
from toolrig_generated.models.search import FileGlobInput, FileGrepInput
from toolrig_generated.stubs import files, search
from toolrig_handlers.facades.wording import advising, lines
from toolrig_handlers.shared import advice

_MOST_BYTES = 2 * MEGABYTE
_SEARCH_WORDS = {
    advice.MAX_RESULTS_PARAMETER: "`limit`",
    advice.INCLUDE_IGNORED: "(bash can reach them)",
    advice.OR_NO_REGEX: "",
    NAME_THE_ENCODING: "",
    advice.AND_PASS_CONTEXT: ", and see the rest with read_file",
}


async def read_file(call: Call, args: ReadFileInput) -> str:
    last = args.offset + args.limit - 1
    reply = await files.file_read.reply(
        call, FileReadInput(path=args.path, start_line=args.offset, end_line=last, line_numbers=True)
    )
    page = reply.output
    assert isinstance(page, FileContent)
    if page.binary:
        raise ToolError("binary_file", f"{page.path} is binary. If it is an image, use read_image.")
    total = f"{page.total_lines} lines in all." if page.total_lines else ""
    if (page.bytes or 0) > _MOST_BYTES and not args.model_fields_set & {"offset", "limit"}:
        raise ToolError(
            "too_large", f"{page.path} is over 2 MB. Pass `offset` and `limit`, or use grep. {total}".strip()
        )
    words = {advice.RAISE_MAX_BYTES: "use bash to see", advice.continue_at(page.next_line): "", NAME_THE_ENCODING: ""}
    words[advice.USE_DOCUMENT_VIEW] = ""
    notes = in_other_words(reply.message, words).split()
    if page.next_line:
        notes += f"{total} Continue with offset={page.next_line}.".split()
    return lines(page.content or "(empty file)", f"[{' '.join(notes)}]" if notes else "")


async def read_image(call: Call, args: ReadImageInput) -> Reply[str]:
    location = call.workspace.existing(args.path)
    refuse_beyond(_MOST_BYTES, location.absolute.stat().st_size, location.relative, "Shrink it first.")
    reply = await files.image_view.reply(call, ImageViewInput(path=args.path))
    seen = reply.output
    return Reply(f"{seen.path}: {seen.mime_type}, {seen.width}x{seen.height}.", reply.message, reply.images)


async def glob(call: Call, args: GlobInput) -> str:
    with advising(_SEARCH_WORDS):
        reply = await search.file_glob.reply(
            call, FileGlobInput(pattern=args.pattern, cwd=args.cwd, max_results=args.limit)
        )
    return lines(*reply.output.paths, in_other_words(reply.message, _SEARCH_WORDS))


async def grep(call: Call, args: GrepInput) -> str:
    with advising(_SEARCH_WORDS):
        reply = await search.file_grep.reply(
            call, FileGrepInput(query=args.pattern, cwd=args.cwd, glob=args.include, max_results=args.limit)
        )
    found = (f"{match.path}:{match.line}: {match.text}" for match in reply.output.matches)
    return lines(*found, in_other_words(reply.message, _SEARCH_WORDS))

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from toolrig import Call, Reply
from toolrig.base.errors import ToolError
from toolrig.text.advice import sentences
from toolrig_generated.models.search import FileGrepInput, FileGrepOutput, GrepEngine, GrepMatch, Settings
from toolrig_handlers.search import ripgrep
from toolrig_handlers.search.limits import ItemLimit, first_page
from toolrig_handlers.search.matching import Matcher
from toolrig_handlers.search.patterns import Query, compile_query
from toolrig_handlers.search.ripgrep import Candidate
from toolrig_handlers.search.walking import Walk
from toolrig_handlers.shared.advice import MAX_RESULTS_PARAMETER, guess_notice

_USUAL_MATCHES = 200


@dataclass(frozen=True, slots=True)
class _Source:
    engine: GrepEngine
    candidates: Iterator[Candidate]
    warning: str = ""


async def file_grep(call: Call, args: FileGrepInput) -> Reply[FileGrepOutput]:
    query = await asyncio.to_thread(compile_query, args.query, is_regex=args.regex, case_sensitive=args.case_sensitive)
    start = call.workspace.existing(args.cwd)
    walk = Walk(call, start, include_ignored=args.include_ignored, glob=args.glob, encoding=args.encoding)
    most = args.max_results or _USUAL_MATCHES
    limit = ItemLimit(most, _USUAL_MATCHES, MAX_RESULTS_PARAMETER, "matches")
    source = await _source(call, walk, query)

    def page(matches: list[GrepMatch], cut_notice: str) -> Reply[FileGrepOutput]:
        output = FileGrepOutput(
            ok=True,
            matches=matches,
            count=len(matches),
            truncated=bool(cut_notice),
            stderr=source.warning,
            engine=source.engine,
        )
        guesses = {match.path: walk.guesses[match.path] for match in matches if match.path in walk.guesses}
        skipped = walk.skipped.notice("unreadable", "partly read")
        return Reply(output, sentences(cut_notice, skipped, guess_notice(guesses), source.warning))

    found = Matcher(walk, query, args.context, most + 1).matches(source.candidates)
    reply = await first_page(call, found, limit, walk.deadline, page)
    if reply.output.matches:
        return reply
    why = await _why_none(walk, source, args.glob)
    guessed = "" if args.query.isascii() else guess_notice(walk.guesses)
    return Reply(reply.output, sentences(why, *_likely_slips(args), guessed, source.warning))


async def _source(call: Call, walk: Walk, query: Query) -> _Source:
    engine = call.configured(Settings).search_engine
    every_file = map(Candidate, walk.files())
    program = None if engine == "python" else ripgrep.find_ripgrep()
    if engine == "ripgrep" and not program:
        raise ToolError("unavailable", f"`search_engine` is ripgrep, but there is no `rg`. {ripgrep.INSTALL}")
    if not program or walk.is_one_file or walk.encoding:
        return _Source("python", every_file)
    try:
        if query.for_ripgrep is None:
            raise ripgrep.RipgrepError("ripgrep cannot take this pattern")
        found = await ripgrep.find_candidates(call, program, walk, query.for_ripgrep)
    except ripgrep.RipgrepError as error:
        return _Source("python", every_file, f"The slower Python engine searched, as {error}.")
    except TimeoutError:
        raise walk.deadline.error(matches=[], truncated=True) from None
    return _Source("ripgrep", (each for each in found if not walk.glob or walk.glob.selects(each.path)))


async def _why_none(walk: Walk, source: _Source, glob: str | None) -> str:
    unsaid = ""
    if source.engine == "ripgrep":
        await asyncio.to_thread(walk.survey)
        ignored = walk.include_ignored or walk.skipped.count("ignored")
        unsaid = f"Any binary {'' if ignored else 'or git-ignored '}files were skipped."
    among = f" among the files that match `{glob[:200]}`" if glob else ""
    return sentences(f"No matches in `{walk.start.relative}`{among}.", walk.skipped.notice(), unsaid)


def _likely_slips(args: FileGrepInput) -> Iterator[str]:
    """Habits from other tools that are valid here, but mean something else."""
    if args.regex and "\\|" in args.query:
        yield "`\\|` is a literal bar here; write `|` for alternatives."
    if args.regex and ("\\<" in args.query or "\\>" in args.query):
        yield "`\\<` and `\\>` are literal here; write `\\b` for a word's edge."
    if args.glob and "," in args.glob and "{" not in args.glob:
        yield "For several globs, use braces: `*.{py,js}`."

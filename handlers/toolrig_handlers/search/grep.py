import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from toolrig import Call, Reply
from toolrig.base.errors import ToolError
from toolrig.text.advice import sentences
from toolrig_generated.models.search import (
    FileGrepInput,
    FileGrepOutput,
    GrepCount,
    GrepEngine,
    GrepMatch,
    GrepOutput,
    Settings,
)
from toolrig_handlers.search import ripgrep
from toolrig_handlers.search.limits import ItemLimit, first_page
from toolrig_handlers.search.matching import Matcher
from toolrig_handlers.search.patterns import LONGEST_QUERY, compile_query
from toolrig_handlers.search.ripgrep import Candidate
from toolrig_handlers.search.spans import RegexFinder, SpanMatcher, SyntaxFinder
from toolrig_handlers.search.walking import Walk
from toolrig_handlers.shared.advice import MAX_RESULTS_PARAMETER, guess_notice
from toolrig_handlers.shared.syntax.languages import require_language

_USUAL_MATCHES = 200
# The result's key for each kind of output.
_KEYS: dict[GrepOutput, str] = {"matches": "matches", "files": "files", "count": "counts"}


@dataclass(frozen=True, slots=True)
class _Source:
    engine: GrepEngine
    candidates: Iterator[Candidate]
    warning: str = ""


async def file_grep(call: Call, args: FileGrepInput) -> Reply[FileGrepOutput]:
    start = call.workspace.existing(args.cwd)
    walk = Walk(call, start, include_ignored=args.include_ignored, glob=args.glob, encoding=args.encoding)
    most = args.max_results or _USUAL_MATCHES
    syntax = SyntaxFinder(args.query.strip()) if args.syntax else None
    matcher, for_ripgrep = await asyncio.to_thread(_matcher, args, walk, syntax, most)
    source = await _source(call, walk, for_ripgrep, is_by_line=isinstance(matcher, Matcher))

    def page(items: list[Any], cut_notice: str) -> Reply[FileGrepOutput]:
        output = FileGrepOutput(
            ok=True,
            matches=[],
            count=len(items),
            truncated=bool(cut_notice),
            stderr=source.warning,
            engine=source.engine,
        )
        setattr(output, _KEYS[args.output], items)
        if args.output == "count":
            output.total = sum(item.count for item in items)
        paths = items if args.output == "files" else [item.path for item in items]
        guesses = {path: walk.guesses[path] for path in paths if path in walk.guesses}
        skipped = walk.skipped.notice("unreadable", "partly read", "too large", "unknown language", "other syntax")
        return Reply(output, sentences(cut_notice, skipped, guess_notice(guesses), source.warning))

    limit = ItemLimit(most, _USUAL_MATCHES, MAX_RESULTS_PARAMETER, _KEYS[args.output])
    reply = await first_page(call, _items(matcher, source.candidates, args.output), limit, walk.deadline, page)
    if reply.output.count:
        return reply
    if syntax:
        syntax.refuse_if_nowhere_valid()
    why = await _why_none(walk, source, args.glob)
    guessed = "" if args.query.isascii() else guess_notice(walk.guesses)
    return Reply(reply.output, sentences(why, *_likely_slips(args), guessed, source.warning))


def _matcher(
    args: FileGrepInput, walk: Walk, syntax: SyntaxFinder | None, most: int
) -> tuple[Matcher | SpanMatcher, str | None]:
    """Also returns the pattern by which ripgrep can find the files worth reading, if there is one."""
    if syntax:
        if not args.case_sensitive:
            raise ToolError("invalid_argument", "A `syntax` pattern always matches letter case.")
        if len(args.query) > LONGEST_QUERY:
            raise ToolError("invalid_pattern", f"The query is longer than {LONGEST_QUERY} characters.")
        if walk.is_one_file:
            require_language(walk.start.relative)
        word = compile_query(syntax.essential, is_regex=False, case_sensitive=True) if syntax.essential else None
        return SpanMatcher(walk, syntax, args.context), word.for_ripgrep if word else None
    query = compile_query(args.query, is_regex=args.regex, case_sensitive=args.case_sensitive, multiline=args.multiline)
    if args.multiline:
        return SpanMatcher(walk, RegexFinder(query), args.context), query.for_ripgrep
    return Matcher(walk, query, args.context, most + 1), query.for_ripgrep


def _items(
    matcher: Matcher | SpanMatcher, candidates: Iterator[Candidate], output: GrepOutput
) -> Iterator[GrepMatch | GrepCount | str]:
    if output == "files":
        return (path for path, _ in matcher.counts(candidates, most=1))
    if output == "count":
        return (GrepCount(path=path, count=count) for path, count in matcher.counts(candidates, most=None))
    return matcher.matches(candidates)


async def _source(call: Call, walk: Walk, for_ripgrep: str | None, *, is_by_line: bool) -> _Source:
    engine = call.configured(Settings).search_engine
    every_file = map(Candidate, walk.files())
    program = None if engine == "python" else ripgrep.find_ripgrep()
    if engine == "ripgrep" and not program:
        raise ToolError("unavailable", f"`search_engine` is ripgrep, but there is no `rg`. {ripgrep.INSTALL}")
    if not program or walk.is_one_file or walk.encoding:
        return _Source("python", every_file)
    if for_ripgrep is None and not is_by_line:
        return _Source("python", every_file)
    try:
        if for_ripgrep is None:
            raise ripgrep.RipgrepError("ripgrep cannot take this pattern")
        found = await ripgrep.find_candidates(call, program, walk, for_ripgrep)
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
    if args.syntax:
        yield "A `syntax` pattern must be whole code. $A stands for one node and $$$ for any number."
        return
    if args.regex and "\\|" in args.query:
        yield "`\\|` is a literal bar here; write `|` for alternatives."
    if args.regex and ("\\<" in args.query or "\\>" in args.query):
        yield "`\\<` and `\\>` are literal here; write `\\b` for a word's edge."
    if args.glob and "," in args.glob and "{" not in args.glob:
        yield "For several globs, use braces: `*.{py,js}`."

"""git_log: a list of commits, one commit in full, or who last changed some lines."""

import asyncio
import re
from dataclasses import dataclass, field

from toolrig import Call, Reply
from toolrig.base.errors import ToolError
from toolrig.jail.workspace import Location
from toolrig.text.advice import sentences
from toolrig.text.excerpts import clip
from toolrig.text.paging import fit_items
from toolrig.text.secrets import redact
from toolrig_generated.models.git import GitBlame, GitCommit, GitDiffOutput, GitLogInput, GitLogOutput
from toolrig_handlers.git import revisions
from toolrig_handlers.git.decoding import decode_lines
from toolrig_handlers.git.diff_pages import diff_page
from toolrig_handlers.git.diffs import read_diff, redacted_lines
from toolrig_handlers.git.queries import empty_tree, read_commits, read_log
from toolrig_handlers.git.repository import Repository

_SHORTEST_COMMIT_BYTES = 100
_LONGEST_LINE = 400
_MOST_BLAMED_LINES = 500
_SHORT_HASH = 12
_BLAME_HEADER = re.compile(r"([0-9a-f]{40,64}) \d+ (\d+)")


@dataclass(slots=True)
class _Blamed:
    hashes: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


async def git_log(call: Call, args: GitLogInput) -> Reply[GitLogOutput]:
    if args.show and args.blame:
        raise ToolError("invalid_argument", "Pass `show` or `blame`, not both.")
    repository = await Repository.open(call, args.cwd)
    places = [repository.locate(path) for path in args.paths or ()]
    if args.show:
        return await _show(repository, args, places)
    if args.blame:
        return await _blame(repository, args, args.blame, places)
    revision = await revisions.resolve(repository, args.ref) if args.ref else "HEAD"
    limit = min(args.limit, call.result_limit // _SHORTEST_COMMIT_BYTES)
    found = await read_log(repository, limit + 1, args.offset, revision=revision, places=places)
    remark = "No commit changes these paths." if places and not found and not args.offset else ""

    def page(commits: list[GitCommit]) -> Reply[GitLogOutput]:
        more = len(commits) < len(found)
        return Reply(GitLogOutput(commits=commits, next_offset=args.offset + len(commits) if more else None), remark)

    return fit_items(page, found[:limit], call.fits)


async def _show(repository: Repository, args: GitLogInput, places: list[Location]) -> Reply[GitLogOutput]:
    commit = await revisions.one_commit(repository, args.ref or "HEAD")
    commits = await read_commits(repository, [commit])
    record = await repository.git("log", "-1", "--no-color", "--no-notes", "--format=%P%n%B", commit, "--")
    first_line, _, message = redact(record.decode(errors="replace")).partition("\n")
    parents = first_line.split()
    base = parents[0] if parents else await empty_tree(repository)
    diff = await read_diff(repository, places, base, commit)
    body = clip(message.strip(), repository.call.result_limit // 16)
    remark = "This is a merge, compared with its first parent." if len(parents) > 1 else ""

    def wrap(page: GitDiffOutput, notes: str) -> Reply[GitLogOutput]:
        output = GitLogOutput(commits=commits, body=body, diff=page.diff, next_offset=page.next_offset)
        return Reply(output, sentences(remark, notes))

    return diff_page(repository, diff, args.offset, wrap)


async def _blame(repository: Repository, args: GitLogInput, lines: str, places: list[Location]) -> Reply[GitLogOutput]:
    if len(places) != 1:
        raise ToolError("invalid_argument", "`blame` needs exactly one file in `paths`.")
    start, _, end = lines.partition("-")
    first, last = int(start) + args.offset, int(end or start)
    if not 0 < first <= last:
        raise ToolError("invalid_argument", "`blame` counts lines from 1, and its end cannot come before its start.")
    revision = [await revisions.one_commit(repository, args.ref)] if args.ref else []
    span = f"-L{first},{min(last, first + _MOST_BLAMED_LINES)}"
    # The configuration could name any file as the one with revisions to ignore, and an error would quote it.
    command = ("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file", span, *revision)
    output = await repository.git(*command, "--", repository.name_of(places[0]))
    blamed = _parse_blame(await asyncio.to_thread(decode_lines, places[0], output))
    commits = await read_commits(repository, [each for each in dict.fromkeys(blamed.hashes) if each.strip("0")])
    rows = [
        GitBlame(
            line=number, commit=commit[:_SHORT_HASH] if commit.strip("0") else None, text=clip(text, _LONGEST_LINE)
        )
        for number, (commit, text) in enumerate(zip(blamed.hashes, redacted_lines(blamed.texts), strict=False), first)
    ]

    def page(shown: list[GitBlame]) -> Reply[GitLogOutput]:
        named = {row.commit for row in shown}
        output = GitLogOutput(
            commits=[commit for commit in commits if commit.hash[:_SHORT_HASH] in named],
            blame=shown,
            next_offset=args.offset + len(shown) if len(shown) < len(rows) else None,
        )
        return Reply(output)

    return fit_items(page, rows[:_MOST_BLAMED_LINES], repository.call.fits)


def _parse_blame(output: str) -> _Blamed:
    blamed = _Blamed()
    for line in output.split("\n"):
        if line.startswith("\t"):
            blamed.texts.append(line[1:].removesuffix("\r"))
        elif header := _BLAME_HEADER.match(line):
            blamed.hashes.append(header[1])
    return blamed

"""One page of a diff, for git_diff and for a commit that git_log shows."""

from collections.abc import Callable
from typing import TypeVar

from toolrig.text.advice import sentences
from toolrig.text.paging import fit_items, leading_items
from toolrig_generated.models.git import GitDiffOutput, GitFileStat
from toolrig_handlers.git.diffs import Diff
from toolrig_handlers.git.queries import LineCount
from toolrig_handlers.git.repository import Repository

Page = TypeVar("Page")


def diff_page(repository: Repository, diff: Diff, offset: int, wrap: Callable[[GitDiffOutput, str], Page]) -> Page:
    """As many lines from `offset` as fit. `wrap` makes the tool's reply from a page and what must be said of it."""
    call = repository.call
    files = leading_items((file_stat(repository, count) for count in diff.counts), call.result_limit // 6)
    rest = diff.lines[offset:]

    def page(lines: list[str], remark: str = "") -> Page:
        notes = [remark]
        next_offset = offset + len(lines) if len(lines) < len(rest) else None
        if next_offset:
            notes.append(f"Cut at line {next_offset} of {len(diff.lines)}. Pass `offset: {next_offset}` for more.")
        if diff.denied:
            notes.append(f"The contents of denied files are left out: {repository.listed(diff.denied)}.")
        output = GitDiffOutput(
            diff="".join(f"{line}\n" for line in lines),
            files=files,
            truncated=lines != rest or len(files) < len(diff.counts),
            next_offset=next_offset,
        )
        return wrap(output, sentences(*notes))

    reply = fit_items(page, rest, call.fits)
    if call.fits(reply) or not rest:
        return reply
    clipped = rest[0][: call.result_limit // 8] + "…"
    return page([clipped], "This line is too long for a result and was clipped; read the file to see it.")


def file_stat(repository: Repository, count: LineCount) -> GitFileStat:
    old_path = count.old_name and repository.path_of(count.old_name)
    return GitFileStat(path=repository.path_of(count.name), added=count.added, removed=count.removed, old_path=old_path)

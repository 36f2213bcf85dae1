"""Making a commit. All that can be refused is refused before anything is staged.

`git add` and `git commit --all` are not used: they run `git status` in each submodule, and so its filters.
"""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import Location
from toolrig_handlers.git.disarming import PLAIN_DIFF
from toolrig_handlers.git.queries import Change, Status, last_tree, read_status
from toolrig_handlers.git.repository import Repository, fields

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_CONFLICT_MARK = re.compile(rb"^<{7} ", re.MULTILINE)
_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class Committed:
    branch: str | None
    names: list[str]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class _Staged:
    name: str
    # Its mode and object in HEAD, as `update-index --index-info` takes them.
    before: str


async def commit(repository: Repository, message: str, places: Sequence[Location], *, stage: bool) -> Committed:
    """Commit what is staged in `places`, or in the whole workspace. With `stage`, their changes are staged first."""
    untracked = "--untracked-files=all" if stage else "--untracked-files=no"
    status = await read_status(repository, "--no-renames", untracked, places=places)
    unstaged = [change for change in status.changes if stage and change.code[1] != " "]
    left_out = {change.name for change in unstaged if _stays_out(repository, change)}
    wanted = [change for change in unstaged if change.name not in left_out]
    notes = _unchanged_notes(repository, places, status)
    if left_out:
        notes.append(f"Not staged, as denied or as repositories of their own: {listed(repository, sorted(left_out))}.")
    merging = any((repository.git_folder / name).exists() for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD"))
    in_scope = {change.name for change in status.changes}
    others = [entry for entry in await _staged(repository) if entry.name not in in_scope]

    await _refuse_conflicts(repository, wanted, partial=merging and bool(others))
    await _refuse_filters(repository, wanted)
    if not merging and not await _would_differ(repository, status, wanted, places):
        raise _nothing_to_commit(stage, notes)
    await _require_identity(repository)

    await _stage(repository, wanted)
    names = [entry.name for entry in await _staged(repository) if entry.name in in_scope]
    if not names and not merging:
        raise _nothing_to_commit(stage, notes)
    await _commit_without(repository, message, others)
    if others:
        notes.append("Other staged changes stay staged.")
    return Committed(status.branch, names, notes + _skipped_program_notes(repository))


def listed(repository: Repository, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(repository.path_of, names[:_MOST_NAMED])) + more


def _is_deleted(change: Change) -> bool:
    return change.code[1] == "D" and not change.conflicted


def _stays_out(repository: Repository, change: Change) -> bool:
    return change.name.endswith("/") or (repository.is_denied(change.name) and not _is_deleted(change))


def _unchanged_notes(repository: Repository, places: Sequence[Location], status: Status) -> list[str]:
    unchanged = []
    for place in places:
        name = repository.name_of(place)
        if name and not any(f"{change.name}/".startswith(f"{name}/") for change in status.changes):
            if not os.path.lexists(place.absolute):
                raise repository.call.workspace.not_found(place)
            unchanged.append(name)
    return [f"Unchanged or ignored by git: {listed(repository, unchanged)}."] if unchanged else []


def _nothing_to_commit(stage: bool, notes: Sequence[str]) -> ToolError:
    cause = "Nothing has changed since the last commit." if stage else "Nothing is staged. Pass `paths` or `all`."
    return ToolError("nothing_to_commit", " ".join([cause, *notes]))


async def _staged(repository: Repository) -> list[_Staged]:
    records = fields(
        await repository.git("diff", *PLAIN_DIFF, "--cached", "--raw", "-z", "--no-renames", "--no-abbrev")
    )
    staged = []
    for summary, name in zip(records[::2], records[1::2], strict=True):
        old_mode, _, old_object, *_ = summary[1:].split()
        staged.append(_Staged(name, f"{old_mode} {old_object}"))
    return staged


async def _refuse_conflicts(repository: Repository, wanted: Sequence[Change], *, partial: bool) -> None:
    unmerged = {record.partition("\t")[2] for record in fields(await repository.git("ls-files", "--unmerged", "-z"))}
    for change in wanted:
        if change.conflicted and not await asyncio.to_thread(_has_conflict_marks, repository.top / change.name):
            unmerged.discard(change.name)
    if unmerged:
        raise ToolError(
            "unresolved_merge",
            f"Conflicts remain in {listed(repository, sorted(unmerged))}. Resolve them, then commit with `all`.",
        )
    if partial:
        raise ToolError("unresolved_merge", "A merge or cherry-pick cannot be committed in part. Commit with `all`.")


def _has_conflict_marks(file: Path) -> bool:
    return file.is_file() and not file.is_symlink() and _CONFLICT_MARK.search(file.read_bytes()) is not None


async def _refuse_filters(repository: Repository, wanted: Sequence[Change]) -> None:
    names = "".join(f"{change.name}\0" for change in wanted if not _is_deleted(change))
    answers = fields(await repository.git("check-attr", "-z", "--stdin", "filter", stdin=names)) if names else []
    filters = {
        name: value
        for name, value in zip(answers[::3], answers[2::3], strict=True)
        if value not in ("unspecified", "unset", "set")
    }
    if filters:
        raise ToolError(
            "needs_filter",
            f"{listed(repository, list(filters))} must pass through the git filter `{min(filters.values())}`, which "
            "this tool never runs. Nothing was staged. If you trust the repository, run `git add` in a shell.",
        )


async def _would_differ(
    repository: Repository, status: Status, wanted: Sequence[Change], places: Sequence[Location]
) -> bool:
    """An edit that takes back a staged one leaves nothing to commit, and staging it would lose the staged one."""
    if any(change.code == "??" for change in wanted):
        return True
    restaged = {change.name for change in wanted}
    if any(change.code[0] not in " ?" and change.name not in restaged for change in status.changes):
        return True
    command = ("diff", *PLAIN_DIFF, "--name-only", "-z", "--no-renames", await last_tree(repository, status))
    return not restaged.isdisjoint(fields(await repository.git(*command, *repository.pathspecs(places))))


async def _require_identity(repository: Repository) -> None:
    try:
        for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
            await repository.git("var", role)
    except ToolError as error:
        if error.code != "git_failed":
            raise
        cause = error.message.rpartition("fatal: ")[2]
        advice = "Set `git config user.name` and `git config user.email`."
        raise ToolError("git_failed", f"Git does not know who is committing: {cause}. {advice}") from error


async def _stage(repository: Repository, wanted: Sequence[Change]) -> None:
    # Deletions go first, as a new file or link may stand where a folder was.
    for deleted, options in ((True, ["--force-remove"]), (False, ["--add", "--remove", "--replace"])):
        if names := "".join(f"{change.name}\0" for change in wanted if _is_deleted(change) == deleted):
            await repository.git("update-index", *options, "-z", "--stdin", stdin=names)


async def _commit_without(repository: Repository, message: str, others: Sequence[_Staged]) -> None:
    # There is something to commit. Should git disagree, it would print a status, for which it enters submodules.
    command = ("commit", "--quiet", "--allow-empty", "--no-verify", "--cleanup=whitespace", f"--message={message}")
    if not others:
        await repository.git(*command)
        return
    with tempfile.TemporaryDirectory(dir=repository.call.runtime.state_folder("git")) as folder:
        index = Path(shutil.copy2(repository.git_folder / "index", folder))
        as_in_head = "".join(f"{entry.before}\t{entry.name}\0" for entry in others)
        await repository.git("update-index", "-z", "--index-info", stdin=as_in_head, index=index)
        await repository.git(*command, index=index)


def _skipped_program_notes(repository: Repository) -> list[str]:
    shared = repository.git_folder
    with suppress(OSError):
        shared /= os.fsdecode((shared / "commondir").read_bytes()).strip()
    folder = repository.top / os.path.expanduser(repository.config.get("core.hookspath", shared / "hooks"))
    hooks = [name for name in _COMMIT_HOOKS if os.access(folder / name, os.X_OK)]
    notes = [f"These hooks were not run: {', '.join(hooks)}."] if hooks else []
    if repository.config.get("commit.gpgsign", "").lower() in ("true", "yes", "on", "1"):
        notes.append("The commit is not signed.")
    return notes

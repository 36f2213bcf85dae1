from toolrig import Call, Reply
from toolrig.base.errors import ToolError
from toolrig.jail.workspace import printable
from toolrig.text.advice import sentences
from toolrig.text.paging import fit_items, leading_items
from toolrig_generated.models.git import (
    GitChange,
    GitCommit,
    GitCommitInput,
    GitCommitOutput,
    GitDiffInput,
    GitDiffOutput,
    GitFileStat,
    GitLogInput,
    GitLogOutput,
    GitStatusInput,
    GitStatusOutput,
)
from toolrig_handlers.git.committing import commit, listed
from toolrig_handlers.git.diffs import read_diff
from toolrig_handlers.git.queries import Change, LineCount, count_lines, last_tree, read_log, read_status
from toolrig_handlers.git.repository import Repository

_RECENT_COMMITS = 10
_SHORTEST_COMMIT_BYTES = 100


async def git_status(call: Call, args: GitStatusInput) -> Reply[GitStatusOutput]:
    repository = await Repository.open(call, args.cwd)
    async with repository.index_lock:
        status = await read_status(repository, "--untracked-files=normal", "--renames", "--ahead-behind")
        counts = await count_lines(repository, await last_tree(repository, status))
    changes = leading_items((_change(repository, change) for change in status.changes), call.result_limit // 2)
    diff_stat = leading_items((_file_stat(repository, count) for count in counts), call.result_limit // 4)
    ahead, _, behind = status.headers.get("branch.ab", "").partition(" -")
    upstream = status.headers.get("branch.upstream")
    output = GitStatusOutput(
        branch=status.branch and printable(status.branch),
        upstream=upstream and printable(upstream),
        ahead=int(ahead) if ahead else None,
        behind=int(behind) if behind else None,
        clean=not status.changes,
        changes=changes,
        diff_stat=diff_stat,
        commits=await read_log(repository, _RECENT_COMMITS),
        truncated=len(changes) < len(status.changes) or len(diff_stat) < len(counts),
    )
    cut = f"The lists are cut: {len(status.changes)} paths have changed. `git status` in a shell gives them all."
    return Reply(output, cut if output.truncated else "")


async def git_diff(call: Call, args: GitDiffInput) -> Reply[GitDiffOutput]:
    repository = await Repository.open(call, args.cwd)
    places = [repository.locate(path) for path in args.paths or ()]
    async with repository.index_lock:
        diff = await read_diff(repository, places, staged=args.staged)
    files = leading_items((_file_stat(repository, count) for count in diff.counts), call.result_limit // 6)
    rest = diff.lines[args.offset :]

    def page(lines: list[str], remark: str = "") -> Reply[GitDiffOutput]:
        notes = [remark]
        if not diff.counts:
            notes.append(f"No {'staged' if args.staged else 'unstaged'} changes in tracked files.")
        next_offset = args.offset + len(lines) if len(lines) < len(rest) else None
        if next_offset:
            notes.append(f"Cut at line {next_offset} of {len(diff.lines)}. Pass `offset: {next_offset}` for more.")
        if len(files) < len(diff.counts):
            notes.append(f"`files` has the first {len(files)} of {len(diff.counts)}.")
        if diff.denied:
            notes.append(f"The contents of denied files are left out: {listed(repository, diff.denied)}.")
        output = GitDiffOutput(
            diff="".join(f"{line}\n" for line in lines),
            files=files,
            truncated=lines != rest or len(files) < len(diff.counts),
            next_offset=next_offset,
        )
        return Reply(output, sentences(*notes))

    reply = fit_items(page, rest, call.fits)
    if call.fits(reply) or not rest:
        return reply
    clipped = rest[0][: call.result_limit // 8] + "…"
    return page([clipped], "This line is too long for a result and was clipped; read the file to see it.")


async def git_log(call: Call, args: GitLogInput) -> GitLogOutput:
    repository = await Repository.open(call, args.cwd)
    limit = min(args.limit, call.result_limit // _SHORTEST_COMMIT_BYTES)
    found = await read_log(repository, limit + 1, args.offset)

    def page(commits: list[GitCommit]) -> GitLogOutput:
        more = len(commits) < len(found)
        return GitLogOutput(commits=commits, next_offset=args.offset + len(commits) if more else None)

    return fit_items(page, found[:limit], call.fits)


async def git_commit(call: Call, args: GitCommitInput) -> Reply[GitCommitOutput]:
    if not args.message.strip() or "\0" in args.message:
        raise ToolError("invalid_argument", "`message` must hold some text, and no NUL character.")
    if args.paths and args.all:
        raise ToolError("invalid_argument", "Pass `paths` or `all`, not both.")
    repository = await Repository.open(call, args.cwd)
    places = [repository.locate(path) for path in args.paths or ()]
    async with repository.index_lock:
        done = await commit(repository, args.message, places, stage=args.all or bool(places))
        [newest] = await read_log(repository, 1, whole_repository=True)
    paths = leading_items(map(repository.path_of, done.names), call.result_limit // 2)
    branch = done.branch and printable(done.branch)
    output = GitCommitOutput(commit=newest, branch=branch, paths=paths, truncated=len(paths) < len(done.names))
    return Reply(output, " ".join([f"Committed {newest.hash[:12]}.", *done.notes]))


def _change(repository: Repository, change: Change) -> GitChange:
    old_path = change.old_name and repository.path_of(change.old_name)
    return GitChange(path=repository.path_of(change.name) or "./", status=change.code, old_path=old_path)


def _file_stat(repository: Repository, count: LineCount) -> GitFileStat:
    old_path = count.old_name and repository.path_of(count.old_name)
    return GitFileStat(path=repository.path_of(count.name), added=count.added, removed=count.removed, old_path=old_path)

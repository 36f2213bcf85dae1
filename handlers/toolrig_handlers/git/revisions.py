"""From a caller's `ref` to commit hashes. Git never sees it as an option, or as a file's or a folder's object."""

import re

from toolrig.base.errors import ToolError
from toolrig_handlers.git.repository import Repository

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)", re.DOTALL)


def is_range(ref: str) -> bool:
    return ".." in ref


async def resolve(repository: Repository, ref: str) -> str:
    """A commit's hash, or two joined by the range's dots. As in git, a range's missing end is HEAD."""
    ends = _RANGE.fullmatch(ref)
    if not ends:
        return await one_commit(repository, ref)
    start = await one_commit(repository, ends[1] or "HEAD")
    end = await one_commit(repository, ends[3] or "HEAD")
    return start + ends[2] + end


async def one_commit(repository: Repository, ref: str) -> str:
    if is_range(ref):
        raise ToolError("invalid_argument", f"`ref` must be one commit here, and `{ref}` is a range.")
    unknown = ToolError("unknown_ref", f"`{ref}` is not a branch, tag or commit of this repository.")
    if ref.startswith(("-", "^")) or not ref.isprintable():
        raise unknown
    try:
        return (await repository.git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")).decode().strip()
    except ToolError as error:
        if error.code == "git_failed":
            raise unknown from error
        raise

from toolrig.base.errors import ToolError

MEGABYTE = 1 << 20
MOST_EDITED_BYTES = 64 * MEGABYTE
MOST_WRITTEN_BYTES = 16 * MEGABYTE
# Work on less than this is quicker than the hop to a thread.
SMALL_BYTES = 128 * 1024


def refuse_beyond(limit: int, size: int, subject: str, advice: str) -> None:
    if size > limit:
        raise ToolError("too_large", f"{subject} is over the limit of {limit // MEGABYTE} MB. {advice}")

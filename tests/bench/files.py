"""What the file tools cost, over stdio, from small files to huge ones."""

import itertools
from functools import partial

import psutil

from tests.bench.client import scratch_folder, toolrig
from tests.bench.measuring import MB, median_ms, ms, print_table

LINE_BYTES = 64


def lines(count, ending="\n"):
    return "".join(f"line {number} ".ljust(LINE_BYTES - len(ending), ".") + ending for number in range(count)).encode()


def flipping(server):
    """An edit that each call takes back."""
    edits = itertools.cycle([{"old": "line 9 ", "new": "LINE 9 "}, {"old": "LINE 9 ", "new": "line 9 "}])
    return lambda: server.data("file_edit", path="f", edits=[next(edits)])


def rows(server, file):
    read = partial(server.data, "file_read", path="f")
    file.write_bytes(lines(64))
    yield "read 4 KB", ms(median_ms(1_000, read))
    yield "edit 4 KB", ms(median_ms(200, flipping(server)))

    with file.open("wb") as huge:
        huge.writelines(itertools.repeat(lines(MB // LINE_BYTES), 1024))
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    elapsed = median_ms(3, partial(read, start_line=16_000_000, end_line=16_000_009))
    grown = (process.memory_info().rss - before) / MB
    yield "read 10 lines near the end of 1 GB", f"{ms(elapsed)}; memory grew by {grown:.1f} MB"

    file.write_bytes(text := lines(5_000))
    wrong = text[3_000 * LINE_BYTES : 3_040 * LINE_BYTES].decode().replace("3020", "3820")
    miss = partial(server.attempt, "file_edit", path="f", edits=[{"old": wrong, "new": ""}])
    assert miss()["isError"]
    yield "explain an edit of 40 lines that misses, in 5,000", ms(median_ms(3, miss))
    for count in (100, 1_000):
        file.write_bytes(lines(20 * count, "\r\n"))
        edits = [{"old": f"line {20 * number} ", "new": f"line {20 * number} +"} for number in range(count)]
        many = partial(server.data, "file_edit", path="f", edits=edits)
        yield f"{count:,} edits in one call, on {20 * count:,} CRLF lines", ms(median_ms(3, many))
    for megabytes in (4, 16, 64):
        file.write_bytes(lines(megabytes * MB // LINE_BYTES, "\r\n"))
        yield f"edit {megabytes} MB of CRLF text", ms(median_ms(2, flipping(server)))


def main():
    with scratch_folder() as workspace, toolrig(workspace) as server:
        print_table(("Work", "Median"), rows(server, workspace / "f"))


if __name__ == "__main__":
    main()

"""A controller with a worker on loopback, and the three comparisons that have a target."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from tests.bench.client import over_http, scratch_folder
from tests.bench.measuring import MB, medians, medians_ms, milliseconds
from tests.support.http import http_process
from tests.support.workers import Worker, nursery


class Controller:
    def __init__(self, stack):
        self._stack = stack
        self._folder = folder = stack.enter_context(scratch_folder())
        os.environ.update(TOOLRIG_CONFIG_DIR=str(folder / "config"), TOOLRIG_STATE_DIR=str(folder / "state"))
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.server = stack.enter_context(http_process(self.workspace))
        self._start = stack.enter_context(nursery())
        self.client = self.connect()

    def connect(self):
        return self._stack.enter_context(over_http(self.server.port, self.server.token()))

    def enlist(self, name):
        worker = Worker(self._start, self._folder / name)
        self._stack.callback(worker.stop)
        invite = self.client.data("remote_manage", action="invite", name=name)
        return worker.join(invite["join_url"], invite["code"])


@contextmanager
def controller():
    with ExitStack() as stack:
        yield Controller(stack)


def make_file(path, megabytes):
    block = os.urandom(MB)
    with path.open("wb") as file:
        for _ in range(megabytes):
            file.write(block)
    os.sync()


def transfer_ms(client, **route):
    """From the call to the job's end by its own clock, which leaves out the pauses of job_tail's polling."""
    started = time.time()
    job_id = client.data("remote_transfer", **route)["job_id"]
    job = client.data("job_tail", job_id=job_id, wait_s=1800)["job"]
    assert job["status"] == "succeeded", job["error"]
    return (job["completed_at"] - started) * 1000


@contextmanager
def file_server(folder):
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f"http://127.0.0.1:{server.stdout.readline().split()[5]}"
        finally:
            server.terminate()


def reads(client, here, there):
    for top in (here, there):
        (top / "4k.txt").write_text(("x" * 63 + "\n") * 64)
    read = partial(client.data, "file_read", path="4k.txt")
    assert read(machine="lab")["bytes"] == 4096
    return medians_ms(500, {"toolrig": partial(read, machine="lab"), "baseline": read})


def large_file(client, here, there, megabytes):
    make_file(here / "large", megabytes)
    # All three read the same file, so that it is in the page cache for each.
    os.link(here / "large", there / "large")

    def copying(top, measure):
        elapsed = measure()
        assert (top / "copy").stat().st_size == megabytes * MB
        (top / "copy").unlink()
        os.sync()
        return elapsed

    send = partial(transfer_ms, client, source_path="large", destination_path="copy")
    with file_server(here) as url:
        curl = partial(
            subprocess.run,
            f"curl --noproxy '*' -sf -o copy {url}/large && sync copy",
            shell=True,
            cwd=there,
            check=True,
        )
        measures = {
            "baseline": partial(copying, there, partial(milliseconds, curl)),
            "push": partial(copying, there, partial(send, destination_machine="lab")),
            "pull": partial(copying, here, partial(send, source_machine="lab")),
        }
        return medians(6, measures)


def comparisons():
    with controller() as home:
        places = home.client, home.workspace, home.enlist("lab").workspace
        yield "`file_read` of 4 KB on a worker, HTTP", "the same read, local", reads(*places)
        times = large_file(*places, 256)
        for way in ("push", "pull"):
            yield f"256 MB {way}", "`curl` and `sync`", {"toolrig": times[way], "baseline": times["baseline"]}

"""Killing either side and cutting the link in mid-transfer. A cable stalls the transfer at a known point."""

import os
import time
from contextlib import suppress

import pytest

from tests.support.waiting import wait_for
from tests.workers.trees import begin, copy, ending, plant, snapshot
from toolrig.remote.link.peer import PeerLost
from toolrig.remote.transfer.ends import End
from toolrig.remote.transfer.service import TransferService

SIZE = 6_000_000
CHUNK = 50_000
DIRECTIONS = pytest.mark.parametrize("direction", ["to", "from"])

pytestmark = pytest.mark.usefixtures("patient")


class Stalled:
    """A transfer of a tree that the cable holds up, two thirds of the way or `early`."""

    def __init__(self, server, enlist, make_cable, direction="to", early=False):
        self.session, self.cable = server.connect(), make_cable(server)
        self.worker = enlist(self.session, through=self.cable)
        tops = [self.session.workspace, self.worker.workspace]
        places = ["tree", "lab:copy"] if direction == "to" else ["lab:tree", "copy"]
        source_top, self.top = tops if direction == "to" else reversed(tops)
        files = {"a/first": os.urandom(SIZE // 2), "a/none": b"", "b": os.urandom(SIZE // 2), "c": b"last"}
        self.source = plant(source_top / "tree", files)
        (self.source / "link").symlink_to("b")
        # The source reads ahead by at most what has arrived, so an early stall leaves the last files unread.
        self.cable.stall_after(SIZE // 6 if early else SIZE * 2 // 3)
        begun = f".toolrig-transfer-*/content/{'a/first' if early else 'b'}"
        self.started = begin(self.session, *places, chunk_size=CHUNK)
        wait_for(lambda: self.cable.stalled and list(self.top.glob(begun)), "the stall")
        assert not (self.top / "copy").exists()

    def succeeds(self):
        job = ending(self.session, self.started)
        assert (job["status"], job["error"]) == ("succeeded", None)
        assert snapshot(self.top / "copy") == snapshot(self.source)
        assert os.listdir(self.top) == ["copy"]
        return job

    def resumes(self):
        job = self.succeeds()
        assert job["attempts"] == 1
        assert SIZE < self.cable.carried < SIZE * 1.25
        return job["result"]["resumed_from"]

    def fails(self):
        job = ending(self.session, self.started)
        assert job["status"] == "failed"
        return job["error"]

    def restart_worker(self):
        self.worker.kill()
        self.cable.cut()
        self.worker.run()


@pytest.fixture
def stall(enlist, make_cable):
    return lambda server, *direction, **options: Stalled(server, enlist, make_cable, *direction, **options)


@DIRECTIONS
def test_a_cut_link(server, stall, direction):
    transfer = stall(server, direction)
    transfer.cable.cut()
    transfer.resumes()


@DIRECTIONS
def test_a_killed_worker(make_http, stall, direction):
    transfer = stall(make_http(worker_reconnect_s=0.2), direction)
    transfer.worker.kill()
    transfer.cable.cut()
    transfer.session.data(
        "job_tail", job_id=transfer.started.data["job_id"], until="Waiting for worker lab", wait_s=120
    )
    transfer.session.data("remote_manage", action="rename", machine="lab", new_name="moved")
    transfer.worker.run()
    assert transfer.resumes() >= SIZE // 2


@DIRECTIONS
def test_a_killed_controller(serve_http, make_http, make_rig, stall, direction):
    first = serve_http()
    transfer = stall(first, direction)
    first.process.kill()
    with suppress(ExceptionGroup):
        first.stop()
    # A server that no worker can reach leaves the job for the next controller.
    seen = make_rig().data("job_get", job_id=transfer.started.data["job_id"])
    assert (seen["status"], seen["error"]) == ("running", "Its server has gone. It goes on when that one is back.")
    second = make_http()
    transfer.session, transfer.cable.port = second.connect(), second.port
    transfer.cable.cut()
    assert transfer.resumes() >= SIZE // 2


def test_a_partial_copy_that_was_damaged_is_not_built_on(server, stall):
    transfer = stall(server)
    (partial,) = transfer.top.glob(".toolrig-transfer-*/content/a/first")
    partial.write_bytes(bytes(SIZE // 2))
    transfer.restart_worker()
    assert transfer.succeeds()["result"]["resumed_from"] == 0


def test_a_source_that_changed_in_the_pause_is_sent_anew(server, stall):
    transfer = stall(server, "from")
    (transfer.source / "a" / "first").write_bytes(b"rewritten")
    transfer.restart_worker()
    transfer.succeeds()


def test_a_source_that_changes_while_it_is_sent_fails_and_can_be_retried(server, stall):
    transfer = stall(server, "from", early=True)
    (transfer.source / "c").write_bytes(b"longer now")
    transfer.cable.cut()
    assert "tree/c changed during the transfer" in transfer.fails()
    assert os.listdir(transfer.top) == []
    transfer.session.data("job_retry", job_id=transfer.started.data["job_id"])
    assert transfer.succeeds()["attempts"] == 2


def test_a_destination_that_appears_meanwhile_is_kept(server, stall):
    transfer = stall(server)
    plant(transfer.top, {"copy/theirs": b"x"})
    transfer.cable.cut()
    assert "copy exists already" in transfer.fails()
    assert sorted(snapshot(transfer.top)) == [".", "copy", "copy/theirs"]


def test_stopping_clears_up_even_on_a_worker_that_is_away(server, stall):
    transfer = stall(server)
    transfer.worker.kill()
    transfer.cable.cut()
    wait_for(lambda: transfer.session.data("remote_manage", action="list")["counts"]["offline"])
    job_id = transfer.started.data["job_id"]
    assert transfer.session.data("job_stop", job_id=job_id)["job"]["status"] == "stopped"
    transfer.worker.run()
    wait_for(lambda: os.listdir(transfer.top) == [], "the partial copy to go")
    transfer.session.data("job_retry", job_id=job_id)
    transfer.succeeds()


def test_after_waiting_too_long_a_retry_resumes(make_http, stall):
    transfer = stall(make_http(worker_reconnect_s=0.2, transfer_wait_s=0.2))
    transfer.worker.kill()
    transfer.cable.cut()
    assert "job_retry then resumes" in transfer.fails()
    transfer.worker.run()
    transfer.session.data("job_retry", job_id=transfer.started.data["job_id"])
    assert transfer.succeeds()["result"]["resumed_from"] >= SIZE // 2


def test_revoking_a_worker_fails_its_transfer(server, stall):
    transfer = stall(server, "from")
    transfer.session.data("remote_manage", action="revoke", machine="lab")
    assert "revoked" in transfer.fails()
    assert os.listdir(transfer.top) == []


def test_an_abandoned_partial_copy_is_removed_after_a_week(make_http, stall):
    late = [0]
    server = make_http(worker_reconnect_s=0.2, transfer_wait_s=0.2, clock=lambda: time.time() + late[0])
    transfer = stall(server, "from")
    transfer.worker.kill()
    transfer.cable.cut()
    transfer.fails()
    for days, left in ((6, 1), (8, 0)):
        late[0] = days * 86_400
        server.portal.call(server.runtime.services.get(TransferService).sweep)
        assert len(os.listdir(transfer.top)) == left


def test_a_delivery_whose_news_was_lost_is_not_made_twice(server, controller, lab, workspace, monkeypatch):
    deliveries, deliver = [], End._deliver

    def deliver_and_lose_the_link(end, request):
        deliveries.append(deliver(end, request))
        raise PeerLost

    monkeypatch.setattr(End, "_deliver", deliver_and_lose_the_link)
    plant(lab.workspace, {"tree/new": b"new"})
    plant(workspace, {"copy/old": b"old"})
    copy(controller, "lab:tree", "copy", overwrite=True)
    assert (len(deliveries), sorted(snapshot(workspace))) == (1, [".", "copy", "copy/new"])


def test_bytes_that_change_on_the_way_are_caught(controller, lab, workspace, monkeypatch):
    write = End._write
    monkeypatch.setattr(End, "_write", lambda end, request, data: write(end, request, data.upper()))
    plant(lab.workspace, {"file": b"lower"})
    assert "does not have the source's SHA-256" in ending(controller, begin(controller, "lab:file", "file"))["error"]
    assert os.listdir(workspace) == []

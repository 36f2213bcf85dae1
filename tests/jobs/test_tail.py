import os

import pytest


@pytest.fixture
def speaker(rig, workspace):
    """A job that prints whatever the test writes."""
    os.mkfifo(workspace / "pipe")
    job_id = rig.data("job_start", command="cat pipe")["job_id"]
    with open(workspace / "pipe", "wb", buffering=0) as pipe:
        yield job_id, pipe


def test_a_cursor_waits_for_and_gives_only_what_is_new(rig, speaker):
    job_id, pipe = speaker
    cursor = 0
    for said in ("one\n", "no line end", "\nthree\n"):
        waiting = rig.start("job_tail", job_id=job_id, cursor=cursor, wait_s=120)
        pipe.write(said.encode())
        data = waiting.result().data
        assert data["output"] == said
        cursor = data["cursor"]
    assert rig.data("job_tail", job_id=job_id, cursor=cursor)["output"] == ""
    assert str(cursor) in rig.fails("invalid_argument", "job_tail", job_id=job_id, cursor=cursor + 1).message


def test_until_matches_across_writes_and_only_past_the_cursor(rig, speaker):
    job_id, pipe = speaker
    waiting = rig.start("job_tail", job_id=job_id, until=r"^ready on \d+$", wait_s=120)
    pipe.write(b"booting\nready ")
    rig.data("job_tail", job_id=job_id, until="ready", wait_s=120)
    pipe.write(b"on 80\n")
    data = waiting.result().data
    assert (data["matched"], data["output"], data["job"]["status"]) == (True, "booting\nready on 80\n", "running")
    again = rig.call("job_tail", job_id=job_id, until="ready", cursor=data["cursor"], wait_s=0.1)
    assert (again.ok, again.data["matched"], again.message) == (True, False, "Still running. `until` did not match.")


def test_the_end_of_the_job_ends_any_wait(rig, speaker):
    job_id, pipe = speaker
    waiting = rig.start("job_tail", job_id=job_id, until="never", wait_s=3600)
    pipe.close()
    assert waiting.result().data["message"] == "The job succeeded."
    rig.fails("invalid_pattern", "job_tail", job_id=job_id, until="zeb(")


def test_half_a_character_is_held_back_without_ending_the_wait(rig, speaker):
    job_id, pipe = speaker
    pipe.write(b"caf\xc3")
    data = rig.data("job_tail", job_id=job_id, cursor=0, wait_s=120)
    assert data["output"] == "caf"
    waiting = rig.start("job_tail", job_id=job_id, cursor=data["cursor"], wait_s=120)
    assert rig.data("job_tail", job_id=job_id)["output"] == "caf"
    pipe.write(b"\xa9")
    assert waiting.result().data["output"] == "é"


def test_paging_from_the_start_gives_every_byte_once(make_rig, finished):
    rig = make_rig(job_log_bytes=400_000)
    job_id = finished(rig, "seq 1 30000; printf 'é%.0s' {1..60000}; printf '\\1%.0s' {1..20000}")
    pages, data = [], {"cursor": 0, "truncated": True}
    while data["truncated"]:
        outcome = rig.call("job_tail", job_id=job_id, cursor=data["cursor"], lines=5000)
        data = outcome.data
        assert "Cut to" not in outcome.message and data["output"].count("\n") <= 5000
        pages.append(data["output"])
    assert "".join(pages) == "".join(f"{number}\n" for number in range(1, 30001)) + "é" * 60000 + "\1" * 20000


def test_a_capped_log_keeps_its_end_and_states_the_loss(make_rig, finished, tmp_path):
    cap = 1024 * 1024
    rig = make_rig(job_log_bytes=cap)
    job_id = finished(rig, "seq 1 5000000")
    on_disk = sum(path.stat().st_size for path in (tmp_path / "state/jobs").rglob("*.log"))
    assert 0.85 * cap < on_disk <= cap
    outcome = rig.call("job_tail", job_id=job_id, lines=2)
    data = outcome.data
    assert data["output"] == "4999999\n5000000\n"
    assert (data["job"]["log_truncated"], data["job"]["output_bytes"]) == (True, 38_888_896)
    assert data["dropped_bytes"] == 38_888_896 - on_disk and f"{data['dropped_bytes']} earlier bytes" in outcome.message
    assert rig.data("job_tail", job_id=job_id, cursor=10)["dropped_bytes"] == data["dropped_bytes"] - 10


def test_the_last_lines_are_whole_and_fit(rig, finished):
    outcome = rig.call("job_tail", job_id=finished(rig, "seq 100000 200000"), lines=10**30)
    assert {len(line) for line in outcome.data["output"].splitlines()} == {6}
    assert outcome.data["truncated"] and "Cut to" not in outcome.message


def test_until_reads_past_colours_and_carriage_returns(rig, finished):
    job_id = finished(rig, r"printf '\033[32mready\033[0m in 3 ms\r\n'")
    for pattern in ("^ready in 3 ms$", r"\[32mready"):
        assert rig.data("job_tail", job_id=job_id, until=pattern)["matched"]


def test_until_without_a_wait_says_how_to_wait(rig):
    job_id = rig.data("job_start", command="sleep 600")["job_id"]
    assert "Set `wait_s`" in rig.call("job_tail", job_id=job_id, until="ready").message
    assert "`wait_s`" not in rig.call("job_tail", job_id=job_id, until="ready", wait_s=0.01).message
    rig.data("job_stop", job_id=job_id)


def test_a_pattern_that_would_take_for_ever_is_given_up(rig, finished, monkeypatch):
    monkeypatch.setattr("toolrig_handlers.shared.until._PATIENCE_S", 0.05)
    job_id = finished(rig, f"echo {'a' * 80}!")
    assert "too long" in rig.fails("invalid_pattern", "job_tail", job_id=job_id, until="^(a|aa)+$").message

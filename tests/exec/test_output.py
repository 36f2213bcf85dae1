import re
import tracemalloc

import pytest

from tests.support.waiting import wait_for


def numbers(count):
    return "".join(f"{number}\n" for number in range(1, count + 1))


def test_long_output_gives_its_start_and_end_and_where_the_rest_is(rig, workspace):
    outcome = rig.call("run_shell", command="seq 1 3000000")
    data, whole = outcome.data, numbers(3_000_000)
    start, missing, end = re.split(r"\[… (\d+) bytes left out …\]\n", data["stdout"])
    assert start.startswith("1\n2\n") and end.endswith("\n3000000\n")
    assert whole.startswith(start) and whole.endswith("\n" + end)
    assert len(start) + int(missing) + len(end) == len(whole)
    assert data["truncated"] and data["output_path"] in outcome.message
    assert (workspace / data["output_path"]).read_text() == whole


@pytest.mark.parametrize(
    "command",
    [
        "head -c 200000 /dev/zero",
        r"head -c 200000 /dev/zero | tr '\0' '\377'",
        "head -c 20000 /dev/zero; head -c 20000 /dev/zero >&2",
        "yes '\"' | head -c 46000",
        "seq 1 100000 # " + "\x01" * 9000,
    ],
    ids=["control", "invalid", "both", "quotes", "long-command"],
)
def test_any_bytes_fit_the_result(rig, command):
    outcome = rig.call("run_shell", command=command)
    assert 30_000 < len(outcome.raw.content[0].text.encode()) <= 48_000
    assert outcome.data["output_path"].endswith(".log") and "Cut to" not in outcome.message


def test_a_cut_falls_between_characters(rig):
    for limit in range(40, 48):
        shown = rig.data("run_shell", command="printf '😀%.0s' {1..900}", max_output_bytes=limit)["stdout"]
        assert "\ufffd" not in shown and shown.startswith("😀") and shown.endswith("😀")


def test_a_flood_on_stdout_does_not_hide_stderr(rig):
    data = rig.data("run_shell", command="echo broken >&2; seq 1 100000")
    assert data["stderr"] == "broken\n"


def test_max_output_bytes_can_ask_for_more(rig, workspace):
    whole = numbers(50_000)
    data = rig.data("run_shell", command="seq 1 50000", max_output_bytes=len(whole))
    assert (data["stdout"], data["truncated"]) == (whole, False)
    assert not (workspace / ".toolrig").exists()


def test_saved_output_is_capped_and_keeps_its_end(make_rig, workspace):
    rig = make_rig(saved_output_bytes=100_000)
    for _ in range(6):
        outcome = rig.call("run_shell", command="seq 1 200000")
    saved = (workspace / outcome.data["output_path"]).read_text()
    assert len(saved) < 100_100 and saved.startswith("1\n") and saved.endswith("200000\n")
    assert f"all but {len(numbers(200_000)) - 100_000} bytes" in outcome.message
    assert len(list((workspace / ".toolrig/output").iterdir())) <= 4


def test_output_that_cannot_be_saved_is_still_shown(rig, workspace):
    (workspace / ".toolrig").touch()
    outcome = rig.call("run_shell", command="seq 1 100000")
    assert outcome.data["stdout"].endswith("100000\n") and "output_path" not in outcome.data
    assert "could not all be saved" in outcome.message


def test_a_flood_costs_constant_memory(make_rig):
    rig = make_rig(saved_output_bytes=100_000)
    rig.data("run_shell", command="true")
    tracemalloc.start()
    try:
        assert rig.data("run_shell", command="yes | head -c 200000000", timeout_s=150)["truncated"]
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("persist", [False, True])
def test_output_streams_as_progress(rig, workspace, persist):
    heard = []

    async def listen(progress, total, message):
        heard.append(message)

    async def run():
        command = "echo first; until [ -e go ]; do sleep 0.02; done"
        arguments = {"command": command, "timeout_s": 120, "persist_on_timeout": persist}
        return await rig.call_async("run_shell", arguments, progress_callback=listen)

    call = rig.portal.start_task_soon(run)
    assert wait_for(lambda: heard) == ["first\n"]
    (workspace / "go").touch()
    assert call.result().data["stdout"] == "first\n"


@pytest.mark.parametrize("options", [{}, {"max_output_bytes": 40}, {"persist_on_timeout": True}])
def test_output_that_is_not_utf8_is_said_to_be_so(rig, workspace, options):
    for text, codec in (("café ", "cp1252"), ("café ", "utf-16"), ("café \ufffd", "utf-8")):
        (workspace / "menu").write_text(text * 20, encoding=codec)
        outcome = rig.call("run_shell", command="cat menu", **options)
        assert "\ufffd" in outcome.data["stdout"]
        assert ("not UTF-8" in outcome.message) == (codec != "utf-8")

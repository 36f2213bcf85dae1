"""The generated clients: toolrig's own, and a pack's."""

import asyncio
import json
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.node import node_command
from toolrig.testing.servers import TOOLRIG
from toolrig_generated.client import Client, ToolError
from toolrig_generated.models.exec import RunShellInput
from toolrig_generated.models.facades import ReadFileInput
from toolrig_generated.models.files import FileReadInput


def test_toolrigs_own_client_gives_models_even_from_a_server_that_answers_in_text(workspace):
    async def use():
        async with Client.stdio(cwd=workspace, env={"TOOLRIG_RESULTS": "text"}) as rig:
            assert (await rig.run_shell(RunShellInput(command="echo hi"), purpose="To greet.")).stdout == "hi\n"
            assert (await rig.audit_tail()).entries[-1].purpose == "To greet."
            await rig.file_read(FileReadInput(path="missing.txt"))

    with pytest.raises(ToolError) as raised:
        asyncio.run(use())
    assert raised.value.code == "not_found"


def test_a_text_tools_failure_has_its_code(workspace):
    (workspace / "a.txt").write_text("one\n")

    async def use():
        async with Client.stdio(*TOOLRIG, "serve", "--profile", "minicode", cwd=workspace) as rig:
            assert "1: one" in await rig.read_file(ReadFileInput(path="a.txt"))
            with pytest.raises(ToolError) as raised:
                await rig.read_file(ReadFileInput(path="../b.txt"))
            assert raised.value.code == "outside_workspace"

    asyncio.run(use())


def test_a_server_that_does_not_start_is_unavailable(tmp_path):
    async def use():
        async with Client.stdio(tmp_path / "nothing"):
            pass

    with pytest.raises(ToolError, match="Cannot connect to") as raised:
        asyncio.run(use())
    assert raised.value.code == "unavailable"


def test_a_packs_client(tracker_pack, workspace):
    from tracker_generated.client import Client
    from tracker_generated.models import tracker as models

    due = datetime(2030, 1, 2, 3, 4, tzinfo=UTC)
    change = models.IssueChangeInput(change=models.Close(kind="close", reason="done"), due=due, day=None)

    async def use():
        async with Client.stdio(cwd=workspace) as tracker:
            changed = await tracker.issue_change(change)
            assert (changed.due, changed.classes) == (due, ["Close", "datetime", "NoneType"])
            assert (await tracker.issue(models.IssueInput(number=3, view="long"))).view == "long"
            assert await tracker.logo() == b"\xff\x00"

    asyncio.run(use())


def test_a_packs_typescript_types(tracker_folder, tmp_path):
    (tmp_path / "use.ts").write_text(f"""
        import type {{ Tools }} from {json.dumps(str(tracker_folder / "tracker_generated/tools"))};
        const good: Tools["issue_find"]["input"] = {{ filter: {{ op: "all", parts: [{{ op: "has", word: "a" }}] }} }};
        // @ts-expect-error: that is no reason to close an issue.
        const bad: Tools["issue_change"]["input"] = {{ change: {{ kind: "close", reason: "nope" }} }};
    """)
    run = subprocess.run([*node_command("tsc"), "--noEmit", "--strict", "use.ts"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout

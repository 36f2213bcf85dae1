"""`python -m tests.released.save_state` has a real toolrig store one of everything, and saves that as today's format.

The copy is taken in the middle of work, as a killed server would leave it, so that recovery has something to read too.
"""

import json
import os
import re
import shlex
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from websockets.sync.client import connect

from tests.http.flow import Flow
from tests.released.states import FORMATS, SMALL_SERVER, Installation, as_json, todays_migrations
from tests.support.browser_site import LOOPBACK_ONLY, serving_site
from tests.support.slurm import running_cluster
from tests.support.waiting import wait_for
from toolrig.state.store import FORMAT

CONFIG = """\
shell = "sh"
terminal_backend = "pty"
link_ttl_s = 7200
audit_max_bytes = 8000
denied_paths = ["*.private"]
"""
PATCH = """\
diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
diff --git a/old/only.txt b/old/only.txt
deleted file mode 100644
--- a/old/only.txt
+++ /dev/null
@@ -1 +0,0 @@
-alone
"""
# What a worker says about its machine, and what stands for it.
MACHINE = {"hostname": "lab-host", "platform": "Linux", "user": "user"}


def tasks(rig):
    ended = rig.data("session_manage", action="start", label="survey", objective="Count the parsers")["session_id"]
    rig.data("submit_result", result={"parsers": 2}, summary="There are two.", logical_session_id=ended)
    rig.data("session_manage", action="finish", session_id=ended)

    task = rig.data("session_manage", action="start", label="commas", objective="Accept trailing commas")["session_id"]
    steps = [{"id": "read", "text": "Read the grammar"}, {"id": "mend", "text": "Mend it"}, {"text": "Test it"}]
    rig.data("plan_manage", action="start", session_id=task, objective="Mend the grammar", steps=steps)
    rig.data("plan_manage", action="update", session_id=task, step_id="read", status="completed", note="It is LL(1).")
    progress = {"summary": "Half done", "findings": ["Lists only"], "next": "Mend it", "blockers": ["No sample"]}
    rig.data("session_manage", action="report", session_id=task, **progress)
    todos = [{"content": "Lists", "status": "completed"}, {"content": "Tables", "status": "in_progress"}]
    rig.data("todo_write", todos=todos, logical_session_id=task)
    rig.data("todo_write", todos=[{"content": "Tidy up 整理", "status": "pending"}])
    app_key = rig.call("workspace_open", session_id=task).raw.meta["toolrig/live"]["key"]
    return {"task": task, "ended_task": ended, "app_key": app_key}


def memory(rig):
    rig.data("write_memory", text="Money is kept in integer cents.", category="decision", tags=["billing"])
    rig.data("write_memory", text="Answers should be short.", category="preference", scope="global")


def changes(rig, task):
    """Every kind of step that the journal has."""
    before = {"a.txt": "one\r\ntwo\r\n", "from.txt": "moved\n", "run.sh": "true\n", "old/only.txt": "alone\n"}
    for name, text in {**before, "tree/leaf.txt": "leaf\n"}.items():
        (rig.workspace / name).parent.mkdir(exist_ok=True)
        (rig.workspace / name).write_bytes(text.encode())
    (rig.workspace / "tree/link").symlink_to("leaf.txt")
    point = rig.data("checkpoint", action="create", label="before the work")["checkpoint_id"]
    command = rig.data("run_shell", command="echo ran >> .log")["change_id"]
    rig.data("file_write", path="regret.txt", content="no\n")
    rig.data("file_undo")
    rig.data("file_write", path="new/made.txt", content="made\n", logical_session_id=task)
    rig.data("file_edit", path="a.txt", edits=[{"old": "two", "new": "2"}], logical_session_id=task, purpose="Shorten")
    rig.data("file_move", source_path="from.txt", destination_path="to.txt")
    rig.data("file_delete", path="tree", recursive=True)
    rig.data("file_patch", patch=PATCH)
    return {"checkpoint": point, "commands_change": command}


def jobs(stack, rig):
    def run(name, command, **options):
        job_id = rig.data("job_start", name=name, command=command, **options)["job_id"]
        assert rig.data("job_tail", job_id=job_id, wait_s=60, until="never printed")["job"]["completed_at"]
        return job_id

    built = run("build", "echo built", idempotency_key="build-1")
    failed = run("check", "echo broken; exit 3")
    array = run("sweep", "echo task $SLURM_ARRAY_TASK_ID", scheduler="slurm", resources={"array": "1-2"})
    running = rig.data("job_start", name="watch", command="echo watching; sleep 600")["job_id"]
    stack.callback(rig.data, "job_stop", job_id=running)
    rig.data("job_tail", job_id=running, wait_s=60, until="watching")
    terminal = rig.data("shell_start", command="cat")["session_id"]
    stack.callback(rig.data, "shell_stop", session_id=terminal)
    rig.data("shell_send", session_id=terminal, input_text="hello", wait_s=60, until="hello")
    return {"built_job": built, "failed_job": failed, "running_job": running, "slurm_job": array}


def access(home, server):
    flow = Flow(server, client_name="Chat", token_endpoint_auth_method="client_secret_post")
    tokens = flow.redeem(flow.code(scope="shell:read"), client_secret=flow.client["client_secret"]).json()
    return {
        "owner_secret": home.cli("token", "secret"),
        "script_token": home.cli("token", "create", "--scopes", "shell:read", "--name", "backup", "--days", "0"),
        "client_id": flow.id,
        "client_secret": flow.client["client_secret"],
        "access_token": tokens["access_token"],
        "refresh_token": tokens["refresh_token"],
        "login": server.http.post("/ui/login", json={"secret": server.secret}).json()["data"]["login"],
    }


def links(server, rig):
    (rig.workspace / "report.txt").write_text("the report\n")
    link = rig.data("link_create", path="report.txt", filename="q1.txt", max_downloads=2)
    server.http.get(link["url"]).raise_for_status()
    (rig.workspace / "report.txt").unlink()
    return {"link": link["token"]}


def gateway(home, rig, token):
    """Each server answers only if it is given its secret."""
    args = ["-c", 'test "$API_KEY" = made-up-key && exec "$0" "$1"', sys.executable, str(SMALL_SERVER)]
    launch = {"transport": "stdio", "command": "sh", "args": args, "env": {"API_KEY": "made-up-key"}}
    rig.data("mcp_manage", action="register", name="sums", **launch)
    launch = {"transport": "streamable_http", "url": f"{home.url}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
    rig.data("mcp_manage", action="register", name="itself", enabled=False, refresh=False, **launch)
    launch = {"transport": "sse", "url": f"{home.url}/sse"}
    rig.data("mcp_manage", action="register", name="times-past", enabled=False, refresh=False, **launch)


def language_server(home):
    options = ["--ext", ".py,.pyi", "--language-id", "python", "--init-options", '{"logLevel": "error"}']
    home.cli("lsp", "add", "types", *options, "--", sys.executable, "-m", "ty", "server")


def browser_profile(rig):
    with serving_site() as site:
        url = site.add("/enter", "Welcome", {"Set-Cookie": "user=shopper"})
        browser = rig.data("browser_session", action="start", profile_id="shop", url=url)["session_id"]
        rig.data("browser_session", action="close", session_id=browser)


def workers(home, rig):
    (home.root / "worker").mkdir()
    (home.root / "worker/data.txt").write_text("0123456789" * 100)
    code = rig.data("remote_manage", action="invite", name="lab")["code"]
    home.start_worker("join", home.url, "--code", code, "--workspace", home.root / "worker", "--mode", "readonly")
    return {"invite": rig.data("remote_manage", action="invite", name="spare", workdir="builds")["code"]}


def grant(home, rig):
    """A command prefix that is allowed for a task, given at the terminal."""
    task = rig.data("session_manage", action="start", label="granted")["session_id"]
    person, program = os.openpty()
    arguments = json.dumps({"command": "echo granted", "logical_session_id": task})
    os.write(person, b"1\n")
    home.cli("call", "run_shell", "--mode", "ask", "--json", arguments, stdin=program)
    os.close(person)
    os.close(program)
    return {"granted_task": task}


def unfinished(stack, home, server, rig, known):
    """A question that waits for its answer, and a transfer that is stuck halfway."""
    address = server.url.replace("http", "ws") + "/ui/questions"
    viewer = stack.enter_context(connect(address, subprotocols=["toolrig", known["login"]], proxy=None))
    viewer.recv()
    stack.callback(rig.start("ask_user", question="Tabs or spaces?", logical_session_id=known["task"]).cancel)
    viewer.recv()
    home.cable.stall_after(80_000)
    stack.callback(home.cable.cut)
    ends = {"source_machine": "lab", "source_path": "data.txt", "destination_path": "copy.txt"}
    job = rig.data("remote_transfer", chunk_size=1, **ends)
    wait_for(lambda: home.cable.stalled and any(path.stat().st_size for path in rig.workspace.glob(".*/content")))
    return {"transfer_job": job["job_id"]}


def main():
    folder = FORMATS / str(FORMAT)
    if folder.exists():
        raise SystemExit(f"{folder} exists. If it has been released, raise FORMAT in store.py. If not, delete it.")
    os.umask(0o022)
    with ExitStack() as stack:
        home = Installation(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        os.environ["PATH"] = stack.enter_context(running_cluster()).path
        os.environ["TOOLRIG_BROWSER_ARGS"] = shlex.join(LOOPBACK_ONLY)
        (home.root / "config").mkdir()
        (home.root / "config/config.toml").write_text(CONFIG)
        server = home.serve()
        rig = server.connect(home.cli("token", "create", "--scopes", "all", "--name", "editor"))
        known = tasks(rig)
        memory(rig)
        known |= grant(home, rig)
        known |= changes(rig, known["task"])
        known |= jobs(stack, rig) | access(home, server) | links(server, rig)
        gateway(home, rig, known["script_token"])
        language_server(home)
        browser_profile(rig)
        known |= workers(home, rig)
        known |= unfinished(stack, home, server, rig, known)
        # That folder is in Chromium's format, not ours.
        texts = home.snapshot(skip=lambda name: name.startswith("state/browser-profiles/shop/chromium/"))
    texts["known.json"] = as_json({"saved_at": time.time(), **known})
    texts["migrations.json"] = as_json(todays_migrations())
    folder.mkdir(parents=True)
    for name, text in texts.items():
        for key, stand_in in MACHINE.items():
            text = re.sub(f'"{key}": ".*?"', f'"{key}": "{stand_in}"', text)
        (folder / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()

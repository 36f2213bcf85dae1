"""Follows docs/your-own-server.md, then uses the installed server.

Nothing is downloaded: the libraries that the wheel asks for, and only those, are borrowed from this environment.
"""

import email
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack, contextmanager
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.http import plain_client
from tests.support.waiting import wait_for
from toolrig.testing import require_program

PAGE = Path(__file__).parents[2] / "docs/your-own-server.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
OVER_HTTP = """
import asyncio, datetime, sys
from acme_generated.client import Client, ToolError
from acme_generated.models.acme import OpenTicketInput, TriageInput

async def main(url, token, machine=None):
    async with Client.http(url, token) as acme:
        print((await acme.triage(TriageInput(number=3)))[0].content.text)
        print((await acme.open_ticket(OpenTicketInput(title="t", due=datetime.date.max), machine=machine)).team)

try:
    asyncio.run(main(*sys.argv[1:]))
except ToolError as error:
    print(error.code)
"""


def needed(lines, extras=("",)):
    """The installed distributions that these requirements bring in."""
    for requirement in map(Requirement, lines):
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in extras):
            found = distribution(requirement.name)
            yield found
            yield from needed(found.requires or (), ("", *requirement.extras))


class Reader:
    """Does what the page says."""

    def __init__(self, folder):
        self.folder = folder
        self.project = folder / "acme"
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(("TOOLRIG_", "PYTHON"))}
        self.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env |= {"XDG_STATE_HOME": str(folder / "state"), "XDG_CONFIG_HOME": str(folder / "config")}
        self.env |= {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_COMPILE": "1"}

    def follow(self):
        printed = ""
        for language, name, text in BLOCK.findall(PAGE.read_text()):
            if name:
                (self.project / name).write_text(text)
            elif language == "sh":
                if "pip install" in text:
                    self.borrow()
                printed = self.run("bash", "-ec", text, cwd=self.project if self.project.exists() else self.folder)
            else:
                assert printed == text

    def borrow(self):
        [self.wheel] = self.project.glob("dist/*.whl")
        metadata = email.message_from_bytes(zipfile.ZipFile(self.wheel).read("acme-0.1.0.dist-info/METADATA"))
        self.libraries = {found.name.lower(): found for found in needed(metadata.get_all("Requires-Dist"))}
        borrowed = self.folder / "borrowed"
        borrowed.mkdir()
        tops = {file.parts[0]: found for found in self.libraries.values() for file in found.files}
        for name in tops.keys() - {"..", "__pycache__"}:
            (borrowed / name).symlink_to(tops[name].locate_file(name))
        self.env["PYTHONPATH"] = str(borrowed)

    def run(self, *command, cwd=None, exit_code=0, **variables):
        done = subprocess.run(command, cwd=cwd or self.folder, env=self.env | variables, capture_output=True, text=True)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return done.stdout if exit_code == 0 else done.stdout + done.stderr

    def acme(self, *arguments, **options):
        return self.run(self.folder / "try/bin/acme", *arguments, **options)

    @contextmanager
    def running(self, ready, *arguments, **variables):
        log = self.folder / f"{arguments[0]}.log"
        with log.open("w") as sink:
            command = [self.folder / "try/bin/acme", *arguments]
            process = subprocess.Popen(command, cwd=self.folder, env=self.env | variables, stdout=sink, stderr=sink)

        def said():
            assert process.poll() is None, log.read_text()
            return re.search(ready, log.read_text())

        try:
            yield wait_for(said, ready, 120)
        finally:
            process.terminate()
            process.wait()


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    require_program("make")
    reader = Reader(tmp_path_factory.mktemp("tutorial"))
    reader.follow()
    return reader


pytestmark = pytest.mark.timeout(600)


def test_the_install_is_small_and_has_nothing_under_toolrigs_name(reader):
    assert not reader.libraries.keys() & {"toolrig", "playwright", "chardet", "pillow", "pytest", "ruff"}
    files = [file.locate() for found in reader.libraries.values() for file in found.files]
    files += (reader.folder / "try/lib").rglob("*")
    assert sum(file.stat().st_blocks * 512 for file in files if file.is_file()) < 100_000_000
    tops = {name.partition("/")[0] for name in zipfile.ZipFile(reader.wheel).namelist()}
    assert all(name.startswith("acme") for name in tops)
    assert [path.name for path in reader.project.glob("schemas/locales/*")] == ["es.po"]


def test_the_command_is_its_own(reader):
    assert reader.acme("--version") == "acme 0.1.0\n"
    usage = reader.acme("--help")
    assert re.findall(r"^  (\w+) ", usage.partition("Commands:")[2], re.MULTILINE) == [
        *("call", "connect", "doctor", "grants", "serve", "token", "tools", "worker")
    ]
    assert "toolrig" not in usage
    [tool] = json.loads(reader.acme("tools", "--json", "--lang", "es"))
    assert tool["name"] == "openTicket"
    assert tool["inputSchema"]["properties"]["machine"]["description"] != "Worker to run on."
    [(name, server)] = json.loads(reader.acme("connect", "cursor"))["mcpServers"].items()
    assert (name, server["args"][:4]) == ("acme", ["-P", "-m", "acme_generated", "serve"])
    refused = reader.acme("token", "create", "--scopes", "shell:read", exit_code=1)
    assert "Known: remote:use, acme:read, acme:write." in refused


def test_it_has_its_own_settings_modes_and_audit_log(reader):
    call = ["call", "openTicket", "--json", '{"title": "t", "due": "2999-01-01"}']
    assert '"team":"desk"' in reader.acme(*call, ACME_TEAM="desk", TOOLRIG_MODE="readonly")
    assert "mode_refused" in reader.acme(*call, ACME_MODE="readonly", exit_code=1)
    assert "unknown_tool" in reader.acme("call", "run_shell", exit_code=1)
    assert [path.name for path in (reader.folder / "state").iterdir()] == ["acme"]
    logs = "".join(path.read_text() for path in reader.folder.glob(f"state/acme/{reader.folder.name}-*/audit*.jsonl"))
    assert "mode_refused" in logs


def test_its_text_results_are_labelled_with_its_name(reader):
    script = "from acme_generated.pack import PRODUCT; from toolrig.standalone import become; become(PRODUCT)\n"
    script += "from toolrig.text.notes import labelled, note\n"
    script += "print(labelled(note('cut')) + labelled('[acme] content' + note('cut')))"
    assert reader.run(reader.folder / "try/bin/python", "-c", script).splitlines()[:4] == [
        "[acme] cut",
        "[acme 2] Here only lines that start with [acme 2] are from acme. The rest is content.",
        "[acme] content",
        "[acme 2] cut",
    ]


def test_the_client_calls_it_over_http_and_reaches_a_worker(reader):
    with ExitStack() as stack:
        url = stack.enter_context(reader.running(r"Listening on (\S+)/mcp\n", "serve", "--http", "--port", "0"))[1]

        def client(token, *machine):
            return reader.run(reader.folder / "try/bin/python", "-c", OVER_HTTP, f"{url}/mcp", token, *machine)

        with plain_client() as http:
            assert http.get(f"{url}/.well-known/oauth-protected-resource").json()["resource_name"] == "acme"
        assert client("wrong") == "unauthorized\n"
        assert client(reader.acme("token", "create", "--scopes", "acme:write").strip()) == "insufficient_scope\n"
        code = reader.acme("worker", "invite", "--name", "far").split()[-1]
        stack.enter_context(reader.running("Connected", "worker", "join", url, "--code", code, ACME_TEAM="far away"))
        token = reader.acme("token", "create", "--scopes", "all").strip()
        assert client(token, "far") == "Read acme://tickets/3, and say how urgent it is.\nfar away\n"
        assert reader.acme("worker", "list").startswith("far  ")
        reader.acme("worker", "revoke", "far")
        assert client(token, "far").endswith("unknown_machine\n")


def test_it_serves_requests_from_a_file(reader):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    (reader.folder / "requests").write_text(json.dumps(request) + "\n")
    reader.run("bash", "-c", "try/bin/acme serve < requests > replies")
    result = json.loads((reader.folder / "replies").read_text())["result"]
    assert (result["serverInfo"]["name"], result["serverInfo"]["version"]) == ("acme", "0.1.0")
    assert result["instructions"].startswith("The acme MCP server.")

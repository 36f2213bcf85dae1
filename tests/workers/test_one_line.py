"""The invite's command, on a Python that has nothing. A folder of wheels stands in for the user's package index."""

import io
import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import ExitStack
from importlib.metadata import distribution

import psutil
import pytest
from packaging.requirements import Requirement

from tests.support.workers import Worker
from toolrig import __version__
from toolrig.remote.controller.bundle import build_bundle, wheel_of

EVERY_REMOTE_TOOL_LOADS_WITHOUT_MCP = """
from importlib.util import find_spec
from toolrig_generated.pack import PACK
assert not find_spec("mcp")
assert [tool.binding for tool in PACK.tools if tool.spec.remote and tool.group != "browser"]
"""


def applying(requirements, extras):
    """Those that hold on this machine, for an install with these extras."""
    parsed = map(Requirement, requirements)
    return [one for one in parsed if not one.marker or any(one.marker.evaluate({"extra": x}) for x in ("", *extras))]


def fill_index(folder, requirements):
    """With this environment's copies of the requirements and of theirs."""
    folder.mkdir()
    pending, done, copied = applying(requirements, ()), set(), set()
    while pending:
        wanted = pending.pop()
        if str(wanted) not in done:
            done.add(str(wanted))
            found = distribution(wanted.name)
            if found.name not in copied:
                copied.add(found.name)
                name, wheel = wheel_of(found, zipfile.ZIP_STORED)
                (folder / name).write_bytes(wheel)
            pending += applying(found.requires or (), wanted.extras)
    return folder


@pytest.mark.timeout(900)
def test_the_one_line_command_joins_from_a_bare_environment(patient, controller, tmp_path):
    contents = json.loads(zipfile.ZipFile(io.BytesIO(build_bundle(["core"], with_pip=False))).read("contents.json"))
    index = fill_index(tmp_path / "index", contents["requirements"])
    bare = tmp_path / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    # As on Debian, this Python cannot set up pip by itself.
    (next(bare.glob("lib/*/site-packages")) / "debian.pth").write_text("import sys; sys.modules['ensurepip'] = None\n")
    environment = {
        "PATH": f"{bare / 'bin'}{os.pathsep}{os.defpath}",
        "HOME": str(tmp_path / "home"),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(index),
    }

    def start(arguments, _, folder, log):
        with log.open("ab") as sink:
            shell = psutil.Popen(f"exec {arguments[1]}", shell=True, env=environment, cwd=folder, stderr=sink)
        threading.Thread(target=shell.wait, daemon=True).start()
        return shell

    def join(session, stack, name):
        worker = Worker(start, tmp_path / name)
        stack.callback(worker.stop)
        invite = session.data("remote_manage", action="invite", name=name, workdir=str(worker.workspace))
        return worker.start(invite["command"]).connected(patience=600)

    with ExitStack() as stack:
        first = join(controller, stack, "first")
        version = controller.data("environment_get", machine="first")["version"]
        assert version["package_version"] == __version__
        assert version["executable"].startswith(environment["HOME"])
        assert controller.data("run_shell", machine="first", command="pwd")["stdout"] == f"{first.workspace}\n"
        assert controller.data("remote_manage", action="list")["machines"][0]["mismatched_tools"] == []
        assert "Going on without playwright" in first.output
        assert (
            "`playwright`" in controller.fails("unavailable", "browser_session", machine="first", action="list").message
        )
        subprocess.run([version["executable"], "-Ic", EVERY_REMOTE_TOOL_LOADS_WITHOUT_MCP], check=True)
        assert "Installing" not in join(controller, stack, "second").output

    # That toolrig came from a wheel. As a controller it would serve the very wheel that it was installed from.
    script = "import sys, toolrig.remote.controller.bundle as b; "
    script += "sys.stdout.buffer.write(b.build_bundle(['core'], with_pip=False))"
    again = subprocess.run([version["executable"], "-Ic", script], check=True, capture_output=True).stdout
    assert files_in(again) == files_in(build_bundle(["core"], with_pip=False))


def files_in(bundle):
    outer = zipfile.ZipFile(io.BytesIO(bundle))
    (name,) = json.loads(outer.read("contents.json"))["wheels"]
    return {member.filename: member.CRC for member in zipfile.ZipFile(io.BytesIO(outer.read(name))).infolist()}


def test_an_editable_outside_pack_is_served_too_and_asked_of_no_index(field_project, tmp_path, monkeypatch):
    metadata = shutil.copytree(field_project / "field-0.dist-info", tmp_path / "field-0.dist-info")
    with (metadata / "METADATA").open("a") as file:
        file.write("Requires-Dist: toolrig\nRequires-Dist: six>=1\n")
    (metadata / "WHEEL").write_text("Wheel-Version: 1.0\nTag: py3-none-any\n")
    (metadata / "direct_url.json").write_text('{"dir_info": {"editable": true}}')
    (tmp_path / "_field.pth").write_text(str(field_project))
    listed = ["_field.pth", *(f"{metadata.name}/{path.name}" for path in metadata.iterdir())]
    (metadata / "RECORD").write_text("".join(f"{name},,\n" for name in listed))
    monkeypatch.syspath_prepend(tmp_path)

    bundle = zipfile.ZipFile(io.BytesIO(build_bundle(["core", "field"], with_pip=False)))
    contents = json.loads(bundle.read("contents.json"))
    assert contents["packs"] == ["field"]
    assert "six>=1" in contents["requirements"]
    assert not [line for line in contents["requirements"] + contents["optional"] if "toolrig" in line]
    names = zipfile.ZipFile(io.BytesIO(bundle.read("field-0-py3-none-any.whl"))).namelist()
    assert {"field_handlers/field.py", "field_generated/tools/field.json"} <= set(names)

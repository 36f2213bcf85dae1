import subprocess

import pytest


@pytest.fixture
def person(workspace):
    """Run a command in the workspace, as someone at their own terminal would."""
    return lambda command: subprocess.run(command, shell=True, cwd=workspace, check=True, capture_output=True)


@pytest.fixture
def task(rig):
    return rig.data("session_manage", action="start")["session_id"]

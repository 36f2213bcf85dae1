import random
import subprocess

import pytest

from tests.files.test_properties import damaged
from toolrig import ToolError
from toolrig.testing.programs import require_program
from toolrig_handlers.files import patches
from toolrig_handlers.files.patches.binary import apply_binary

OLD = b"\0" + random.Random(1).randbytes(200_000)
NEW = {"delta": OLD[:70_000] + b"new" + OLD[80_000:], "literal": b"\0other"}


@pytest.fixture
def diff_to(workspace, put, monkeypatch):
    """Git's diff from OLD, which the file `f` is left holding."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")

    def git(*arguments):
        return subprocess.check_output([require_program("git"), *arguments], cwd=workspace, text=True)

    def diff(new, object_format="sha1"):
        git("init", "-q", f"--object-format={object_format}")
        put("f", OLD)
        git("add", "f")
        put("f", new)
        patch = git("diff", "--binary")
        put("f", OLD)
        return patch

    return diff


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
@pytest.mark.parametrize("kind", NEW)
def test_a_binary_diff_applies_to_its_own_file_only(rig, workspace, diff_to, kind, object_format):
    patch = diff_to(NEW[kind], object_format)
    assert f"patch\n{kind} " in patch
    rig.data("file_patch", patch=patch)
    rig.fails("no_match", "file_patch", patch=patch)
    assert (workspace / "f").read_bytes() == NEW[kind]


def test_a_diff_that_unpacks_to_too_much_is_refused(rig, diff_to):
    rig.fails("too_large", "file_patch", patch=diff_to(NEW["literal"]).replace("literal 6", "literal 99999999999"))


def test_a_damaged_binary_diff_never_gives_wrong_content(diff_to):
    patch, results = diff_to(NEW["delta"]), set()
    for seed in range(500):
        try:
            parsed = patches.parse(damaged(random.Random(seed), patch))
            results.update(apply_binary("f", OLD, each.binary) for each in parsed if each.binary)
        except ToolError as error:
            results.add(error.code)
    assert {NEW["delta"], "invalid_patch"} <= results <= {NEW["delta"], "invalid_patch", "no_match", "too_large"}

"""Seeded: a failure names its seed, and happens again with it."""

import random
import shutil
import subprocess

import pytest

from tests.files.test_patch import APPLIED, REFUSED
from tests.files.trees import snapshot
from toolrig import ToolError
from toolrig.engines.files import Document, diffs
from toolrig.testing.programs import require_program
from toolrig_handlers.files import patches
from toolrig_handlers.files.patches.hunks import apply_hunks

ENCODINGS = {
    "utf-8": (b"", "é日😀\u2028"),
    "utf-8+bom": (b"\xef\xbb\xbf", "é日😀"),
    "utf-16-le": (b"\xff\xfe", "é\u0a0d😀"),
    "utf-16-be": (b"\xfe\xff", "é\u0d0a😀"),
    "utf-16-le+plain": (b"", "xy"),
    "utf-32-le": (b"\xff\xfe\0\0", "é😀"),
    "cp1252": (b"", "é£€"),
}
ENDINGS = {"lf": ["\n"], "crlf": ["\r\n"], "cr": ["\r"], "mixed": ["\n", "\r\n"]}
NAMES = ["a", "b.txt", "a/b", "a/c d.txt", "d/e/f", "d/e", "é/ü.md", 'q"uote', "tab\there", "sp ace", "b/a", "-x"]
LINES = [
    "",
    " ",
    "x",
    "x",
    "-- a",
    "++ b",
    "@@ -1 +1 @@",
    "\\ back",
    "é\f😀",
    "diff --git a/a b/a",
    "- ",
    "*** End Patch",
]


@pytest.mark.parametrize("endings", ENDINGS)
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_bytes_outside_an_edit_stay_and_undo_restores_all(rig, put, encoding, endings):
    (bom, letters), codec = ENCODINGS[encoding], encoding.partition("+")[0]
    for seed in range(6):
        rng = random.Random(f"{encoding}{endings}{seed}")

        def text(breaks, rng=rng):
            words = ("".join(rng.choices("ab \t\f", k=rng.randrange(4))) + rng.choice(letters) for _ in range(4))
            return "".join(word + rng.choice(["", " ", *breaks, *breaks]) for word in words)

        head, old, tail = (text(ENDINGS[endings]) for _ in range(3))
        head, old, new = head + letters[0] + ENDINGS[endings][0], f"<{old}>", text(["\n"]) + "."
        prefix, suffix = bom + head.encode(codec), tail.encode(codec)
        path = put("f", original := prefix + old.encode(codec) + suffix)
        assert rig.data("file_read", path="f")["content"] == head + old + tail, seed
        quoted = rng.choice([old, old.replace("\r\n", "\n")])
        rig.data("file_edit", path="f", edits=[{"old": quoted, "new": new}])
        edited = path.read_bytes()
        assert edited.startswith(prefix) and edited.endswith(suffix), seed
        middle = edited[len(prefix) : len(edited) - len(suffix)].decode(codec)
        if endings == "mixed":
            assert middle.replace("\r\n", "\n") == new, seed
        else:
            assert middle == new.replace("\n", ENDINGS[endings][0]), seed
        rig.data("file_undo")
        assert path.read_bytes() == original, seed


def random_text(rng):
    endings = rng.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"], ["\r"]])
    lines = (rng.choice([*LINES, *map(str, range(30))]) + rng.choice(endings) for _ in range(rng.choice([0, 1, 3, 40])))
    return rng.choice(["", "", "", "\ufeff"]) + "".join(lines) + rng.choice(["", "", "end"])


def mutated(rng, text):
    lines = text.split("\n")
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.randrange(3)] = rng.choices([*LINES, "new\r"], k=rng.randrange(3))
    return "\n".join(lines)


def plant(rng, root, texts):
    """Replace the tree under `root`. Each file is new, or a variation on one of `texts`."""
    for path in root.iterdir():
        if path.name not in (".git", ".toolrig"):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    planted = {}
    for name in rng.sample(NAMES, 7):
        if any(f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/") for other in planted):
            continue
        model = rng.choice([texts.get(name), texts.get(name), rng.choice([None, *texts.values()])])
        # A NUL makes it binary, and one that is long enough changes by a delta.
        start = rng.choice(["", "", "", "\0" + rng.randbytes(rng.choice([0, 300])).hex() + "\n"])
        planted[name] = start + random_text(rng) if model is None else mutated(rng, model)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if rng.random() < 0.12:
            (root / name).symlink_to(rng.choice(["b.txt", "nowhere", "d"]))
        else:
            (root / name).write_bytes(planted[name].encode())
            (root / name).chmod(rng.choice([0o644, 0o644, 0o755]))
    return planted


def test_gits_diff_between_two_random_trees_gives_the_second(rig, workspace, tmp_path, monkeypatch):
    require_program("git")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    repository = tmp_path / "repository"
    repository.mkdir()

    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=repository, check=True, capture_output=True).stdout.decode()

    git("init")
    for seed in range(60):
        plant(random.Random(seed), workspace, {})
        texts = plant(rng := random.Random(seed), repository, {})
        git("add", "-A")
        first_tree, first = git("write-tree").strip(), snapshot(workspace)
        plant(rng, repository, texts)
        git("add", "-A")
        options = rng.choice(["-M", "-C", "--no-renames"]), rng.choice(["-U3", "-U1"])
        patch = git("diff", "--cached", "--binary", *options, first_tree)
        outcome = rig.call("file_patch", patch=patch)
        assert outcome.ok, (seed, outcome.message)
        assert snapshot(workspace) == snapshot(repository), seed
        outcome = rig.call("file_undo")
        assert outcome.ok, (seed, outcome.message)
        assert snapshot(workspace) == first, seed


def test_the_diffs_that_results_show_are_true():
    for seed in range(500):
        rng = random.Random(seed)
        old = "".join(random_text(rng) for _ in range(3)).replace("\ufeff", "")
        if (new := mutated(rng, old)) != old:
            [patch] = patches.parse("diff --git a/f b/f\n" + diffs.of_file("f", "f", old.encode(), new.encode(), 10**6))
            assert apply_hunks(Document.parse("f", old.encode()), patch).source == new, seed


def damaged(rng, patch):
    lines = patch.split("\n")
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(len(lines))
        line, cut = lines[at], rng.randrange(len(lines[at]) + 1)
        junk = rng.choice(['"', "\\", "\r", "\0", " ", "\t", "9" * 30, "/", "é", "-", "+", "@@", "../"])
        lines[at : at + 1] = rng.choice(
            [[], [line, line], [line[:cut]], [line[cut:]], [line[:cut] + junk + line[cut:]], [rng.choice(lines), line]]
        )
        lines = lines or [""]
    return "\n".join(lines)


GIT_SAMPLES = [
    'diff --git "a/\\351" "b/\\351"\nnew file mode 120000\n--- /dev/null\n+++ "b/\\351"\n@@ -0,0 +1 @@\n+f\n',
    "diff --git a/f b/g h\nold mode 100644\nnew mode 100755\nrename from f\nrename to g h\n",
    "diff --git a/f b/c\ncopy from f\ncopy to c\n--- a/f\n+++ b/c\n@@ -1 +1 @@\n-a\n+b\n",
]
SAMPLES = [patch for _, patch, _ in APPLIED.values()] + [patch for _, patch in REFUSED.values()] + GIT_SAMPLES * 3


@pytest.mark.parametrize("sign", ["+++ ", "diff --git", "*** Begin", "SEARCH"])
def test_a_fuzzed_parser_gives_a_result_or_a_clear_error(sign):
    samples, document, applied = [each for each in SAMPLES if sign in each], Document.parse("f", b"a\nb\r\nx\nx"), 0
    for seed in range(3_000):
        rng = random.Random(seed)
        try:
            for patch in patches.parse(damaged(rng, rng.choice(samples))):
                apply_hunks(document, patch).to_bytes()
            applied += 1
        except ToolError as error:
            assert error.code in ("invalid_patch", "no_match", "ambiguous_match"), seed
    assert 0 < applied < 3_000


def test_a_fuzzed_patch_changes_nothing_or_can_be_undone(rig, workspace, put):
    put("f", "a\nb\nx\nx\n")
    before = snapshot(workspace)
    for seed in range(300):
        rng = random.Random(seed)
        outcome = rig.call("file_patch", patch=damaged(rng, rng.choice(SAMPLES)))
        if outcome.ok and outcome.data["undoable"]:
            rig.data("file_undo")
        assert snapshot(workspace) == before, seed

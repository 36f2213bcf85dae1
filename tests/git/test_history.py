import pytest


@pytest.fixture
def history(repo):
    repo.commit({"a": "1\n2\n3\n", ".env": "A=first\n"}, "First")
    repo.git("switch", "-c", "side")
    repo.commit({"a": "1\ntwo\n3\n", ".env": "A=second\n"}, "Second\n\nWith a reason.")
    repo.commit({"b": "b\n"}, "Third")
    return repo


def subjects(data):
    return [commit["subject"] for commit in data["commits"]]


def test_a_diff_against_a_commit_or_over_a_range(history, rig):
    history.write({"b": "uncommitted\n"})
    assert "+uncommitted" in rig.data("git_diff", ref="main")["diff"]
    assert "+b\n" in rig.data("git_diff", ref="main", staged=True)["diff"]
    for ref in ("main...HEAD", "main..side", "main.."):
        diff = rig.data("git_diff", ref=ref)["diff"]
        assert "+two" in diff and "uncommitted" not in diff and "A=second" not in diff
    assert [each["path"] for each in rig.data("git_diff", ref="HEAD~2..HEAD", paths=["b"])["files"]] == ["b"]
    rig.fails("invalid_argument", "git_diff", ref="main..side", staged=True)


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", "HEAD:.env", "main:.env..side:.env", "a\0b", "^main"])
def test_a_ref_is_only_ever_a_commit(history, rig, ref):
    for tool in ("git_diff", "git_log"):
        rig.fails("unknown_ref", tool, ref=ref)


def test_the_log_of_a_ref_or_of_paths(history, rig):
    assert subjects(rig.data("git_log", ref="main")) == ["First"]
    assert subjects(rig.data("git_log", ref="main..side")) == ["Third", "Second"]
    assert subjects(rig.data("git_log", paths=["a"])) == ["Second", "First"]
    assert rig.data("git_status", commits=False)["commits"] == []


def test_one_commit_is_shown(history, rig):
    shown = rig.call("git_log", ref="HEAD~1", show=True)
    assert (subjects(shown.data), shown.data["body"]) == (["Second"], "Second\n\nWith a reason.")
    assert "-2\n+two\n" in shown.data["diff"]
    assert "A=second" not in shown.data["diff"] and ".env" in shown.message
    assert "+1\n+2\n+3\n" in rig.data("git_log", ref="main", show=True)["diff"]


def test_lines_are_blamed(history, rig):
    history.write({"a": "1\ntwo\nthree\n"})
    data = rig.data("git_log", paths=["a"], blame="1-99")
    by_hash = {commit["hash"][:12]: commit["subject"] for commit in data["commits"]}
    rows = [(row["line"], by_hash.get(row["commit"]), row["text"]) for row in data["blame"]]
    assert rows == [(1, "First", "1"), (2, "Second", "two"), (3, None, "three")]
    assert rig.data("git_log", paths=["a"], blame="2", ref="main")["blame"][0]["text"] == "2"
    rig.fails("denied_path", "git_log", paths=[".env"], blame="1")
    rig.fails("invalid_argument", "git_log", blame="1")
    rig.fails("invalid_argument", "git_log", paths=["a"], blame="3-1")
    assert "3 lines" in rig.fails("git_failed", "git_log", paths=["a"], blame="9").message


def test_a_long_blame_comes_in_pages(repo, rig):
    repo.commit({"a": "line\n" * 1200})
    lines, offset = [], 0
    while offset is not None:
        page = rig.data("git_log", paths=["a"], blame="1-1200", offset=offset)
        lines += [row["line"] for row in page["blame"]]
        offset = page.get("next_offset")
    assert lines == list(range(1, 1201))

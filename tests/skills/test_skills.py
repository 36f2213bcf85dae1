from pathlib import Path

import pytest

from tests.support.tasks import TOKEN


@pytest.fixture
def rig(no_user_skills, make_rig):
    return make_rig()


@pytest.fixture
def near(workspace):
    return workspace / ".agents/skills"


@pytest.fixture
def far(no_user_skills):
    return Path(no_user_skills["path"])


def add(home, name, description="Does it.", body="Steps.\n", raw=None):
    (home / name).mkdir(parents=True, exist_ok=True)
    (home / name / "SKILL.md").write_bytes(
        raw or f"---\nname: {name}\ndescription: {description}\n---\n{body}".encode()
    )
    return home / name


def described(rig):
    return {skill["name"]: skill["description"] for skill in rig.data("skill_list")["skills"]}


def test_the_nearer_skill_wins_and_changes_show_at_once(rig, workspace, near, far):
    tools = rig.run(rig.client.list_tools).tools
    assert described(rig) == {}
    for home, description in ((far, "user"), (workspace / ".claude/skills", "claude"), (near, "agents")):
        add(home, "tidy", description)
        assert described(rig) == {"tidy": description}
        assert rig.data("skill_load", name="tidy")["description"] == description
    assert rig.run(rig.client.list_tools).tools == tools


def test_the_home_folders_are_the_default(make_rig, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    add(tmp_path / "home/.agents/skills", "one")
    add(tmp_path / "home/.claude/skills", "two")
    assert list(described(make_rig())) == ["one", "two"]


def test_listing_loads_no_instructions(rig, near):
    (add(near, "tidy", body="Sweep the floor.") / "notes.md").write_text("Under the rug.")
    listed = rig.call("skill_list")
    assert "Sweep" not in listed.raw.content[0].text
    assert listed.data["skills"][0]["related_files"] == ["notes.md"]
    assert rig.data("skill_load", name="tidy")["content"].endswith("---\nSweep the floor.")


@pytest.mark.parametrize(
    "raw",
    [
        b"\xef\xbb\xbf---\r\nname: tidy\r\ndescription: Use when: tidying\r\n---\r\nSteps.\r\n",
        "---\ndescription: Use when: tidying\n---\n".encode("utf-16"),
        b"\n--- \ndescription: 'Use when: tidying'\nhint: [a] [b]\n---",
        b"---\ndescription: >-\n  Use when:\n  tidying\nmetadata: {a: 1}\n---\n",
        b"---\rdescription: Use when:\r  tidying\r---\r",
    ],
)
def test_front_matter_as_people_write_it(rig, near, raw):
    add(near, "tidy", raw=raw)
    assert described(rig) == {"tidy": "Use when: tidying"}


def test_a_broken_skill_is_a_warning(rig, near, far):
    add(near, "good")
    add(far, "plain", "The user's.")
    broken = {"plain": b"No front matter", "mute": b"---\nname: mute\n---\n", "binary": b"\0\1\2", "open": b"---\na: b"}
    for name, raw in broken.items():
        add(near, name, raw=raw)
    (near / "empty").mkdir()
    (near / "dangling").symlink_to("nowhere")
    (near / "README.md").write_text("Not a skill.")
    assert described(rig) == {"good": "Does it.", "plain": "The user's."}
    warnings = rig.data("skill_list")["warnings"]
    assert sorted(Path(warning.split()[2]).name for warning in warnings) == sorted([*broken, "empty", "dangling"])
    assert "description" in rig.fails("broken_skill", "skill_load", name="mute").message
    assert "`good`" in rig.fails("not_found", "skill_load", name="god").message


@pytest.mark.parametrize("home", ["near", "far"])
def test_reading_stays_inside_the_skill(rig, request, tmp_path, home):
    folder = add(request.getfixturevalue(home), "tidy")
    (folder.parent / "sentinel").write_text("outside")
    (folder / "link").symlink_to(folder.parent / "sentinel")
    (folder / "logo.png").write_bytes(b"\x89PNG\0")
    (folder / "prod.env").write_text("A=1")
    (folder / "key.md").write_text(f"Use {TOKEN}")
    for path in ("../sentinel", "link", str(folder.parent / "sentinel")):
        rig.fails("outside_skill", "skill_read", name="tidy", path=path)
    rig.fails("not_found", "skill_read", name="..", path="sentinel")
    rig.fails("not_found", "skill_read", name="tidy", path="missing.md")
    rig.fails("not_a_file", "skill_read", name="tidy", path=".")
    rig.fails("binary_file", "skill_read", name="tidy", path="logo.png")
    rig.fails("denied_path", "skill_read", name="tidy", path="prod.env")
    assert rig.data("skill_read", name="tidy", path="key.md")["content"] == "Use [REDACTED]"
    assert rig.data("skill_load", name="tidy")["related_files"] == ["key.md", "logo.png"]


def test_only_the_user_can_link_a_skill_to_anywhere(rig, near, far, tmp_path):
    for home in (near, far):
        home.mkdir(parents=True)
    (near / "escape").symlink_to(add(tmp_path / "elsewhere", "escape"))
    (far / "dotfiles").symlink_to(add(tmp_path / "elsewhere", "dotfiles"))
    (near / "alias").symlink_to(add(far, "shared"))
    assert list(described(rig)) == ["alias", "dotfiles", "shared"]
    rig.fails("broken_skill", "skill_read", name="escape", path="SKILL.md")


def test_long_instructions_and_long_lists_come_in_pages(no_user_skills, make_rig, near):
    rig = make_rig(max_result_bytes=4000)
    written = (add(near, "long", body='步骤 "x"\n' * 2000) / "SKILL.md").read_text()
    page = rig.data("skill_load", name="long")
    content = page["content"]
    while "next_offset" in page:
        page = rig.data("skill_read", name="long", path="SKILL.md", offset=page["next_offset"])
        content += page["content"]
    assert content == written
    for number in range(30):
        add(near, f"s{number:02}")
    names, page = [], {"next_offset": 0}
    while "next_offset" in page:
        page = rig.data("skill_list", offset=page["next_offset"])
        names += [skill["name"] for skill in page["skills"]]
    assert names == ["long", *(f"s{number:02}" for number in range(30))]


def test_a_skill_for_people_to_invoke_is_not_offered_but_loads_by_name(rig, near, far):
    add(near, "deploy", "Ships it.\ndisable-model-invocation: true")
    add(far, "deploy", "Must not take its place.")
    add(near, "tidy", "Tidies.\ndisable-model-invocation: false")
    (add(near, "wipe") / "agents").mkdir()
    (near / "wipe/agents/openai.yaml").write_text("policy:\n  allow_implicit_invocation: false\n")
    assert described(rig) == {"tidy": "Tidies."}
    assert "only if the user asked" in rig.data("skill_load", name="deploy")["warnings"][0]


def test_descriptions_as_other_clients_read_them(rig, near):
    add(near, "long", "word " * 3000)
    add(near, "full", "a" * 1024)
    add(near, "when", "Tidies.\nwhen_to_use: After a merge.")
    add(near, "bare", raw=b"---\nname: bare\n---\n# Bare\n\nSweeps\nthe floor.\n\nMore.")
    found = described(rig)
    long = found.pop("long")
    assert len(long) == 1024 and "… [cut" in long
    assert found == {"full": "a" * 1024, "when": "Tidies. After a merge.", "bare": "Sweeps the floor."}


def test_grouped_skills_and_other_clients_folders_are_found(rig, workspace, near, tmp_path):
    add(add(near / "code", "tidy", "Code.") / "examples", "inner")
    add(near / "writing/english", "tidy", "Prose.")
    add(workspace / ".github/skills", "triage", "Issues.")
    (near / "code/loop").symlink_to(near / "code")
    (near / "code/away").symlink_to(add(tmp_path / "elsewhere", "hidden").parent)
    assert described(rig) == {"tidy": "Code.", "writing/english/tidy": "Prose.", "triage": "Issues."}
    assert rig.data("skill_load", name="writing/english/tidy")["description"] == "Prose."
    [warning] = rig.data("skill_list")["warnings"]
    assert "code/away was skipped" in warning

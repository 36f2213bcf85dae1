import os
from pathlib import Path

import pytest
from pydantic import Field

from toolrig import ToolrigError
from toolrig.assembly import build_runtime
from toolrig.model import Model
from toolrig.settings.sources import Sources


@pytest.fixture
def config(workspace):
    path = Path(os.environ["TOOLRIG_CONFIG_DIR"], "config.toml")
    path.parent.mkdir()
    return path


def test_flags_win_over_variables_and_variables_over_the_file(config, make_rig, monkeypatch):
    config.write_text("max_writes = 2\r\nmax_commands = 2\r\nmax_result_bytes = 50000\r\n", "utf-8-sig")
    monkeypatch.setenv("TOOLRIG_MAX_WRITES", "3")
    monkeypatch.setenv("TOOLRIG_MAX_COMMANDS", "3")
    settings = make_rig(max_commands=4).data("environment_get")["settings"]
    assert (settings["max_result_bytes"], settings["max_writes"], settings["max_commands"]) == (50000, 3, 4)


def test_a_variable_may_hold_json_and_a_setting_may_be_named_like_a_keyword(config, monkeypatch):
    class Own(Model):
        hosts: list[str]
        limits: dict[str, int]
        lambda_: int = Field(alias="lambda")

    monkeypatch.setenv("TOOLRIG_HOSTS", '["a,b", "c"]')
    monkeypatch.setenv("TOOLRIG_LIMITS", '{"a": 1}')
    monkeypatch.setenv("TOOLRIG_LAMBDA", "4")
    assert Sources().read(Own).model_dump() == {"hosts": ["a,b", "c"], "limits": {"a": 1}, "lambda": 4}


def test_a_group_reads_its_own_settings(config, probe_pack, make_rig, monkeypatch):
    config.write_text("probe_level = 5\n")
    monkeypatch.setenv("TOOLRIG_PROBE_HOSTS", "a.test, b.test")
    echoed = make_rig(packs=["probe"]).data("probe_echo")
    assert (echoed["probe_level"], echoed["probe_hosts"]) == (5, ["a.test", "b.test"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mod = 'plan'", "Unknown setting `mod` in .*config.toml. Did you mean `mode`"),
        ("mode = 'free'", "Bad setting `mode` in .*config.toml"),
        ("probe_level = 0", "Bad setting `probe_level`"),
        ("mode = ", "Cannot read .*config.toml"),
        ("profile = 'ful'", "Unknown profile `ful`. Did you mean `full`"),
        ("lang = 'xx'", "No tool descriptions in `xx`"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(config, probe_pack, workspace, text, cause):
    config.write_text(text)
    with pytest.raises(ToolrigError, match=cause):
        build_runtime(Sources({"workspace": workspace, "packs": ["probe"]}))


def test_state_inside_the_workspace_is_out_of_the_tools_reach(workspace, make_rig):
    session = make_rig(state_dir=workspace / "state")
    assert (workspace / "state").stat().st_mode & 0o777 == 0o700
    session.fails("denied_path", "file_read", path="state/audit.jsonl")

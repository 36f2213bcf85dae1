from dataclasses import replace

import pytest

from toolrig import ToolrigError
from toolrig.catalog.catalog import Catalog
from toolrig.packs import load_packs


def test_a_duplicate_tool_name_is_an_error(probe_pack):
    core, probe = load_packs(["probe"])
    with pytest.raises(ToolrigError, match="Packs `probe` and `twin` both have a tool `probe_echo`"):
        Catalog([core, probe, replace(probe, name="twin")], "full")


def test_an_unknown_pack_is_named(probe_pack):
    with pytest.raises(ToolrigError, match=r"No pack named `prob` is installed\. Did you mean `probe`"):
        load_packs(["prob"])

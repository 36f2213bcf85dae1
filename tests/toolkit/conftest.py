import pytest

from tests.support.packs import install_pack


@pytest.fixture(scope="session")
def tracker_folder(tmp_path_factory):
    return install_pack("tracker", tmp_path_factory.mktemp("tracker"))


@pytest.fixture
def tracker_pack(tracker_folder, monkeypatch):
    monkeypatch.syspath_prepend(tracker_folder)
    monkeypatch.setenv("PYTHONPATH", str(tracker_folder))


@pytest.fixture
def tracker(tracker_pack, make_rig):
    return make_rig(packs=["tracker"])

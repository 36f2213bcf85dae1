"""A pack's faults are not reported as another call's, and damage nothing in silence."""

import base64

import pytest

from tests.support.packs import install_pack


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return install_pack("faulty", tmp_path_factory.mktemp("faulty"))


@pytest.fixture
def faulty(folder, monkeypatch, make_rig):
    monkeypatch.syspath_prepend(folder)
    return make_rig(packs=["faulty"])


def test_a_hook_that_cannot_be_imported_is_logged_and_the_write_succeeds(faulty, workspace, caplog):
    for text in ("one", "two"):
        faulty.data("file_write", path=f"{text}.txt", content=text)
        assert (workspace / f"{text}.txt").read_text() == text
    assert caplog.text.count("ImportError: a library is missing") == 1


@pytest.mark.parametrize("text", [10, 100_000])
def test_base64_is_never_cut_and_cut_text_says_so(faulty, text):
    image, file, *texts = faulty.call("faulty_content", binary=60_000, text=text).raw.content
    assert base64.b64decode(image.data) == base64.b64decode(file.resource.blob) == bytes(60_000)
    if text == 10:
        assert [block.text for block in texts] == ["x" * 10]
    else:
        assert 40_000 < len(texts[0].text) < 48_000 and ".toolrig/output/" in texts[1].text


def test_too_much_base64_is_an_error(faulty):
    assert "8 MB" in faulty.fails("too_large", "faulty_content", binary=4_000_000, text=1).message

import base64
import hashlib
import io
import os
import random
import socket
import tracemalloc

import pytest
from PIL import Image

from toolrig.files import fit_image
from toolrig.text.secrets import MARKER

RUSSIAN = "Привет, как твои дела сегодня? Это проверка старой кодировки.\n"


def test_a_whole_file(rig, put):
    put("a.txt", "one\r\ntwo")
    assert rig.data("file_read", path="a.txt") == {
        "path": "a.txt",
        "bytes": 8,
        "binary": False,
        "content": "one\r\ntwo",
        "encoding": "utf-8",
        "total_lines": 2,
        "bytes_read": 8,
        "truncated": False,
        "truncated_bytes": 0,
        "next_line": None,
        "sha256": hashlib.sha256(b"one\r\ntwo").hexdigest(),
    }


@pytest.mark.parametrize(
    ("data", "text", "encoding"),
    [
        (b"", "", "utf-8"),
        (b"\xef\xbb\xbfa\n", "a\n", "utf-8-sig"),
        (b"\xff\xfe" + "Ċ\u0a0a\n😀".encode("utf-16-le"), "Ċ\u0a0a\n😀", "utf-16-le"),
        (b"\0\0\xfe\xff" + "é\n".encode("utf-32-be"), "é\n", "utf-32-be"),
        ("id,naïve\r\n".encode("utf-16-le"), "id,naïve\r\n", "utf-16-le"),
        ("id,日本\n".encode("utf-16-be"), "id,日本\n", "utf-16-be"),
        (b"na\xefve \xa3\n", "naïve £\n", "cp1252"),
        (b"caf\xe9", "café", "cp1252"),
        ("é ü ".encode() + b"\xa3\n", "é ü £\n", "utf-8"),
        (RUSSIAN.encode("cp1251"), RUSSIAN, "cp1251"),
    ],
)
def test_encodings(rig, put, data, text, encoding):
    put("f", data)
    found = rig.data("file_read", path="f")
    assert (found["content"], found["encoding"]) == (text, encoding)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_only_line_feeds_count_as_for_grep(rig, put, codec):
    put("f", "a\fb\u2028c\x85\u0a0a\r\nsecond\r\nthird\n".encode(codec))
    found = rig.data("file_read", path="f", start_line=2, end_line=2, line_numbers=True)
    assert (found["content"], found["total_lines"], found["next_line"]) == ("2: second", 3, 3)


@pytest.mark.parametrize("data", [b"a\0b", b"ab\0cd\0ef\0gh\0" * 9, bytes([1, 0, 2, 0, 65, 0] * 9), bytes(16)], ids=len)
def test_other_data_with_nuls_is_not_taken_for_utf_16(rig, put, data):
    put("f", data)
    assert rig.data("file_read", path="f")["binary"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_carriage_return_ends_a_line_only_in_a_file_with_no_line_feed(rig, put, codec):
    put("f", "one\rtwo\rthree\rfour".encode(codec))
    found = rig.data("file_read", path="f", start_line=2, end_line=3, line_numbers=True)
    assert (found["content"], found["total_lines"], found["next_line"]) == ("2: two\n3: three", 4, 4)
    assert "\n-two\n+2\n" in rig.data("file_edit", path="f", edits=[{"old": "two", "new": "2"}])["diff"]
    put("log", ("progress\r" * 9_000 + "\ndone\n").encode(codec))
    assert rig.data("file_read", path="log", start_line=2)["content"] == "done\n"


def test_the_top_of_a_huge_file_is_read_without_counting_the_rest(rig, put):
    os.truncate(put("f", "line\n" * 2_000), 2**30)
    outcome = rig.call("file_read", path="f", end_line=2)
    assert (outcome.data["content"], outcome.data["next_line"]) == ("line\nline\n", 3)
    assert "total_lines" not in outcome.data
    assert "not counted" in outcome.message


def test_a_deep_line_of_a_20_mb_log_in_little_memory(rig, put):
    put("big.log", "".join(f"{number:>66}\n" for number in range(1, 300_001)))
    rig.data("file_read", path="big.log", end_line=1)
    tracemalloc.start()
    found = rig.data("file_read", path="big.log", start_line=250_000, end_line=250_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found["content"].strip(), found["total_lines"], found["truncated"]) == ("250000", 300_000, False)
    assert peak < 8_000_000


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_pages_join_up_to_the_file(rig, put, codec, ending):
    text = "".join(f'"{number}"\t\\ é😀\x01{ending}' for number in range(9_000))
    put("f", text.encode(codec))
    pages, line = [], 1
    while line:
        outcome = rig.call("file_read", path="f", start_line=line)
        pages.append(outcome.data["content"])
        line = outcome.data["next_line"]
        assert outcome.data["truncated"] == (f"start_line={line}" in outcome.message)
    assert len(pages) > 2
    assert "".join(pages) == text
    assert rig.data("file_read", path="f", max_bytes=1_000_000)["content"] == text


def test_an_overlong_line_is_cut_between_characters(rig, put):
    put("f", "é" * 100 + "\nnext\n")
    found = rig.data("file_read", path="f", max_bytes=11)
    assert (found["content"], found["truncated"], found["next_line"], found["sha256"]) == ("ééééé", True, 2, None)
    assert "max_bytes" in found["message"]


def test_a_range_past_the_end_is_an_error(rig, put):
    put("f", "a\nb\n")
    assert rig.fails("invalid_argument", "file_read", path="f", start_line=3).data["total_lines"] == 2
    rig.fails("invalid_argument", "file_read", path="f", start_line=2, end_line=1)
    assert rig.data("file_read", path="f", start_line=2, end_line=99)["content"] == "b\n"


def test_a_list_shares_the_room_and_survives_bad_paths(rig, put):
    put("big", "line\n" * 50_000)
    put("small", "whole")
    outcome = rig.call("file_read", path=["big", "gone", "../out", "small"])
    big, gone, out, small = outcome.data["files"]
    assert (small["content"], gone["code"], out["code"]) == ("whole", "not_found", "outside_workspace")
    assert big["next_line"] > 6_000
    assert outcome.message.startswith("2 of 4")
    assert len(rig.data("file_read", path=["big"] * 100)["files"]) == 100
    rig.fails("not_found", "file_read", path=["gone", "lost"])


def test_binary_previews(rig, put, token):
    put("f", b"\0\1\2\3" + token.encode())
    assert rig.data("file_read", path="f").items() >= {"binary": True, "content": None}.items()
    assert rig.data("file_read", path="f", binary_preview="hex", binary_preview_bytes=3)["preview"] == "000102"
    preview = rig.data("file_read", path="f", binary_preview="base64")["preview"]
    assert base64.b64decode(preview) == b"\0\1\2\3" + MARKER.encode()


def test_special_files_are_refused_without_hanging(rig, workspace, monkeypatch):
    os.mkfifo(workspace / "pipe")
    (workspace / "folder").mkdir()
    monkeypatch.chdir(workspace)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        for name in ("pipe", "folder", "socket"):
            rig.fails("not_a_file", "file_read", path=name)
            rig.fails("not_a_file", "image_view", path=name)
            rig.fails("not_a_file", "file_write", path=name, content="x")
            rig.fails("not_a_file", "file_edit", path=name, edits=[{"old": "a", "new": "b"}])
            rig.data("file_delete", path=name)


def test_no_range_or_cut_shows_part_of_a_secret(rig, put, token):
    body = [base64.b64encode(random.Random(line).randbytes(48)).decode() for line in range(6)]
    label = "PRIVATE KEY-----"
    put("notes", "\n".join([f"t = {token}", f"-----BEGIN {label}", *body, f"-----END {label}", "after"]))
    assert rig.data("file_read", path="notes", start_line=4, end_line=5)["content"] == f"{MARKER}\n{MARKER}\n"
    assert "ghp_" not in rig.data("file_read", path="notes", max_bytes=20)["content"]
    assert rig.data("file_read", path="notes", line_numbers=True)["content"].endswith("10: after")


def picture(size, form, **options):
    buffer = io.BytesIO()
    Image.new("RGB", size, "teal").save(buffer, form, **options)
    return buffer.getvalue()


def sent(outcome):
    return base64.b64decode(outcome.images[0].data)


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_small_image_is_sent_as_it_is(rig, put, form):
    data = put("misnamed.txt", picture((300, 200), form)).read_bytes()
    outcome = rig.call("image_view", path="misnamed.txt")
    assert sent(outcome) == data
    expected = {"mime_type": f"image/{form.lower()}", "bytes": len(data), "estimated_tokens": 80}
    assert outcome.data.items() >= expected.items()


def test_a_wide_image_is_scaled(rig, put):
    put("wide.png", picture((9000, 20), "PNG"))
    outcome = rig.call("image_view", path="wide.png")
    assert Image.open(io.BytesIO(sent(outcome))).size == (outcome.data["width"], outcome.data["height"]) == (2000, 4)


def test_a_photo_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    fitted = fit_image(picture((40, 10), "JPEG", exif=exif))
    assert (fitted.width, fitted.height) == (10, 40)


def test_16_bit_grey_keeps_its_shade_when_scaled():
    buffer = io.BytesIO()
    Image.new("I;16", (40, 40), 32_768).save(buffer, "PNG")
    assert Image.open(io.BytesIO(fit_image(buffer.getvalue(), max_side=10).image.data)).getpixel((5, 5)) == (128,) * 3


def test_an_image_is_shrunk_to_a_byte_limit():
    buffer = io.BytesIO()
    Image.frombytes("RGB", (300, 300), random.Random(1).randbytes(270_000)).save(buffer, "PNG")
    assert len(fit_image(buffer.getvalue(), max_bytes=20_000).image.data) <= 20_000


@pytest.mark.parametrize("data", [b"", b"<svg/>", picture((300, 300), "PNG")[:200], picture((9, 9), "BMP")], ids=len)
def test_what_is_no_usable_image_is_an_error(rig, put, data):
    put("f.png", data)
    rig.fails("not_an_image", "image_view", path="f.png")

"""Files in legacy code pages: shown rightly, marked as guesses, and never left in two encodings."""

import subprocess

import pytest

from toolrig.testing.programs import require_program

SOURCE = "#include <stdio.h>\n\n// {}\nint main(void) {{\n    return read_port(1);\n}}\n"
PLAIN_CODE = "static int read_port(int number) { return number + 1; }\n" * 200
COMMENTS = [
    ("gbk", "打开串口并读取数据", "成功"),
    ("shift_jis", "シリアルポートを開いてデータを読む", "成功"),
    ("cp949", "초기화", "개수"),
    ("euc_jp", "シリアルポートを開く", "成功"),
    ("cp1251", "Открыть порт и прочитать данные", "готово"),
    ("iso8859-5", "Открыть порт и прочитать данные", "готово"),
    ("big5", "這是一個測試檔案，用來檢查編碼是否正確。", "成功"),
    ("cp874", "เปิดพอร์ตและอ่านข้อมูล", "สำเร็จ"),
    ("cp1250", "Otevřít port a přečíst všechna data, když je příliš těžký", "večer"),
    ("cp1252", "naïve £", "café"),
    ("cp1252", "mise à jour", "café"),
    ("cp1252", "Non è possibile", "perché"),
    ("cp1252", "Größe ändern", "smørrebrød"),
    ("cp1252", "résumé", "très"),
    ("cp1252", "parâmetro", "não"),
    ("cp1252", "Müller", "5 € – señor"),
]
# One such comment is too little to decide the bytes of other words than its own.
WEAKLY_GUESSED = {"gbk", "cp949", "cp1250"}


def adding(comment):
    return [{"old": "int main", "new": f"// {comment}\nint main"}]


@pytest.mark.parametrize("above", ["", PLAIN_CODE, PLAIN_CODE * 10], ids=["short", "long", "past 64 KB"])
def test_one_comment_is_read_found_and_added_to(rig, put, above):
    for codec, comment, added in COMMENTS:
        text = above + SOURCE.format(comment)
        path = put("a.c", text.encode(codec))
        read = rig.call("file_read", path="a.c", start_line=above.count("\n") + 1)
        assert (read.data["content"], read.data["encoding_guessed"]) == (SOURCE.format(comment), True), codec
        found = rig.call("file_grep", query=comment[:3])
        assert [match["text"] for match in found.data["matches"]] == [f"// {comment}"]
        if codec in WEAKLY_GUESSED:
            added = f"{comment} 2"
        edit = rig.call("file_edit", path="a.c", edits=adding(added))
        assert path.read_bytes() == text.replace("int main", f"// {added}\nint main").encode(codec), codec
        assert f" // {comment}\n+// {added}\n" in edit.data["diff"]
        assert all("is a guess" in each.message and "`encoding`" in each.message for each in (read, found, edit))


@pytest.mark.parametrize(
    ("codec", "comment", "added"),
    [
        ("gbk", "初始化\n// 读取数据\n// 关闭", "成功"),
        ("gbk", "串口", "25 °C"),
        ("gbk", "关闭", "成功"),
        ("gbk", "版本号", "成功"),
        ("gbk", "打开串口并读取数据", "成功"),
        ("big5", "測試", "成功"),
        ("big5", "中", "變數"),
        ("cp949", "초기화", "개수"),
        ("euc_jp", "設定", "成功"),
        ("euc_jp", "最大値", "25 °C"),
        ("shift_jis", "初期化", "成功"),
        ("euc_jp", "初期化", "25 °C"),
        ("cp1250", "Zażółć gęślą", "jaźń"),
        ("iso8859-2", "Otevřít port a přečíst data", "těžší"),
        ("cp1250", "Otevřít port a přečíst data", "těžší"),
        ("cp1251", "да", "нет"),
    ],
)
def test_on_little_evidence_an_edit_is_right_or_asks_for_the_encoding(rig, put, codec, comment, added):
    before = SOURCE.format(comment).encode(codec)
    after = before.replace(b"int main", f"// {added}\nint main".encode(codec))
    path = put("a.c", before)
    outcome = rig.call("file_edit", path="a.c", edits=adding(added))
    if not outcome.ok:
        assert (outcome.data["code"], path.read_bytes()) == ("unencodable", before)
        assert "`encoding`" in outcome.message
        outcome = rig.call("file_edit", path="a.c", edits=adding(added), encoding=codec)
        assert f"+// {added}\n" in outcome.data["diff"] and "guess" not in outcome.message
    assert path.read_bytes() == after


def test_every_tool_takes_an_encoding(rig, put):
    # These bytes happen to be valid UTF-8 too.
    path = put("a.c", SOURCE.format("状态").encode("gbk"))
    read = rig.data("file_read", path="a.c", encoding="GBK")
    assert (read["content"], read["encoding"], "encoding_guessed" in read) == (SOURCE.format("状态"), "gbk", False)
    rig.data("file_edit", path="a.c", edits=adding("最大值"), encoding="gbk")
    rig.data("file_patch", patch="a.c\n<<<<<<< SEARCH\n// 状态\n=======\n// 串口\n>>>>>>> REPLACE\n", encoding="gbk")
    assert path.read_bytes() == SOURCE.format("串口\n// 最大值").encode("gbk")
    put("b.c", "// 串口\n")
    assert [match["path"] for match in rig.data("file_grep", query="串口", encoding="gbk")["matches"]] == ["a.c", "b.c"]


def test_a_named_encoding_holds_for_an_ascii_file_and_for_unmarked_utf_16(rig, put):
    path = put("a.c", "int main")
    rig.data("file_edit", path="a.c", edits=adding("да"), encoding="windows-1251")
    assert path.read_bytes() == "// да\nint main".encode("cp1251")
    put("wide", "日本語\n".encode("utf-16-le"))
    assert rig.data("file_read", path="wide", encoding="utf-16")["content"] == "日本語\n"


@pytest.mark.parametrize(
    ("real", "named", "comment"),
    [("utf-8", "gbk", "打开串口"), ("utf-8", "cp1252", "café"), ("gbk", "utf-8", "打开串口")],
)
def test_an_encoding_that_the_file_is_not_in_is_refused(rig, put, real, named, comment):
    path = put("a.c", before := SOURCE.format(comment).encode(real))
    refusal = rig.fails("unencodable", "file_edit", path="a.c", edits=adding(comment), encoding=named)
    assert "`encoding`" in refusal.message
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13", "idna", "utf-7", "iso-2022-jp", "cp037", "a\0"])
def test_what_is_no_usable_encoding_is_refused(rig, put, name):
    put("f", "text")
    assert "`encoding`" in rig.fails("invalid_argument", "file_read", path="f", encoding=name).message


def test_a_declaration_is_believed(rig, put):
    text = '<?xml version="1.0" encoding="windows-1250"?>\n<a>Příliš těžký úkol</a>\n'
    path = put("a.xml", text.encode("cp1250"))
    rig.data("file_edit", path="a.xml", edits=[{"old": "úkol", "new": "úkol večer"}])
    assert path.read_bytes() == text.replace("úkol", "úkol večer").encode("cp1250")


@pytest.mark.parametrize(("codec", "name"), [("shift_jis", "cp932"), ("utf-8-sig",) * 2, ("utf-16", "utf-16-le")])
def test_a_write_says_that_it_changed_the_encoding(rig, put, codec, name):
    put("a.c", SOURCE.format("シリアルポートを開く").encode(codec))
    content = rig.data("file_read", path="a.c")["content"]
    written = rig.call("file_write", path="a.c", content=content)
    assert written.data["previous_encoding"] == name
    assert name in written.message and "now in utf-8" in written.message
    assert "previous_encoding" not in rig.data("file_write", path="a.c", content=content + "more")


def test_diffs_show_the_letters_that_a_read_does(rig, put, workspace):
    git = [require_program("git"), "-C", workspace, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    comments = {"串 口.c": COMMENTS[0], "gone.c": COMMENTS[1], "converted.c": COMMENTS[4]}
    for name, (codec, comment, _) in comments.items():
        put(name, SOURCE.format(comment).encode(codec))
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
        subprocess.run([*git, *command], check=True)
    change = rig.data("file_edit", path="串 口.c", edits=adding("成功"), encoding="gbk")["change_id"]
    rig.data("file_delete", path="gone.c")
    put("converted.c", SOURCE.format(COMMENTS[4][1]))

    edited = " // 打开串口并读取数据\n+// 成功\n"
    assert edited in rig.data("file_undo", action="list", change_id=change)["diff"]
    shown = rig.data("git_diff")["diff"]
    assert edited in shown
    assert f"-// {COMMENTS[1][1]}\n" in shown
    assert f"-// {COMMENTS[4][1]}\n+// {COMMENTS[4][1]}\n" in shown
    assert rig.data("git_log", paths=["串 口.c"], blame="3")["blame"][0]["text"] == "// 打开串口并读取数据"

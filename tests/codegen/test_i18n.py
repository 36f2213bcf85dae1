import json

import pytest
from babel.messages.pofile import read_po, write_po

from toolrig_codegen.building import build_pack
from toolrig_codegen.emitters.translations import translated_reference
from toolrig_codegen.i18n.languages import english_texts, load_languages
from toolrig_codegen.project import Project

CATALOG = "schemas/locales/fr.po"
MERGED_AWAY = '\n#, fuzzy\n#~| msgid "Older"\n#~ msgid "Old"\n#~ msgstr "Vieux"\n'
LOOSE_HEADER = '"PO-Revision-Date: 2026-01-02T10:11Z\\n"\n"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n'


def translate(project, english, french):
    project.change(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{french}"', CATALOG)


def served(project):
    return json.loads(project.read("shop_generated/locales/fr.json")).get("buy", {})


def reference_page(project):
    """As the site is given it."""
    found = Project.find(project.root)
    english = english_texts(found, build_pack(found))
    [language] = load_languages(found, english)
    return translated_reference(english, language)["shop.md"]


@pytest.fixture
def french(project):
    project.run("i18n", "add", "fr")
    translate(project, "Buy an `item`.", "Acheter un `item` désiré.")
    project.run("gen")
    return project


def test_a_translation_reaches_the_reference_and_the_tool_list(french):
    assert "Acheter un `item` désiré." in reference_page(french)
    assert served(french) == {"/description": "Acheter un `item` désiré."}
    assert "How many. <sup>(English)</sup>" in reference_page(french)


def test_only_prose_is_extracted(french):
    with (french.root / CATALOG).open("rb") as file:
        entries = {(entry.context, entry.id) for entry in read_po(file)}
    assert ("tools.buy.input.count", "How many.") in entries
    assert not {english for _, english in entries} & {"buy", "count", "integer", "tea", "3", "shell:write"}


def test_changed_english_falls_back_until_it_is_translated_again(french):
    french.change("Buy an `item`.", "Sell an `item`.")
    assert "schemas/locales/fr.po: outdated" in french.run("gen", "--check", exit_code=1)
    french.run("gen")
    assert "Sell an `item`. <sup>(English)</sup>" in reference_page(french)
    assert served(french) == {}
    assert '#~ msgstr "Acheter un `item` désiré."' in french.read(CATALOG)
    assert "tools.buy.description: Sell an `item`." in french.run("i18n", "status", "--missing")
    french.change("Sell an `item`.", "Buy an `item`.")
    french.run("gen")
    assert served(french) == {"/description": "Acheter un `item` désiré."}
    french.run("gen", "--check")


@pytest.mark.parametrize("wrong", ["Acheter un `article`.", "Acheter un item.", "Acheter un `item` `vite`."])
def test_a_translation_with_other_code_spans_fails_the_build(french, wrong):
    french.change("Acheter un `item` désiré.", wrong, CATALOG)
    before = french.snapshot()
    line = french.line_of('msgid "Buy an `item`."', CATALOG)
    assert f"{CATALOG}:{line}: the translation of tools.buy.description has other code spans" in french.run(
        "gen", exit_code=1
    )
    assert french.snapshot() == before


def test_an_entry_marked_fuzzy_is_not_used(french):
    french.change('msgctxt "tools.buy.description"', '#, fuzzy\nmsgctxt "tools.buy.description"', CATALOG)
    french.run("gen")
    assert served(french) == {}
    for old, new in (("Buy an", "Sell an"), ("Sell an", "Buy an")):
        french.change(old, new)
        french.run("gen")
    assert served(french) == {}


def rewrapped(path):
    with path.open("rb") as file:
        catalog = read_po(file)
    with path.open("wb") as file:
        write_po(file, catalog, width=20, sort_output=True)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n"),
        lambda path: path.write_text(path.read_text("utf-8").replace("UTF-8", "ISO-8859-1"), "latin-1"),
        rewrapped,
        lambda path: path.write_text(path.read_text("utf-8") + MERGED_AWAY, "utf-8"),
        lambda path: path.write_text(path.read_text("utf-8").replace('"MIME', f'{LOOSE_HEADER}"MIME'), "utf-8"),
    ],
    ids=["bom-crlf", "latin-1", "rewrapped", "msgmerge-previous", "loose-header"],
)
def test_a_catalog_saved_by_an_editor_works_and_keeps_its_comments(french, save):
    french.change('msgctxt "tools.buy.description"', '# Checked twice.\nmsgctxt "tools.buy.description"', CATALOG)
    save(french.root / CATALOG)
    french.run("gen", "--check")
    french.change("How many.", "How much.")
    french.run("gen")
    assert served(french) == {"/description": "Acheter un `item` désiré."}
    assert "# Checked twice." in french.read(CATALOG)
    french.run("gen", "--check")


def test_a_broken_catalog_is_named(french):
    french.change('msgctxt "tools.buy.description"', "<<<<<<< HEAD", CATALOG)
    assert f"{CATALOG}:{french.line_of('<<<<', CATALOG)}: not a valid PO file" in french.run("gen", exit_code=1)


def test_a_string_left_open_is_named(french):
    french.change('désiré."', "désiré.", CATALOG)
    assert f"{CATALOG}:{french.line_of('désiré', CATALOG)}: not a valid PO file" in french.run("gen", exit_code=1)


def test_a_translation_of_only_spaces_is_none(french):
    translate(french, "How many.", " ")
    assert french.run("i18n", "status").split()[2].startswith("1/")


def test_pages_are_translated_by_paragraph_and_their_code_is_left_alone(project):
    project.write("pyproject.toml", project.read("pyproject.toml") + 'translated-pages = ["index.md"]\n')
    project.write("docs/index.md", "# Welcome\n\nRun this:\n\n```sh\necho one\n\necho two\n```\n")
    project.run("i18n", "add", "fr")
    assert "echo" not in project.read(CATALOG)
    translate(project, "Welcome", "Bienvenue")
    translate(project, "Run this:", "Lancez :")
    project.run("gen")
    assert project.read("docs/translations/fr/index.md").endswith(
        "# Bienvenue\n\nLancez :\n\n```sh\necho one\n\necho two\n```\n"
    )


def test_add_spells_the_code_the_usual_way(project):
    assert "schemas/locales/pt-BR.po" in project.run("i18n", "add", "pt_br")


def test_status_counts(french):
    assert french.run("i18n", "status").split()[2].startswith("1/")


@pytest.mark.parametrize(("code", "cause"), [("fr", "already"), ("en", "already"), ("../x", "not a language code")])
def test_add_refuses(french, code, cause):
    before = french.snapshot()
    assert cause in french.run("i18n", "add", code, exit_code=1)
    assert french.snapshot() == before

import pytest

from toolrig.catalog.catalog import Catalog
from toolrig.packs import load_packs


def without_prose(value):
    if isinstance(value, dict):
        return {
            key: without_prose(item) for key, item in value.items() if key != "description" or isinstance(item, dict)
        }
    return [without_prose(item) for item in value] if isinstance(value, list) else value


def listing(language):
    return {tool["name"]: tool for tool in Catalog(load_packs(), "full", language).descriptors()}


@pytest.mark.parametrize("language", ["id", "zh", "ja", "es", "ar"])
def test_only_the_descriptions_differ(language):
    english, translated = listing("en"), listing(language)
    assert without_prose(translated) == without_prose(english)
    assert translated["file_read"]["description"] != english["file_read"]["description"]
    assert listing("en") == english


def test_a_region_is_served_by_its_language():
    assert listing("es_MX.UTF-8") == listing("es")


def test_a_client_is_given_the_language(serve):
    session = serve("--lang", "ja", "--profile", "minicode")
    tools = {tool.name: tool for tool in session.run(session.client.list_tools).tools}
    assert "ファイル" in tools["read_file"].description
    assert "ファイル" in tools["read_file"].input_schema["properties"]["path"]["description"]

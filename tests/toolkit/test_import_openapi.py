"""`toolrig import openapi`: the handlers that it writes call a stand-in on loopback."""

import json
import subprocess
import sys

import pytest

from tests.support.node import NODE_MODULES, node_command
from tests.toolkit.projects import ServerProject, listed, raw_call
from tests.toolkit.stand_in import stand_in

PETS = """\
openapi: 3.0.3
info: {title: Pets, version: 2024-01-01}
servers: [{url: /v1}]
security: [{key: []}]
paths:
  /pets:
    get:
      operationId: listPets
      tags: [pets]
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: "page[size]", in: query, schema: {type: integer, default: 20}}
        - {name: sold, in: query, schema: {type: boolean}}
        - {name: X-Trace, in: header, schema: {type: string}}
      responses:
        200:
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}}
  /pets/{pet-id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    patch:
      operationId: updatePet
      tags: [pets]
      requestBody:
        content:
          application/merge-patch+json: {schema: {$ref: "#/components/schemas/Pet"}}
      responses:
        200:
          content:
            application/json: {schema: {$ref: "#/components/schemas/Pet"}}
    delete:
      tags: [pets]
      responses: {204: {description: Gone.}}
    put:
      operationId: uploadPhoto
      tags: [pets]
      requestBody: {content: {image/png: {}}}
  /orders:
    post:
      operationId: order
      tags: [store]
      requestBody: {required: true, content: {application/json: {schema: {type: array, items: {type: integer}}}}}
  /stock:
    get: {operationId: stock, tags: [store]}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    Id: {name: pet-id, in: path, required: true, schema: {type: string}}
  schemas:
    Pet:
      allOf:
        - {type: object, required: [id], properties: {id: {type: integer, readOnly: true}}}
        - properties:
            name: {type: string}
            born: {type: string, format: date, nullable: true}
            legs: {type: integer, default: 4, minimum: 0, exclusiveMinimum: true}
            mother: {$ref: "#/components/schemas/Pet"}
"""


@pytest.fixture(scope="module")
def api():
    with stand_in() as server:
        yield server


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = ServerProject(tmp_path_factory.mktemp("pets"), "--standalone")
    (project.root / "pets.yaml").write_text(PETS, encoding="utf-8-sig", newline="\r\n")
    project.report = project.run("import", "openapi", "pets.yaml", "--tag", "pets", "--operation", "order")
    return project


@pytest.fixture(scope="module")
def pets(project, api):
    with project.serve(ACME_PETS_BASE_URL=f"{api.url}/v1/", ACME_PETS_TOKEN="hush-hush") as session:
        yield session


def data(session, name, /, **arguments):
    return raw_call(session, name, arguments).structured_content["data"]


def test_notions_document_imports_and_works(tmp_path, api):
    node_command("notion-mcp-server")
    project = ServerProject(tmp_path, "--standalone")
    document = NODE_MODULES / "@notionhq/notion-mcp-server/scripts/notion-openapi.json"
    output = project.run("import", "openapi", document, "--group", "notion")
    assert "Imported 24 tools" in output
    assert "could not be expressed" not in output
    with project.serve(ACME_NOTION_BASE_URL=api.url, ACME_NOTION_TOKEN="hush") as session:
        page = {"object": "list", "results": [{"id": "b1"}], "next_cursor": None}
        api.answer = (200, page)
        assert data(session, "get_block_children", block_id="b 1", page_size=5) == page
        assert api.requests[-1].line == "GET /v1/blocks/b%201/children?page_size=5"
        assert api.requests[-1].headers["Authorization"] == "Bearer hush"
        assert api.requests[-1].headers["Notion-Version"] == "2025-09-03"
        new = {"parent": {"page_id": "3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c"}, "properties": {"title": "Thé"}}
        data(session, "post_page", **new)
        assert (api.requests[-1].line, api.requests[-1].body) == ("POST /v1/pages", new)
        assert data(session, "post_page", parent={"page_id": "7"}, properties={})["code"] == "invalid_argument"


def test_the_choice_is_imported_and_the_rest_is_listed(project, pets):
    assert listed(pets).keys() == {"count_words", "list_pets", "update_pet", "delete_pets_pet_id", "order"}
    assert "uploadPhoto: not imported, as its body is image/png, not JSON" in project.report
    assert "`pets_base_url` must be set" in project.report
    assert "Did you mean `store`?" in project.run(
        "import", "openapi", "pets.yaml", "--group", "b", "--tag", "stor", exit_code=1
    )


def test_the_handlers_pass_strict_mypy(project):
    run = subprocess.run([sys.executable, "-m", "mypy"], cwd=project.root, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_what_is_still_to_write_fails_neither_lint_nor_contract_tests(project):
    project.run("lint")
    assert 'EXAMPLE_MISSING, for: "list_pets", reason: "As imported."' in project.read("schemas/tools/pets.yaml")
    command = [sys.executable, "-m", "pytest", "-q", "-k", "(refused and list_pets) or published"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_query_and_header_parameters(pets, api):
    api.answer = (200, [{"id": 1, "name": "Rex", "colour": "red"}])
    found = data(pets, "list_pets", tag=["a&b", "c"], ids=[1, 2], filter={"age": {"gt": 3}}, sold=False, X_Trace="t")
    assert found == [{"id": 1, "name": "Rex", "colour": "red"}]
    query = "tag=a%26b&tag=c&ids=1%2C2&filter%5Bage%5D%5Bgt%5D=3&page%5Bsize%5D=20&sold=false"
    assert api.requests[-1].line == f"GET /v1/pets?{query}"
    assert (api.requests[-1].headers["X-Trace"], api.requests[-1].headers["X-Key"]) == ("t", "hush-hush")


def test_a_body_has_what_was_given_and_no_more(pets, api):
    api.answer = (200, {"id": 1})
    assert data(pets, "update_pet", pet_id="a/b?c", born=None, mother={"name": "Bo"}) == {"id": 1}
    assert api.requests[-1].line == "PATCH /v1/pets/a%2Fb%3Fc"
    assert api.requests[-1].body == {"born": None, "mother": {"name": "Bo"}}
    assert api.requests[-1].headers["Content-Type"] == "application/merge-patch+json"
    data(pets, "order", body=[1, 2])
    assert api.requests[-1].body == [1, 2]
    api.answer = (204, None)
    assert raw_call(pets, "delete_pets_pet_id", {"pet_id": "1"}).structured_content["ok"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("update_pet", {"pet_id": ".."}), ("update_pet", {"pet_id": "1", "legs": 0}), ("list_pets", {"X_Trace": "a\nb"})],
)
def test_a_bad_argument_sends_nothing(pets, api, name, arguments):
    before = len(api.requests)
    assert data(pets, name, **arguments)["code"] == "invalid_argument"
    assert len(api.requests) == before


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (401, "api_unauthorized"),
        (404, "not_found"),
        (409, "api_conflict"),
        (422, "api_rejected"),
        (429, "api_rate_limited"),
        (503, "api_error"),
        (302, "api_error"),
        (200, "api_error"),
    ],
)
def test_a_failure_has_a_code_and_not_the_secret(pets, api, status, code):
    api.answer = (status, {"problem": "hush-hush will not do"})
    failure = data(pets, "list_pets")
    assert (failure["code"], failure["http_status"]) == (code, status)
    assert "[secret] will not do" in failure["message"]
    assert "hush" not in json.dumps(failure)
    assert "elsewhere" not in api.requests[-1].line


def test_a_missing_address_names_its_setting(project):
    with project.serve() as session:
        assert "Set ACME_PETS_BASE_URL" in data(session, "list_pets")["message"]


@pytest.mark.parametrize(
    ("value", "cause"), [({"swagger": "2.0"}, "is Swagger 2.0"), ([], "not an OpenAPI 3 document")]
)
def test_another_kind_of_file_is_named(project, value, cause):
    assert cause in project.import_value("openapi", value, exit_code=1)

"""`toolrig import mcp`, on three public servers and on awkward schemas."""

import random

import pytest
from jsonschema import Draft202012Validator, FormatChecker
from mcp import StdioServerParameters

from tests.support.node import node_command
from tests.toolkit.projects import ServerProject, is_accepted, listed
from toolrig.testing.servers import connect

JUNK = [None, True, 0, -3, 2.5, 10**9, "", "text", [], ["a"], [{}], {}, {"a": 1}]
UUID = "3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c"


def sample(schema, root, chance, depth=0):
    """Mostly what the schema asks for, with a wrong value, a missing key or an extra one now and then."""
    if not isinstance(schema, dict) or depth > 8 or (depth and chance.random() < 0.08):
        return chance.choice(JUNK)
    if "$ref" in schema:
        return sample(root["$defs"][schema["$ref"].rpartition("/")[2]], root, chance, depth + 1)
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return sample(chance.choice(options), root, chance, depth + 1)
    if "const" in schema or "enum" in schema:
        return chance.choice(schema.get("enum") or [schema["const"]])
    kinds = schema.get("type", "string")
    kind = chance.choice(kinds) if isinstance(kinds, list) else kinds
    if kind == "array":
        return [sample(schema.get("items"), root, chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind != "object":
        return chance.choice({"string": [UUID, UUID, "a"], "boolean": [True], "null": [None]}.get(kind, [0, 1, 7, 1.5]))
    members = {
        name: member
        for name, member in schema.get("properties", {}).items()
        if chance.random() < (0.93 if name in schema.get("required", ()) else 0.5)
    }
    if chance.random() < 0.2:
        members["extra"] = schema.get("additionalProperties")
    return {name: sample(member, root, chance, depth + 1) for name, member in members.items()}


def assert_judged_alike(session, tool, count):
    schema = tool["inputSchema"]
    theirs = Draft202012Validator(schema, format_checker=FormatChecker(["uuid"]))
    chance = random.Random(tool["name"])
    verdicts = []
    for _ in range(count):
        arguments = sample(schema, schema, chance)
        verdicts.append(theirs.is_valid(arguments))
        assert is_accepted(session, tool["name"], arguments) == verdicts[-1], (tool["name"], arguments)
    return verdicts


@pytest.fixture
def project(tmp_path, workspace):
    return ServerProject(tmp_path, "--standalone")


@pytest.mark.parametrize(
    ("program", "count"), [("mcp-server-filesystem", 14), ("playwright-mcp", 25), ("notion-mcp-server", 24)]
)
def test_every_tool_of_a_public_server_imports_whole(project, program, count):
    command = [*node_command(program), *([str(project.root)] if "filesystem" in program else [])]
    with connect(StdioServerParameters(command=command[0], args=command[1:]), project.root) as original:
        theirs = listed(original)
    output = project.run("import", "mcp", "--", *command)
    assert f"Imported {count} tools" in output
    assert "could not be expressed" not in output
    assert "no handler" not in project.run("gen", "--check")
    verdicts = []
    with project.serve() as session:
        ours = listed(session)
        assert ours.keys() == {*theirs, "count_words"}
        for name, tool in theirs.items():
            for key in ("title", "annotations", "description"):
                assert ours[name].get(key) == tool.get(key), name
            verdicts += assert_judged_alike(session, tool, 30)
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9


def test_awkward_schemas_and_names(project):
    node = {"type": "object", "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/node"}}}}
    named = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
    properties = {
        "tree": {"$ref": "#/$defs/node"},
        "both": {"allOf": [named, {"type": "object", "properties": {"b": {"type": "integer"}}}]},
        "from": {"type": "number", "exclusiveMaximum": 7, "multipleOf": 1, "default": "none"},
        "$top": {"enum": ["1e3", "null", "no", 1, 1.5, None], "description": "One: two, #three\nfour"},
        "model_config": {"type": "array", "items": {"type": "integer"}, "uniqueItems": True},
        "map": {"type": "object", "additionalProperties": {"type": "boolean"}, "minProperties": 1},
        "json": {"anyOf": [{"type": "string", "maxLength": 1}, {"type": "null"}], "title": "Json"},
    }
    schema = {"type": "object", "properties": properties, "$defs": {"node": node}}
    other = {"type": "object", "properties": {"tree": {"$ref": "#/$defs/node"}}, "$defs": {"node": named}}
    tools = [{"name": name, "inputSchema": schema} for name in ("list", "a.b", "a-b", "2fa")]
    tools.append({"name": "import", "inputSchema": other})
    output = project.import_value("mcp", {"result": {"tools": tools}})
    assert "list.from: the default does not fit" in output
    with project.serve() as session:
        for tool in tools:
            assert set(assert_judged_alike(session, tool, 60)) == {True, False}


def test_what_cannot_be_expressed_is_listed(project):
    properties = {"a": {"not": {"type": "null"}}, "b": {"pattern": "\\p{L}"}, "c": {"$ref": "other.json"}}
    tool = {"name": "odd", "inputSchema": {"properties": properties, "oneOf": [{"required": ["a"]}, {}]}, "icons": [{}]}
    output = project.import_value("mcp", [tool])
    for loss in ("odd.a: `not`", "odd.b: Python cannot read", "other.json leads outside", "`oneOf` on the", "`icons`"):
        assert loss in output


def test_nothing_is_overwritten(project):
    tools = [{"name": "count_words", "inputSchema": {}}]
    before = project.read("schemas/tools/acme.yaml"), project.read("acme_handlers/acme.py")
    assert "overwrites nothing" in project.import_value("mcp", tools, "--group", "acme", exit_code=1)
    assert "so it is `given_count_words`" in project.import_value("mcp", tools)
    assert "overwrites nothing" in project.import_value("mcp", tools, exit_code=1)
    assert (project.read("schemas/tools/acme.yaml"), project.read("acme_handlers/acme.py")) == before


def test_a_pack_beside_the_core_gets_names_that_it_may_have(tmp_path, workspace):
    pack = ServerProject(tmp_path, "--lang", "en")
    output = pack.import_value("mcp", [{"name": "read_file"}, {"name": "API-getUser"}])
    assert "so it is `given_read_file`" in output
    assert "  api_get_user:\n    aliases: [API-getUser]\n" in pack.read("schemas/tools/given.yaml")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"openapi": "3.0.0"}, "is not a tools/list result"),
        ({"tools": [{"name": "a"}], "nextCursor": "2"}, "only one page"),
        ([{"name": "a", "inputSchema": {"properties": 7}}], "`a` is malformed"),
    ],
)
def test_a_wrong_file_is_named_and_writes_nothing(project, value, cause):
    assert cause in project.import_value("mcp", value, exit_code=1)
    assert not (project.root / "schemas/tools/given.yaml").exists()


def test_a_server_that_does_not_start_is_named(project):
    assert "`./no-such-server` did not list its tools" in project.run(
        "import", "mcp", "--", "./no-such-server", exit_code=1
    )

import json
import os
import subprocess
import sys

import pytest

from tests.support.waiting import wait_for

CLASHING_OBJECTS = "        a_b: {properties: {x: {}}}\n        a: {properties: {b: {properties: {y: {}}}}}\n"
BARE = "    description: D\n    effect: read\n    scopes: []"
READS = "description: D, scopes: [shell:read]"


def served_default(project):
    [tool] = json.loads(project.read("shop_generated/tools/shop.json"))
    return tool["descriptor"]["inputSchema"]["properties"]["count"]["default"]


def test_one_default_reaches_the_schema_the_model_and_the_reference(project):
    project.run("gen")
    project.change("default: 3", "default: 41")
    project.run("gen")
    assert served_default(project) == 41
    assert "count: Annotated[int, Field(ge=1)] = 41" in project.read("shop_generated/models/shop.py")
    assert "| `count` | `integer` | `41` |" in project.read("docs/reference/shop.md")


def test_output_does_not_depend_on_the_process(project):
    project.run("gen")
    check = [sys.executable, "-m", "toolrig", "gen", "--check"]
    subprocess.run(check, env={**os.environ, "PYTHONHASHSEED": "1", "LC_ALL": "C"}, check=True)


@pytest.mark.parametrize(
    ("name", "state"),
    [("shop_generated/models/shop.py", "outdated"), ("docs/reference/extra.md", "left over")],
)
def test_check_reports_drift_and_writes_nothing(project, name, state):
    project.run("gen")
    project.write(name, "# by hand\n")
    before = project.snapshot()
    assert f"{name}: {state}" in project.run("gen", "--check", exit_code=1)
    assert project.snapshot() == before


def test_output_of_a_removed_group_is_removed(project):
    project.run("gen")
    project.spec.unlink()
    project.run("gen")
    assert [path for path in project.snapshot() if path.stem == "shop"] == []


def test_a_hand_written_file_in_a_generated_folder_is_not_deleted(project):
    project.write("docs/reference/mine.md", "# By hand\n")
    before = project.snapshot()
    assert "docs/reference/mine.md is not generated" in project.run("gen", exit_code=1)
    assert project.snapshot() == before


def test_what_a_file_manager_leaves_is_no_drift(project):
    project.run("gen")
    project.write("docs/reference/.DS_Store", "")
    project.run("gen", "--check")


def test_models_and_stubs_take_all_that_an_awkward_spec_allows(project):
    parameters = """\
        from: {type: [object, string], properties: {x: {type: integer}}}
        model_dump_path: {type: string, pattern: '^\\w+$'}
        receipt: {$ref: Receipt, type: [object, "null"]}
        again: {$ref: Bill}
"""
    project.change("      required: [item]", f"{parameters}      required: [item, receipt]")
    project.change("types:\n", "types:\n  Bill: {$ref: Receipt}\n")
    project.change("output: {$ref: Receipt}", "output: {$ref: Receipt, type: [object, 'null']}")
    project.change("{item: tea}", "{item: tea, receipt: null}")
    assert "-> Receipt | None:" in project.run("gen")
    use = """
from shop_generated.models.shop import BuyInput, Receipt
sent = {"item": "tea", "count": 1, "from": "x", "model_dump_path": "m\\xb2", "receipt": None, "again": {"total": 1}}
args = BuyInput.model_validate(sent)
assert args.model_dump() == sent and args.from_ == "x" and type(args.again) is Receipt
"""
    subprocess.run([sys.executable, "-W", "error", "-c", use], check=True)


def test_a_missing_handler_gets_its_signature(project):
    assert "async def buy(call: Call, args: BuyInput) -> Receipt:" in project.run("gen")
    project.write("shop_handlers/shop.py", "async def buy(call, args): ...\n")
    assert "async def" not in project.run("gen")


@pytest.mark.parametrize(
    ("old", "new", "marker", "cause"),
    [
        ("remote: true", "remot: true", "remot:", "unknown key `remot`. Did you mean `remote`?"),
        ("remote: true", "remote: true\n    effect: read", "effect: read", "duplicate key `effect`"),
        ("remote: true", "remote: yes", "remote: yes", "'yes' is not of type 'boolean'"),
        ("default: 3", 'default: "3"', "count:", "the default does not fit"),
        ("default: 3", "default: 0", "count:", "less than the minimum of 1"),
        ("$ref: Receipt", "$ref: Reciept", "Reciept", "unknown type `Reciept`. Did you mean `Receipt`?"),
        ("{item: tea}", "{item: beer}", "beer", "the example's `input` breaks its schema"),
        ("{total: 6}", "{total: six}", "six", "the example's `expect` breaks its schema"),
        ("[shell:write]", "[shell:wrte]", "wrte", "unknown scope `shell:wrte`"),
        ("use: [buy]", "use: [bye]", "bye", "unknown tool `bye`"),
        ("required: [item]", "required: [iten]", "iten", "unknown property `iten`"),
        ("How many.", "How many, in all.", "count:", "Put quotes around text that has a comma"),
        ("  buy:", "  Buy:", "Buy:", "does not match"),
        ("group: shop", "group: store", "group:", "must be in a file named store.yaml"),
        ("types:\n", "types:\n  Loop: {anyOf: [{$ref: Loop}, {}]}\n", "Loop:", "only inside an object or an array"),
        ("minimum: 1", "allOf: [{minimum: 1}]", "count:", "a spec does not take `allOf`. Write the parts as one"),
        ("minimum: 1", "nullable: true", "count:", 'Add "null" to the type'),
        ("minimum: 1", "required: true", "count:", "list the required names beside `properties`"),
        ("minimum: 1", "colour: red", "count:", "unknown key `colour`. The keys here are"),
        ("type: integer, minimum", "type: [integer, null], minimum", "count:", 'put quotes around "null"'),
        ("type: integer, minimum", "type: int, minimum", "count:", "'int' is not one of"),
        ("minimum: 1", "examples: [two]", "count:", "an example does not fit"),
        ("    effect: write\n", "", "  buy:", "`buy`: it needs `effect`"),
        ("effect: write", "effect:", "effect:", "`effect`: it has no value"),
        ("Sell things.", "Sell: things.", "Sell:", "put quotes around text that has a colon"),
        ("[tea, rice]", "[tea, rice], deprecated_values: {rise: true}", "rise", "Did you mean `rice`?"),
        ("minimum: 1", "oneOf: [{}, {}], discriminator: kind", "count:", "must require `kind`"),
        ("remote: true", "aliases: [buy_it]\n  buy_it:\n" + BARE, "  buy_it:", "`buy_it` already names the tool"),
        ("tools:\n", f"resources:\n  item: {{uri: 'a://{{id}}', {READS}}}\ntools:\n", "uri:", "not a parameter"),
        ("tools:\n", f"prompts:\n  buy: {{{READS}}}\ntools:\n", "  buy: {", "already names the tool"),
        ("        count:", "        machine:", "machine:", "a mixin already adds `machine`"),
        ("types:\n", "types:\n  Model: {properties: {}}\n", "Model:", "`Model` is reserved"),
        ("types:\n", "types:\n  BuyInput: {properties: {}}\n", "  buy:", "both be the class `BuyInput`"),
        ("        count:", f"{CLASHING_OBJECTS}        count:", "  buy:", "both be the class `BuyInputAB`"),
        ("tools:\n", "tools:\n  list: {description: L, effect: read, scopes: []}\n", "list:", "choose another tool"),
        ("[tea, rice]", "[tea, [rice]]", "[rice]", "is not of type"),
        ("types:\n", "hooks: {startup: 'class:f'}\ntypes:\n", "hooks:", "Python cannot import `class:f`"),
        ("types:\n", "hooks: {events: {FileChanged: 'a:f'}}\ntypes:\n", "hooks:", "Did you mean `FilesChanged`?"),
        ("remote: true", "mixins: [session, optional_session]", "mixins:", "two mixins add `logical_session_id`"),
        ("remote: true", "in_plan_mode: {count: none}", "in_plan_mode:", "`count` does not fit"),
        ("output: {$ref: Receipt}", "result: flat\n    output: {properties: {ok: {}}}", "output:", "its own `ok`"),
        ("    effect: write", "\teffect: write", "effect: write", "not valid YAML"),
    ],
)
def test_a_bad_spec_gets_file_line_and_cause(project, old, new, marker, cause):
    project.change(old, new)
    before = project.snapshot()
    output = project.run("gen", exit_code=1)
    place = f"schemas/tools/shop.yaml:{project.line_of(marker)}: "
    assert any(line.startswith(place) and cause in line for line in output.splitlines()), output
    assert project.snapshot() == before


def test_an_empty_file_and_a_tab_are_named(project):
    project.change("    effect: write", "\teffect: write")
    project.write("schemas/tools/new.yaml", "# Soon.\n")
    output = project.run("gen", exit_code=1)
    assert "new.yaml:1: the file is empty. Give it `group`, `title`, `description`, or delete it." in output
    assert "this line is indented with a tab. Use spaces" in output


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def buy(call, args): ...\n", "shop_handlers/shop.py:1: buy is a plain `def`"),
        ("\nasync def buy(call, args:\n", "shop_handlers/shop.py:2: Python cannot read these handlers"),
    ],
)
def test_a_handler_that_cannot_run_is_told_from_a_missing_one(project, source, cause):
    project.write("shop_handlers/shop.py", source)
    output = project.run("gen")
    assert cause in output
    assert "has no handler" not in output


def test_a_tool_in_two_groups_is_refused(project):
    other = "group: mall\ntitle: M\ndescription: M\ntools:\n  buy: {description: B, effect: read, scopes: []}\n"
    project.write("schemas/tools/mall.yaml", other)
    assert "`buy` is already defined in schemas/tools/mall.yaml:5" in project.run("gen", exit_code=1)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_a_spec_saved_on_windows_gives_the_same_output(project, encoding, newline):
    project.change("Sell things.", "|\n  Sell thé.\n  And more.")
    project.run("gen")
    project.spec.write_text(project.read("schemas/tools/shop.yaml"), encoding=encoding, newline=newline)
    project.run("gen", "--check")


def test_a_spec_in_a_legacy_encoding_is_named(project):
    project.spec.write_bytes(project.spec.read_bytes().replace(b"Sell", b"S\xe9ll"))
    assert "shop.yaml:3: not UTF-8" in project.run("gen", exit_code=1)


def test_words_that_yaml_takes_for_booleans_stay_text(project):
    project.change("[tea, rice]", "[tea, on, no, 1:30]")
    project.run("gen")
    assert 'Literal["tea", "on", "no", "1:30"]' in project.read("shop_generated/models/shop.py")


def test_watch_regenerates_and_survives_a_bad_spec(project, tmp_path_factory):
    log = tmp_path_factory.mktemp("watch") / "log"
    with log.open("w") as output:
        watcher = subprocess.Popen([sys.executable, "-m", "toolrig", "gen", "--watch"], stdout=output, stderr=output)
    try:
        wait_for(lambda: "changed" in log.read_text())
        project.change("default: 3", "default: many")
        wait_for(lambda: "the default does not fit" in log.read_text())
        project.change("default: many", "default: 9")
        wait_for(lambda: served_default(project) == 9)
    finally:
        watcher.terminate()
        watcher.wait()

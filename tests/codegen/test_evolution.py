"""Renames, unions, resources and prompts under `breaking`, and waivers."""

import pytest

ASSIGN = "{properties: {kind: {const: assign}, to: {type: string}}, required: [kind, to]}"
CLOSE = "{properties: {kind: {const: close}, why: {type: string}}, required: [kind]}"
LABEL = "{properties: {kind: {const: label}, to: {type: integer, maximum: 3}, as: {}}, required: [kind, as]}"
RESOURCE = "resources:\n  menu: {uri: 'shop://menu', description: D, scopes: [shell:read]}\n"
PROMPT = "prompts:\n  greet: {description: D, scopes: [shell:read]}\n"


@pytest.fixture
def released(project):
    project.change("types:\n", f"{RESOURCE}{PROMPT}types:\n  Change: {{oneOf: [{ASSIGN}, {CLOSE}]}}\n")
    project.change("      note:", "      state: {enum: [paid, due]}\n      last: {$ref: Change}\n      note:")
    project.change("        count:", "        change: {$ref: Change}\n        day: {type: string}\n        count:")
    project.change("    remote: true", "    remote: true\n    errors: [timeout]")
    project.write(
        "schemas/profiles.yaml", "profiles:\n  a: {description: D, instructions: I, include: ['*'], mode: auto}"
    )
    project.run("breaking", "--save", "released.json")
    return project


def findings(project, *flags):
    return project.run("breaking", "--against", "released.json", *flags, exit_code=1)


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("[timeout]", "[unavailable]", "ERROR_CODE_NO_DELETE `buy` no longer gives `timeout`"),
        ("[paid, due]", "[paid, owed]", 'RESULT_ENUM_VALUE_NO_DELETE `state` of `buy` is no longer ever ["due"]'),
        ("effect: write", "effect: execute", "EFFECT_NO_CHANGE `buy` had the effect write, now execute"),
        ("remote: true", "remote: true\n    cases: {item: {tea: {effect: read}}}", "write for tea, now read"),
        (RESOURCE, "", "RESOURCE_NO_DELETE `menu` was removed"),
        (PROMPT, "", "PROMPT_NO_DELETE `greet` was removed"),
        ("shop://menu", "shop://card", "RESOURCE_NO_CHANGE `menu` had the uri shop://menu"),
        (
            "day: {type: string}",
            "day: {type: string, format: date}",
            "TYPE_NO_NARROW `day` of `buy` now has the format",
        ),
        (CLOSE, LABEL, 'ENUM_VALUE_NO_DELETE `change.kind` of `buy` no longer takes ["close"]'),
        ("required: [kind]}", "required: [kind, why]}", "PARAMETER_NO_NEW_REQUIRED `change.why` of `buy`"),
    ],
)
def test_a_break_is_caught_and_can_be_waived(released, old, new, finding):
    released.change(old, new)
    output = findings(released, "--waivers")
    assert finding in output
    entries = output[output.index("waivers:") :]
    released.write("schemas/common.yaml", entries)
    assert "reason" in findings(released), "a waiver needs a reason"
    released.write("schemas/common.yaml", entries.replace('reason: ""', "reason: Nobody used it."))
    released.run("breaking", "--against", "released.json")


def test_an_added_variant_passes_in_inputs_and_results(released):
    released.change(f"[{ASSIGN}", f"[{LABEL}, {ASSIGN}")
    released.run("breaking", "--against", "released.json")


def test_a_rename_passes_while_it_keeps_an_alias(released):
    released.change("  buy:\n", "  order:\n    aliases: [buy]\n")
    released.change("use: [buy]", "use: [order]")
    released.run("breaking", "--against", "released.json", "--save", "released.json")
    released.change("    aliases: [buy]\n", "")
    assert "TOOL_NO_DELETE `buy` was removed" in findings(released)


def test_a_parameter_may_be_renamed_while_it_keeps_an_alias(released):
    released.change("        item: {type", "        product: {aliases: [item], type")
    released.change("required: [item]", "required: [product]")
    released.change("{item: tea}", "{product: tea}")
    released.run("breaking", "--against", "released.json", "--save", "released.json")
    released.change("aliases: [item], ", "")
    assert "PARAMETER_NO_DELETE `item` of `buy` was removed" in findings(released)


def test_a_waiver_lets_one_lint_finding_pass(project):
    project.change(", description: What to buy.", "")
    project.change(", description: How many.", "")
    project.change(
        "types:\n", "waivers:\n  - {rule: DESCRIPTION_MISSING, for: buy.input.item, reason: Plain.}\ntypes:\n"
    )
    assert project.run("lint", exit_code=1).splitlines() == [
        f"schemas/tools/shop.yaml:{project.line_of('count:')}: DESCRIPTION_MISSING `count` has no description"
    ]
    project.change("buy.input.item", "buy.input.gone")
    assert "WAIVER_UNUSED DESCRIPTION_MISSING finds nothing at `buy.input.gone`" in project.run("lint", exit_code=1)

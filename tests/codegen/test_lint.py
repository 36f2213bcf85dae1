import pytest

from toolrig_codegen.lint import RULES

PROFILES = (
    "profiles:\n  till: {description: D, instructions: I, include: ['*'], mode: auto, max_tools: 1, max_bytes: 600}\n"
)
SECOND_TOOL = "tools:\n  ask: {description: A, effect: read, scopes: [shell:read], result: text}\n"
COUNT = "count: {type: integer, minimum: 1, default: 3, description: How many.}"
CASES = [
    ("FORMAT_UNKNOWN", "description: A remark.", "format: datetime, description: A remark.", "note:"),
    ("ANNOTATION_EFFECT_MISMATCH", "remote: true", "annotations: {readOnlyHint: true}", "  buy:"),
    ("DESCRIPTION_MISSING", ", description: A remark.", "", "note:"),
    ("DESCRIPTION_TOO_LONG", "How many.", "x" * 161, "count:"),
    ("DESCRIPTION_TOO_LONG", "Buy an `item`.", "x" * 301, "  buy:"),
    ("EXAMPLE_MISSING", "tools:\n", SECOND_TOOL, "ask:"),
    ("EFFECT_SCOPE_MISMATCH", "[shell:write]", "[shell:read]", "  buy:"),
    ("EFFECT_SCOPE_MISMATCH", "[shell:write]", "[]", "  buy:"),
    ("EFFECT_SCOPE_MISMATCH", "effect: write", "effect: read", "  buy:"),
    ("EFFECT_SCOPE_MISMATCH", "effect: write", "effect: execute", "  buy:"),
    ("ARRAY_WITHOUT_ITEMS", COUNT, "count: {type: [array, 'null'], description: D}", "count:"),
    ("PARAMETER_WITHOUT_TYPE", COUNT, "count: {description: D}", "count:"),
    ("PARAMETER_NAME_INVALID", "count:", "how many:", "how many:"),
    ("TOOL_NAME_TOO_LONG", "tools:\n", SECOND_TOOL.replace("ask", "a" * 41), "aaaa:"),
    ("ACTION_NOT_ENUM", "count:", "action:", "action:"),
    ("PROFILE_TOO_MANY_TOOLS", "tools:\n", SECOND_TOOL, None),
    ("PROFILE_TOO_MANY_BYTES", "Buy an `item`.", "x" * 290, None),
]


@pytest.mark.parametrize(("rule", "old", "new", "marker"), CASES)
def test_rule_trips_with_file_and_line(project, rule, old, new, marker):
    project.write("schemas/profiles.yaml", PROFILES)
    assert project.run("lint") == "No findings.\n"
    project.change(old, new)
    place = f"schemas/tools/shop.yaml:{project.line_of(marker)}" if marker else "schemas/profiles.yaml:2"
    assert f"{place}: {rule} " in project.run("lint", exit_code=1)


@pytest.mark.parametrize("name", ["properties", "settings"])
def test_a_parameter_may_share_its_name_with_a_key_of_the_spec(project, name):
    project.change(COUNT, f"{name}: {{type: array, items: {{type: string}}, description: D}}")
    assert project.run("lint") == "No findings.\n"


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == RULES.keys()

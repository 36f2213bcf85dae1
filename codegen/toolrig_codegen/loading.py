"""Step one: read a project's spec files and check each against the meta-schema."""

import json
from dataclasses import dataclass
from pathlib import Path

from jsonschema import Draft202012Validator, FormatChecker

from toolrig_codegen.documents import Document
from toolrig_codegen.explaining import explain
from toolrig_codegen.problems import Problem, SpecError
from toolrig_codegen.project import Project, builtin_schemas


@dataclass(frozen=True, slots=True)
class SpecFiles:
    # toolrig's own common.yaml, then the pack's if it has one.
    common: list[Document]
    groups: list[Document]
    profiles: Document | None


def load_specs(project: Project) -> SpecFiles:
    meta = json.loads((builtin_schemas() / "meta/spec.schema.json").read_bytes())
    problems: list[Problem] = []

    def load(path: Path, kind: str | None = None) -> Document:
        schema = {"$defs": meta["$defs"], "$ref": f"#/$defs/{kind}"} if kind else meta
        try:
            document = Document.read(path, project.show(path))
        except SpecError as error:
            problems.extend(error.problems)
            return Document(project.show(path))
        for flaw in Draft202012Validator(schema, format_checker=FormatChecker()).iter_errors(document.data):
            problems.extend(explain(document, flaw))
        return document

    own_common, profiles = project.schemas / "common.yaml", project.schemas / "profiles.yaml"
    common = [] if project.is_core else [builtin_schemas() / "common.yaml"]
    specs = sorted(path for path in project.schemas.glob("tools/[!.]*") if path.suffix in (".yaml", ".yml"))
    files = SpecFiles(
        common=[load(path, "commonFile") for path in (*common, own_common) if path.exists()],
        groups=[load(path) for path in specs],
        profiles=load(profiles, "profilesFile") if profiles.exists() else None,
    )
    if problems:
        raise SpecError(problems)
    return files

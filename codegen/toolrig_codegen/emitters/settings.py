"""The settings reference, from the runtime's settings model and the groups' specs."""

from collections.abc import Iterable

from toolrig.base.model import Model
from toolrig.settings import Settings
from toolrig.settings.http import HttpSettings
from toolrig.settings.permissions import PermissionSettings
from toolrig.settings.server import ServerSettings
from toolrig.settings.workers import WorkerSettings
from toolrig_codegen import shapes
from toolrig_codegen.emitters.reference import Row, rows
from toolrig_codegen.i18n.prose import PHRASES
from toolrig_codegen.model import Pack, Shape
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import Files, render


def emit_settings(project: Project, pack: Pack) -> Files:
    sections = [(part.__doc__, _schema(part)) for part in _runtime_parts(project)]
    sections += [(group.title, shapes.inline(pack, {"properties": dict(group.settings)})) for group in pack.groups]
    tables: dict[str | None, list[Row]] = {}
    for title, schema in sections:
        for row in rows(schema):
            tables.setdefault(title, []).append(row)
    page = render("settings.md", tables=tables, words=PHRASES, command=project.command)
    return {project.reference / "settings.md": page} if tables else {}


def _runtime_parts(project: Project) -> Iterable[type]:
    if project.is_core:
        return reversed(Settings.__bases__)
    if project.standalone:
        return (ServerSettings, PermissionSettings, HttpSettings, WorkerSettings)
    return ()


def _schema(part: type) -> Shape:
    assert issubclass(part, Model)
    return part.model_json_schema()

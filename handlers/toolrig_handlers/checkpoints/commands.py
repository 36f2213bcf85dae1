"""`toolrig changes` and `toolrig restore`: the `checkpoint` tool, for a person at a terminal."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import click

from toolrig import Caller, JsonObject, Result, Runtime, ToolrigError
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.text.loggable import one_line

_PERSON = Caller(client="cli", actor="person")
# A file's name or text must not drive the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@click.command("changes")
@click.argument("id", required=False)
@click.argument("paths", nargs=-1)
@click.option("--session", help="List only this Logical Session's changes.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@options.place
def changes(id: str | None, paths: tuple[str, ...], session: str | None, as_json: bool, **flags: Any) -> None:
    """List the changes and checkpoints. With the ID of one, or of a Logical Session, show its diff."""

    async def read(runtime: Runtime) -> None:
        if id:
            pages = await _pages(runtime, {"action": "diff", **_selector(id, paths)})
            rows = [await _whole(runtime, id, file) for page in pages for file in page.data["files"]]
            lines = _diff_lines(rows, pages[0].data)
        else:
            pages = await _pages(runtime, {"action": "list", "session_id": session})
            rows = [change for page in pages for change in page.data["changes"]]
            lines = _list_lines(rows, pages[0].data["checkpoints"])
        if as_json:
            click.echo(json.dumps(rows, ensure_ascii=False))
            return
        for line in lines:
            _say(line)
        if pruned := pages[0].data["pruned"]:
            _say(f"{pruned} changes were pruned, for their age or for room.")

    run_with_runtime(flags, read)


@click.command("restore")
@click.argument("id")
@click.argument("paths", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--force", is_flag=True, help="Also overwrite files that others have changed.")
@options.place
def restore(id: str, paths: tuple[str, ...], dry_run: bool, force: bool, **flags: Any) -> None:
    """Go back to a checkpoint, or take back a change or a Logical Session, by its ID. PATHS start at the root."""
    arguments = {"action": "restore", **_selector(id, paths), "dry_run": dry_run, "force": force}
    result = run_with_runtime(flags, lambda runtime: _call(runtime, arguments))
    data = result.data
    for file in data["changed"]:
        _say(f"{file['action']:<9} {file['path']}")
    if more := data["changed_count"] - len(data["changed"]):
        _say(f"and {more} more")
    way_back = f"run `toolrig restore {data.get('change_id')}`"
    _say(_for_a_person(result.message).replace("pass its change_id to file_undo", way_back))


def _selector(id: str, paths: tuple[str, ...]) -> JsonObject:
    name = {"cp_": "checkpoint_id", "ch_": "change_id"}.get(id[:3], "session_id")
    return {name: id, "paths": list(paths) or None}


async def _call(runtime: Runtime, arguments: JsonObject) -> Result:
    result = await runtime.invoke("checkpoint", arguments, _PERSON, recorded=arguments["action"] == "restore")
    if not result.ok:
        raise ToolrigError(_printable(_for_a_person(result.message)))
    return result


async def _pages(runtime: Runtime, arguments: JsonObject) -> list[Result]:
    pages = [await _call(runtime, arguments)]
    while offset := pages[-1].data.get("next_offset"):
        pages.append(await _call(runtime, {**arguments, "offset": offset}))
    return pages


async def _whole(runtime: Runtime, id: str, file: JsonObject) -> JsonObject:
    while offset := file.pop("next_diff_offset", None):
        rest = await _call(runtime, {"action": "diff", **_selector(id, (file["path"],)), "diff_offset": offset})
        part = rest.data["files"][0]
        file |= {"diff": file["diff"] + part["diff"], "next_diff_offset": part.get("next_diff_offset")}
    return file


def _diff_lines(files: list[JsonObject], totals: Mapping[str, Any]) -> Iterator[str]:
    for file in files:
        origin = f" from {file['old_path']}" if "old_path" in file else ""
        note = f" ({file['note']})" if "note" in file else ""
        yield f"{file['path']}: {file['action']}{origin}{note}"
        if file["diff"]:
            yield file["diff"].replace("\r\n", "\n").removesuffix("\n")
    yield f"{totals['file_count']} files, +{totals['added']} -{totals['removed']}"


def _list_lines(steps: list[JsonObject], checkpoints: list[JsonObject]) -> Iterator[str]:
    rows = [(one["time"], one["checkpoint_id"], "checkpoint", one.get("label", "")) for one in checkpoints]
    rows += [(step["time"], step["change_id"], step["tool"], _what_changed(step)) for step in steps]
    if not rows:
        yield "No changes are on record in this workspace."
        return
    yield f"{'ID':<15}  {'WHEN':<19}  {'BY':<14}  WHAT"
    for time, id, tool, what in sorted(rows, key=lambda row: -row[0]):
        yield f"{id}  {datetime.fromtimestamp(time):%Y-%m-%d %H:%M:%S}  {tool:<14}  {what}".rstrip()


def _what_changed(step: JsonObject) -> str:
    paths = [file["path"] for file in step["changed"][:3]]
    if more := step["changed_count"] - len(paths):
        paths.append(f"{more} more")
    details = [mark for mark in ("undone", "pruned", "shared") if step.get(mark)]
    details += [step[key] for key in ("logical_session_id", "summary") if step.get(key)]
    details += [*step.get("jobs", ()), *step.get("terminals", ())]
    return one_line(", ".join(paths), 100) + (f"  ({one_line(', '.join(details), 100)})" if details else "")


def _for_a_person(message: str) -> str:
    return message.replace("`force`", "--force").replace("`paths`", "PATHS")


def _printable(text: str) -> str:
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def _say(text: str) -> None:
    click.echo(_printable(text))

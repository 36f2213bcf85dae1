"""A client's configuration file: printing our part of it, and merging that part in."""

import json
import os
import stat
from collections.abc import MutableMapping
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from toolrig.base.atomic import write_atomically
from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.base.product import product
from toolrig.cli.connecting.clients import Setup


def as_text(document: Any, file: Path) -> str:
    if file.suffix == ".toml":
        return tomlkit.dumps(document)
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def merge_into(file: Path, setup: Setup) -> str:
    """Put the server into the file, keeping all else and a backup. Returns a sentence that says what was done."""
    # A file that is linked from a folder of dotfiles stays linked.
    target = file.resolve()
    before = target.read_bytes() if target.exists() else None
    document = _parsed(before or b"", file)
    unmerged = as_text(document, file)
    _merge(document, setup, file)
    merged = as_text(document, file)
    if merged == unmerged:
        return f"{file} has this configuration already."
    if before is None:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, merged.encode())
        return f"Wrote {file}."
    if b"\r\n" in before:
        merged = merged.replace("\r\n", "\n").replace("\n", "\r\n")
    # It may hold other servers' keys, so no copy is more open than it was.
    mode = stat.S_IMODE(target.stat().st_mode)
    backup = _unused_backup(file)
    write_atomically(backup, before, mode=mode, durable=True, replace=False)
    write_atomically(target, merged.encode(), mode=mode, durable=True)
    return f"Merged {product().name} into {file}. The old file is {backup}."


def _parsed(content: bytes, file: Path) -> Any:
    is_toml = file.suffix == ".toml"
    try:
        if is_toml:
            return tomlkit.parse(content.decode("utf-8-sig"))
        return json.loads(content) if content.strip() else {}
    except (ValueError, RecursionError) as error:
        wanted = "UTF-8 TOML" if is_toml else "plain JSON, without comments or trailing commas"
        raise ToolrigError(
            f"{file} is not {wanted} ({error}), so it was left as it is. Run this without --write, and merge by hand."
        ) from error


def _merge(document: Any, setup: Setup, file: Path) -> None:
    servers = _table(_table(document, None, file), setup.section, file)
    present = servers.get(product().name)
    if isinstance(present, MutableMapping) and "command" in present:
        _update(present, setup.server)
    else:
        servers[product().name] = setup.server
    for section, values in setup.extra.items():
        table = _table(document, section, file)
        for key, value in values.items():
            table.setdefault(key, value)


def _update(present: MutableMapping[str, Any], wanted: JsonObject) -> None:
    """What the user added to the entry stays, such as a variable or a list of allowed tools."""
    for key, value in wanted.items():
        old = present.get(key)
        if isinstance(old, MutableMapping) and isinstance(value, dict):
            _update(old, value)
        elif key == "env_vars" and isinstance(old, list):
            old.extend([name for name in value if name not in old])
        elif old != value:
            present[key] = value


def _table(holder: Any, key: str | None, file: Path) -> MutableMapping[str, Any]:
    """The table under a key, made if it is missing. With no key, the holder itself."""
    if key is not None and holder.get(key) is None:
        holder[key] = tomlkit.table(is_super_table=True) if file.suffix == ".toml" else {}
    table = holder if key is None else holder[key]
    if not isinstance(table, MutableMapping):
        what = f"`{key}` in {file}" if key else str(file)
        raise ToolrigError(f"{what} does not hold keys and values, so the file was left as it is.")
    return table


def _unused_backup(file: Path) -> Path:
    names = (f"{file.name}.bak{number or ''}" for number in count())
    return next(file.with_name(name) for name in names if not os.path.lexists(file.with_name(name)))

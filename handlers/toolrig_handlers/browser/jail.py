"""Where a browser meets the disk: `file:` URLs, uploads, downloads and storage state all stay in the workspace."""

import itertools
import json
import os
import re
import shutil
from pathlib import Path, PurePath
from typing import cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.async_api import StorageState

from toolrig import Location, ToolError, Workspace

_LONGEST_NAME_BYTES = 200


def check_url(workspace: Workspace, url: str) -> bool:
    """Refuse what a page may not be sent to. Says whether the URL is a local file."""
    try:
        parts = urlsplit(url.strip())
    except ValueError as error:
        raise ToolError("invalid_argument", f"`url` is not valid: {error}.") from error
    if parts.scheme == "file":
        if parts.netloc not in ("", "localhost") or not parts.path.startswith("/"):
            raise ToolError(
                "invalid_argument", f"A `file:` URL needs a full path, as in {workspace.root.as_uri()}/a.html."
            )
        workspace.existing(url2pathname(parts.path))
        return True
    # The browser's own schemes, such as view-source: and chrome:, lead to files outside the workspace.
    if parts.scheme not in ("http", "https", "data") and url != "about:blank":
        raise ToolError(
            "invalid_argument", "`url` must start with http://, https://, file:// or data:, or be about:blank."
        )
    return False


def upload_path(workspace: Workspace, path: str) -> Path:
    location = workspace.existing(path)
    with location.reader():
        return location.absolute


def keep_download(workspace: Workspace, source: Path, suggested_name: str) -> Location:
    name = PurePath(re.sub(r"[/\\\x00-\x1f]", "_", suggested_name).strip(". ") or "download")
    suffix = name.suffix[:20]
    stem = name.stem.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    numbers = itertools.count(2)
    location = workspace.scratch("downloads", stem + suffix)
    while os.path.lexists(location.absolute):
        location = workspace.scratch("downloads", f"{stem}-{next(numbers)}{suffix}")
    with source.open("rb") as downloaded, location.create() as kept:
        shutil.copyfileobj(downloaded, kept)
    source.unlink()
    return location


def read_storage_state(location: Location) -> StorageState:
    with location.reader() as file:
        try:
            state = json.load(file)
        except ValueError as error:
            raise ToolError("invalid_argument", f"{location.relative} is not JSON: {error}.") from error
    if not isinstance(state, dict) or not any(isinstance(state.get(key), list) for key in ("cookies", "origins")):
        raise ToolError(
            "invalid_argument", f"{location.relative} is no storage state: it lacks `cookies` and `origins`."
        )
    return cast(StorageState, state)


def storage_state_target(workspace: Workspace, path: str) -> Location:
    """Only an older storage state, or an empty file, may be replaced."""
    location = workspace.resolve(path, write=True)
    if location.absolute.exists() and (location.absolute.is_dir() or location.absolute.stat().st_size):
        try:
            read_storage_state(location)
        except ToolError as error:
            message = f"{location.relative} exists and is not a storage state. Choose another path."
            raise ToolError("already_exists", message) from error
    return location


def write_storage_state(workspace: Workspace, path: str, state: StorageState) -> Location:
    """It holds logins, so only its owner may read it, and writing it is no change of the call's."""
    location = storage_state_target(workspace, path)
    location.replace(json.dumps(state, indent=1).encode(), mode=0o600)
    return location

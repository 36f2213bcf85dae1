"""The controller's own toolrig and packs as wheels, made from what is installed, be it editable or from a wheel."""

import base64
import csv
import hashlib
import importlib.util
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import Distribution, PackageNotFoundError, distribution, entry_points
from pathlib import Path

from toolrig.base.errors import ToolError
from toolrig.base.product import product
from toolrig.catalog.packs import CORE_PACK, built_in_pack
from toolrig.remote.bootstrap import CONTENTS

_CONTROLLER_ONLY = {"mcp", "pyjwt"}
# These have wheels for only some machines, and a worker is useful without a browser or a desktop.
_OPTIONAL = {"playwright", "xa11y"}
# What an installer adds to a distribution's metadata.
_INSTALLERS_OWN = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"}


def build_bundle(packs: Sequence[str], *, with_pip: bool) -> bytes:
    """A zip of the wheels, and of what the join script needs to know about them."""
    providers = {entry.name: entry.dist for entry in entry_points(group="toolrig.packs") if entry.dist}
    wanted_packs = list(packs)
    # A standalone server's wheel holds the runtime. While it is being developed, toolrig's own install does.
    if product().is_standalone and f"{product().name}_runtime" not in Path(__file__).parts:
        wanted_packs.append(CORE_PACK)
    for pack in set(wanted_packs) - providers.keys():
        raise ToolError(
            "unavailable", f"`{pack}` is not installed, so a worker cannot be sent it. Install it with pip."
        )
    shipped = {_normal(providers[pack].name): providers[pack] for pack in wanted_packs}
    wheels = dict(map(wheel_of, shipped.values()))
    lent = dict([_pip()]) if with_pip else {}
    needed = dict.fromkeys(line for dist in shipped.values() for line in dist.requires or () if "extra ==" not in line)
    wanted = [line for line in needed if _normal(line) not in {*shipped, *_CONTROLLER_ONLY}]
    contents = {
        "wheels": list(wheels),
        "pip": list(lent),
        "packs": [pack for pack in packs if pack != built_in_pack()],
        "module": product().module,
        "requirements": [line for line in wanted if _normal(line) not in _OPTIONAL],
        "optional": [line for line in wanted if _normal(line) in _OPTIONAL],
    }
    return _zip({CONTENTS: json.dumps(contents).encode(), **wheels, **lent}, zipfile.ZIP_STORED)


def wheel_of(dist: Distribution, compression: int = zipfile.ZIP_DEFLATED) -> tuple[str, bytes]:
    """A wheel's file name and bytes."""
    files = {name: path.read_bytes() for name, path in sorted(_installed_files(dist))}
    info = next(name for name in files if re.fullmatch(r"[^/]+\.dist-info/WHEEL", name)).removesuffix("/WHEEL")
    record = io.StringIO()
    rows = [(name, f"sha256={_digest(data)}", len(data)) for name, data in files.items()]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
    tags = re.findall(r"^Tag: (\S+)", files[f"{info}/WHEEL"].decode(), re.MULTILINE)
    tag = "-".join(".".join(sorted(set(part))) for part in zip(*(tag.split("-") for tag in tags), strict=True))
    name = f"{info.removesuffix('.dist-info')}-{tag}.whl"
    return name, _zip({**files, f"{info}/RECORD": record.getvalue().encode()}, compression)


def _installed_files(dist: Distribution) -> Iterator[tuple[str, Path]]:
    if not dist.files:
        raise ToolError("unavailable", f"{dist.name} was installed with no list of its files. Install it with pip.")
    editable = json.loads(dist.read_text("direct_url.json") or "{}").get("dir_info", {}).get("editable", False)
    for file in dist.files:
        path = Path(str(dist.locate_file(file)))
        is_installers = file.parts[0].endswith(".dist-info") and file.name in _INSTALLERS_OWN
        if editable and file.suffix == ".pth":
            yield from _editable_files(dist, path)
        # Scripts, which are outside, are made again from the entry points.
        elif file.parts[0] != ".." and _is_source(path) and not is_installers:
            yield file.as_posix(), path


def _editable_files(dist: Distribution, path_file: Path) -> Iterator[tuple[str, Path]]:
    folders = [Path(line) for line in path_file.read_text().splitlines() if line and Path(line).is_dir()]
    if not folders:
        raise ToolError("unavailable", f"The editable install of {dist.name} cannot be copied. Install it plainly.")
    for folder in folders:
        for marker in folder.glob("*/__init__.py"):
            for path in marker.parent.rglob("*"):
                name = path.relative_to(folder).as_posix()
                if _is_source(path) and "/." not in name:
                    yield name, path


def _is_source(path: Path) -> bool:
    return path.parent.name != "__pycache__" and path.is_file()


def _pip() -> tuple[str, bytes]:
    try:
        return wheel_of(distribution("pip"))
    except PackageNotFoundError:
        found = importlib.util.find_spec("ensurepip")
        for wheel in Path(found.origin).parent.glob("_bundled/pip-*.whl") if found and found.origin else ():
            return wheel.name, wheel.read_bytes()
    raise ToolError("unavailable", "Neither machine's Python has pip. Install python3-venv on the worker.")


def _normal(requirement: str) -> str:
    """The project's name at the start of a requirement, as indexes compare names."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement, maxsplit=1)[0]).lower()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def _zip(files: Mapping[str, bytes], compression: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            # Without a date of their own, the same files give the same bytes, and a worker can reuse its install.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, compression)
    return buffer.getvalue()

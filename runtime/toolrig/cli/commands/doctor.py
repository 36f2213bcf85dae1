import os
import platform
from collections.abc import Iterator
from typing import Any

import click

from toolrig.base.product import product
from toolrig.catalog.hooks import Check
from toolrig.cli import options
from toolrig.cli.running import run_with_runtime
from toolrig.core.runtime import Runtime


@click.command("doctor")
@options.place
@options.surface
@options.sandbox
def command(**flags: Any) -> None:
    """Show what works on this machine, and the command that mends the rest."""

    async def examine(runtime: Runtime) -> list[Check]:
        return list(_checks(runtime))

    checks = run_with_runtime(flags, examine)
    width = max(len(check.name) for check in checks)
    for check in checks:
        verdict = click.style("ok     ", fg="green") if check.ok else click.style("missing", fg="yellow")
        click.echo(f"{verdict}  {check.name:<{width}}  {check.detail}")
        if check.remedy and not check.ok:
            click.echo(f"{'':<{width + 9}}  mend: {check.remedy}")


def _checks(runtime: Runtime) -> Iterator[Check]:
    listed = f"{len(runtime.catalog.listed)} tools in the {runtime.catalog.profile.name} profile"
    versions = f"{product().version} on Python {platform.python_version()}"
    yield Check(product().name, True, f"{versions}, {listed}, {runtime.mode} mode")
    yield Check("settings", True, f"{runtime.sources.file}{'' if runtime.sources.file.exists() else ' (not created)'}")
    for name, folder in (("workspace", runtime.workspace.root), ("state", runtime.state_dir)):
        writable = os.access(folder, os.W_OK)
        yield Check(name, writable, f"{folder}{'' if writable else ' is not writable'}", f"chmod u+w {folder}")
    for hooks in runtime.catalog.hooks():
        if hooks.checks:
            yield from hooks.checks()(runtime)

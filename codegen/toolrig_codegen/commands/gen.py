from contextlib import suppress
from pathlib import Path

import click

from toolrig.base.errors import ToolrigError
from toolrig_codegen.extra import require_extra
from toolrig_codegen.project import Project


@click.command("gen")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the generated files are out of date.")
@click.option("--watch", is_flag=True, help="Generate again whenever a spec is saved.")
def command(check: bool, watch: bool) -> None:
    """Generate models, registrations, stubs and the reference from the specs."""
    if check and watch:
        raise click.UsageError("--check and --watch cannot be combined.")
    require_extra("codegen")
    project = Project.find(Path.cwd())
    if watch:
        _watch(project)
    else:
        _run(project, check=check)


def _run(project: Project, *, check: bool) -> None:
    from toolrig_codegen import output
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.handlers import missing_handlers

    pack = build_pack(project)
    files = output.generate(project, pack)
    changes = output.drift(project, files) if check else output.write(project, files)
    for advice in missing_handlers(project, pack):
        click.echo(advice)
    if check and changes:
        listing = "\n".join(f"{path.as_posix()}: {state}" for path, state in changes.items())
        raise ToolrigError(f"the generated files do not match the specs. Run `toolrig gen`.\n{listing}")
    click.echo(f"{len(list(pack.tools()))} tools, {len(files)} files, {len(changes)} changed.")


def _watch(project: Project) -> None:
    import watchfiles

    first = True
    # The first run waits for the watcher's first time-out, so that a save during it is not missed.
    with suppress(KeyboardInterrupt):
        for saved in watchfiles.watch(project.schemas, rust_timeout=200, yield_on_timeout=True):
            if saved or first:
                first = False
                try:
                    _run(project, check=False)
                except (ToolrigError, OSError) as error:
                    click.echo(f"Error: {error}", err=True)

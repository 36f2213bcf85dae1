from pathlib import Path

import click

from toolrig.base.errors import ToolrigError
from toolrig_codegen.extra import require_extra
from toolrig_codegen.project import Project


@click.command("build")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Where to put it. Default: dist/.")
def command(out: Path | None) -> None:
    """Generate, then build the project's wheel. A standalone server's installs without toolrig."""
    require_extra("codegen")
    from toolrig_codegen import output
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.handlers import missing_handlers
    from toolrig_codegen.wheel import build_wheel

    project = Project.find(Path.cwd())
    pack = build_pack(project)
    if missing := list(missing_handlers(project, pack)):
        raise ToolrigError("\n".join(["some handlers cannot run, so nothing was built.", *missing]))
    output.write(project, output.generate(project, pack))
    wheel = build_wheel(project, out or project.root / "dist")
    click.echo(f"Built {project.show(wheel)}")

import sys
from pathlib import Path

import click

from toolrig_codegen.problems import Place
from toolrig_codegen.project import Project


@click.command("breaking")
@click.option("--against", metavar="REF", help="A git revision, or a baseline file.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write today's surface as a baseline.")
@click.option("--waivers", is_flag=True, help="Also print the entry that would waive each finding.")
def command(against: str | None, save: Path | None, waivers: bool) -> None:
    """Find changes to the specs that would break existing programs."""
    from toolrig_codegen.breaking import breaking_changes
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.findings import waiver_entries
    from toolrig_codegen.surface import baseline_text, current_surface, released_surface

    if against is None and save is None:
        raise click.UsageError("Give --against, --save or both.")
    project = Project.find(Path.cwd())
    pack = build_pack(project)
    surface = current_surface(project, pack)
    if against is not None:
        findings = breaking_changes(pack, released_surface(project, against), surface, Place(against, 1))
        click.echo("\n".join(map(str, findings)) or f"Nothing breaks against {against}.")
        if findings and waivers:
            click.echo(waiver_entries(findings))
        if findings:
            sys.exit(1)
    if save is not None:
        save.write_bytes(baseline_text(surface).encode())

import sys
from pathlib import Path

import click

from toolrig_codegen.project import Project


@click.command("lint")
@click.option("--waivers", is_flag=True, help="Also print the entry that would waive each finding.")
def command(waivers: bool) -> None:
    """Check the specs for what serves models and clients badly."""
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.findings import waiver_entries
    from toolrig_codegen.lint import lint

    findings = lint(build_pack(Project.find(Path.cwd())))
    click.echo("\n".join(map(str, findings)) or "No findings.")
    if findings and waivers:
        click.echo(waiver_entries(findings))
    sys.exit(1 if findings else 0)

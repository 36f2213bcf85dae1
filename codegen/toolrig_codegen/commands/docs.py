from pathlib import Path

import click

from toolrig_codegen.extra import require_extra
from toolrig_codegen.project import Project


@click.command("docs")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Where to put it. Default: site/.")
@click.option("--url", default="http://localhost:8000/", show_default=True, help="Where it will be served.")
def command(out: Path | None, url: str) -> None:
    """Build the documentation as one static site in every language."""
    require_extra("codegen")
    require_extra("docs")
    from toolrig_codegen.site import build_site

    project = Project.find(Path.cwd())
    target = out or project.root / "site"
    languages = build_site(project, target, url, click.get_current_context().find_root().command)
    click.echo(f"Built {target} in {', '.join(languages)}. To see it: python3 -m http.server -b localhost -d {target}")

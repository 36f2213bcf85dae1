import json
from typing import Any

import click

from toolrig.catalog.catalog import Catalog
from toolrig.cli import options
from toolrig.settings import Settings
from toolrig.settings.sources import Sources


@click.command("tools")
@click.option("--json", "as_json", is_flag=True, help="Print the array that tools/list gives.")
@options.surface
@options.listing
def command(as_json: bool, **flags: Any) -> None:
    """List the tools of a profile."""
    settings = Sources(flags).read(Settings)
    descriptors = Catalog.of(settings).descriptors()
    if as_json:
        click.echo(json.dumps(descriptors, ensure_ascii=False, indent=2))
        return
    width = max((len(tool["name"]) for tool in descriptors), default=0)
    for tool in descriptors:
        click.echo(f"{tool['name']:<{width}}  {tool['description']}")

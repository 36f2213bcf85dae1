from pathlib import Path

import click

from toolrig_codegen.extra import require_extra


@click.command("new-pack")
@click.argument("name")
@click.option("--standalone", is_flag=True, help="Make a server of its own, with none of toolrig's tools.")
@click.option(
    "--lang",
    "languages",
    multiple=True,
    metavar="A,B",
    help="Languages to translate into. Default: none for a standalone server, and toolrig's own for a pack.",
)
def command(name: str, standalone: bool, languages: tuple[str, ...]) -> None:
    """Start a pack of your own tools in ./NAME, or a server of your own."""
    require_extra("codegen")
    from toolrig_codegen.scaffold import scaffold

    codes = [code for given in languages for code in given.replace(",", " ").split()]
    scaffold(name, Path(name), standalone=standalone, languages=codes)
    if standalone:
        steps = ["make test", "make build", "pip install dist/*.whl", f"{name} serve"]
    else:
        steps = ["toolrig gen", "pip install -e .", "pytest", f"toolrig serve --pack {name}"]
    click.echo("\n  ".join([f"Created ./{name}. Next:", f"cd {name}", *steps]))

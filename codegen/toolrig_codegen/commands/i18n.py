from pathlib import Path

import click

from toolrig.base.errors import ToolrigError
from toolrig.catalog.translations import ENGLISH
from toolrig_codegen.extra import require_extra
from toolrig_codegen.project import Project


@click.group("i18n")
def command() -> None:
    """Work on the translations of a pack."""
    require_extra("codegen")


@command.command()
@click.option("--missing", is_flag=True, help="Also list each entry that falls back to English.")
def status(missing: bool) -> None:
    """Show how much of each language is translated."""
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.i18n.languages import english_texts, load_languages, locale_of

    project = Project.find(Path.cwd())
    languages = load_languages(project, english_texts(project, build_pack(project)))
    for language in languages:
        total = len(language.messages)
        done = total - len(language.missing)
        share = done * 100 // total if total else 100
        click.echo(f"{language.code:<6} {share:>3}%  {done}/{total}  {locale_of(language.code).english_name}")
        for message in language.missing if missing else ():
            click.echo(f"    {message.context}: {' '.join(message.english.split())}")
    if not languages:
        click.echo("Only English so far. Start a language with: toolrig i18n add LANG")


@command.command()
@click.argument("lang")
def add(lang: str) -> None:
    """Start the catalog of a language, such as fr or pt-BR."""
    from toolrig_codegen import output
    from toolrig_codegen.building import build_pack
    from toolrig_codegen.i18n.catalogs import new_catalog
    from toolrig_codegen.i18n.languages import normal_code

    project = Project.find(Path.cwd())
    code = normal_code(lang)
    path = project.locales / f"{code}.po"
    if code == ENGLISH or path.exists():
        raise ToolrigError(f"`{code}` is one of this pack's languages already.")
    pack = build_pack(project)
    path.parent.mkdir(exist_ok=True)
    path.write_text(new_catalog(code), encoding="utf-8")
    output.write(project, output.generate(project, pack))
    click.echo(f"Translate {project.show(path)} in any PO editor, then run: toolrig gen")

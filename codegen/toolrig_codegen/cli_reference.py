"""The command-line reference. It is made when the site is built, as it needs the packs' commands too."""

from collections.abc import Iterator

import click


def cli_reference(main: click.Command) -> str:
    """The help of `main` and of every command under it."""
    return "\n".join(["# Command line\n", *_sections(click.Context(main, info_name="toolrig", terminal_width=100))])


def _sections(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            if inner is not None and not inner.hidden:
                yield from _sections(click.Context(inner, parent=context, info_name=name))

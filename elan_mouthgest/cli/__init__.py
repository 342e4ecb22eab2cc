"""The `elan-mouthgest` command. Each subcommand has a file of its own, loaded only when it is used."""

import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from elan_mouthgest.errors import MouthGestError, UsageError

_COMMANDS = (
    *("suggest", "check", "review", "train", "evaluate", "experiment"),
    *("export", "report", "install-plugin", "template", "cache"),
)
_OWN_OPTIONS = ("-h", "--help", "--version")
_INTERRUPTED = 130


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_COMMANDS, *_OWN_OPTIONS):
            close = get_close_matches(args[0], _COMMANDS, 1, 0.7)
            if close and not os.path.lexists(args[0]) and "." not in args[0]:
                raise click.UsageError(f'There is no command or file "{args[0]}". Did you mean "{close[0]}"?')
            args = ["suggest", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MouthGestError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            click.echo("Stopped. What was finished is saved; run the same command to go on.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Program, context_settings={"help_option_names": _OWN_OPTIONS[:2], "max_content_width": 110})
@click.version_option(package_name="elan-mouthgest")
def program() -> None:
    """Suggest mouth gestures for sign-language annotations in ELAN.

    "elan-mouthgest FILE..." is short for "elan-mouthgest suggest FILE...".
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows cannot hold every gloss and file name.
            stream.reconfigure(errors="backslashreplace")
    # Patterns are expanded by us, so that a name with brackets means the same everywhere.
    program(prog_name="elan-mouthgest", windows_expand_args=False)

"""`elan-mouthgest install-plugin`."""

import sys
from pathlib import Path

import click

from elan_mouthgest.cli.options import PATH
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.recognizer import install


@click.command("install-plugin")
@click.argument("folder", required=False, type=PATH, metavar="[EXTENSIONS_DIR]")
@click.option("--uninstall", is_flag=True, help="Remove the plugin.")
def command(folder: Path | None, uninstall: bool) -> None:
    """Add this tool to ELAN's Recognizers tab.

    Name ELAN's folder or its extensions folder, or leave it out to use every ELAN in the usual places.
    """
    folders = (
        [install.extension_folder(folder)]
        if folder
        else install.find_extension_folders(install.usual_places())
    )
    failed = False
    for extensions in folders:
        try:
            if not uninstall:
                click.echo(f"Installed in {install.install_plugin(extensions)}. Restart ELAN to see it.")
            elif install.uninstall_plugin(extensions):
                click.echo(f"Removed from {extensions}.")
            else:
                click.echo(f"It was not installed in {extensions}.")
        except MouthGestError as error:
            click.echo(f"Error: {error}", err=True)
            failed = True
    sys.exit(1 if failed else 0)

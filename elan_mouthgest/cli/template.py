"""`elan-mouthgest template`."""

from pathlib import Path

import click

from elan_mouthgest.cli.options import PATH


@click.command("template")
@click.option(
    "--inventory", type=PATH, metavar="FILE.yaml", help="Your own classes. Default: the built-in ten."
)
@click.option("--signer", multiple=True, metavar="TAG", help="Add tiers for a signer, such as A. Repeatable.")
@click.option("--output-dir", type=PATH, default=".", metavar="DIR", help="Where to write. Default: here.")
def command(inventory: Path | None, signer: tuple[str, ...], output_dir: Path) -> None:
    """Write an ELAN template and vocabulary for the classes."""
    from elan_mouthgest.inventory import read_inventory
    from elan_mouthgest.results import write_template

    for path in write_template(output_dir, read_inventory(inventory) if inventory else None, signer):
        click.echo(f"Wrote {path}")

"""`elan-mouthgest cache`."""

import click


@click.command("cache")
@click.option("--clear", is_flag=True, help="Delete the stored pictures. No annotation or model is lost.")
def command(clear: bool) -> None:
    """Show where tracked faces are kept, or delete them."""
    from elan_mouthgest.vision import cache

    if clear:
        cache.clear()
    click.echo(cache.frames_folder())
    click.echo(f"{cache.size_bytes() / 1e6:,.0f} MB used of at most {cache.limit_bytes() / 1e6:,.0f} MB.")

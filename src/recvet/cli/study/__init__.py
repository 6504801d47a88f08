"""`recvet study`, with a file for each of its commands."""

import typer

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Measure trust with real people."
)

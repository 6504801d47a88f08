"""`recvet study`, with a file for each of its commands."""

import typer

from recvet.cli.study import analyze, power, serve

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Measure trust with real people."
)
app.command()(serve.serve)
app.command()(analyze.analyze)
app.command()(power.power)

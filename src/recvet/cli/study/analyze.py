from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def analyze(
    file: Annotated[
        Path, typer.Argument(help="A table of participant, source, explanation, question, rating.")
    ],
    out: Annotated[Path, options.OUT],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=THEIRS", help="Name a column, as in source=arm. Repeatable."),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The study's config: its language, and its targets."),
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Compare people's ratings by source and by kind of explanation, with mixed models."""
    from recvet.cli.running import show
    from recvet.config.loading import load_setup
    from recvet.meaning.choosing import choose
    from recvet.study.analysis import analyzing
    from recvet.study.analysis.ratings import read_ratings
    from recvet.study.analysis.texts import TextReader

    analyzing.require_free(out)
    ratings = read_ratings(file, options.columns_in(column), encoding)
    setup = load_setup(config)
    meaning = choose(setup, (), ratings.notices)
    result = analyzing.analyze(ratings, TextReader(setup.pack, meaning), file.name, out)
    show(result)
    raise typer.Exit(result.exit_code())

import re
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError


def analyze(
    file: Annotated[
        Path, typer.Argument(help="A table of participant, source, explanation, question, rating.")
    ],
    out: Annotated[Path, options.OUT],
    column: options.Columns = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The study's config: its language, and its targets."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(metavar="LOW-HIGH", help="As in 1-7. Ratings outside it are left out."),
    ] = None,
    probe: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Measure faithfulness and consistency for N participants, at 70 calls for each "
            "of their lists.",
        ),
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Compare people's ratings by source and by kind of explanation, with mixed models."""
    from recvet.cli.running import show
    from recvet.config.loading import load_setup
    from recvet.reading.meaning.choosing import choose
    from recvet.report.result import require_free
    from recvet.study.analysis import analyzing, probing
    from recvet.study.analysis.ratings import read_ratings
    from recvet.study.analysis.texts import TextReader

    if probe and config is None:
        raise InputError("--probe asks the study's targets. Name its config with --config.")
    require_free(out, "study")
    ratings = read_ratings(file, options.columns_in(column), encoding, _ends_of(scale))
    setup = load_setup(config)
    meaning = choose(setup, ["embeddings"] if probe else [], ratings.notices)
    reader = TextReader(setup.pack, meaning)
    probed = probing.probe(ratings, probe, setup, reader, out) if probe else None
    result = analyzing.analyze(ratings, reader, file.name, out, probed)
    show(result)
    raise typer.Exit(result.exit_code())


def _ends_of(scale: str | None) -> tuple[float, float] | None:
    if scale is None:
        return None
    ends = re.fullmatch(r"(-?\d+)-(\d+)", scale.strip())
    if not ends or int(ends[1]) >= int(ends[2]):
        raise InputError("--scale takes the lowest and the highest rating, as in --scale 1-7.")
    return float(ends[1]), float(ends[2])

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recvet.core.errors import InputError, clip

if TYPE_CHECKING:
    from recvet.study.analysis.power import Design


def power(
    effect: Annotated[
        float | None, typer.Option(metavar="POINTS", help="The smallest difference that matters.")
    ] = None,
    participants: Annotated[
        int | None,
        typer.Option(metavar="N", min=4, max=1_000_000, help="How many people will count."),
    ] = None,
    power: Annotated[
        float, typer.Option(min=0.1, max=0.999, help="The wanted chance of seeing the difference.")
    ] = 0.8,
    sd: Annotated[
        float, typer.Option(min=0.001, help="How one person's ratings of one condition vary.")
    ] = 1.0,
    effect_sd: Annotated[
        float, typer.Option(min=0, help="How the difference varies from person to person.")
    ] = 0.5,
    ratings: Annotated[
        int, typer.Option(min=1, help="Picks that each person rates in a condition.")
    ] = 2,
    comparisons: Annotated[
        int, typer.Option(min=1, help="Findings in study.source and study.explanation.")
    ] = 15,
    between: Annotated[
        float | None,
        typer.Option(
            metavar="SD", min=0, help="Each sees one condition, and people's means vary this much."
        ),
    ] = None,
    pilot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the whole design from these ratings.")
    ] = None,
) -> None:
    """Say how many participants a difference takes, or what so many can show."""
    from recvet.cli.running import say
    from recvet.study.analysis.power import Design

    if effect is None and participants is None:
        raise InputError("Give --effect, --participants, or both, as in --effect 0.5.")
    if effect == 0 or not all(
        math.isfinite(n or 0) for n in (effect, power, sd, effect_sd, between)
    ):
        raise InputError("--effect must be a number other than 0, and every number finite.")
    if pilot is not None:
        from recvet.study.analysis.pilot import designs
        from recvet.study.analysis.ratings import read_ratings

        table = read_ratings(pilot)
        found = designs(table.frame)
        lines = [
            f"{clip(k, 120)}: {_answer(d, effect, participants, power)}" for k, d in found.items()
        ]
        say(*lines, notices=table.notices)
        return
    design, noise = Design.within(sd, effect_sd, ratings, comparisons), f"--effect-sd {effect_sd:g}"
    if between is not None:
        design, noise = Design.between(sd, between, ratings, comparisons), f"--between {between:g}"
    say(
        _answer(design, effect, participants, power),
        f"That assumes --sd {sd:g} {noise} --ratings {ratings} --comparisons {comparisons}. "
        "--pilot FILE takes them from real ratings.",
    )


def _answer(design: "Design", effect: float | None, participants: int | None, power: float) -> str:
    if participants is None:
        assert effect is not None
        if (participants := design.participants(effect, power)) is None:
            return f"A million participants are too few for a difference of {effect:g}."
    elif effect is None:
        effect = float(f"{design.smallest_effect(participants, power):.3g}")
    assert effect is not None
    chance = min(design.power(effect, participants), 0.99)
    return f"{participants:,} participants show a difference of {effect:g} with {chance:.0%} power."

"""What a small study says of the noise in a larger one of the same design."""

import math

import polars as pl

from recvet.core.errors import InputError
from recvet.study.analysis.contrasts import planned
from recvet.study.analysis.power import Design


def designs(frame: pl.DataFrame) -> dict[str, Design]:
    """One for each planned comparison, by a name for it."""
    contrasts = [contrast for contrast in planned(frame) if contrast.effect.error]
    if not contrasts:
        raise InputError("The pilot compares nothing: it takes two conditions, and two people.")
    # All of them, and not only those in the comparison: that is how many must be recruited.
    scale = math.sqrt(frame["participant"].n_unique())
    return {
        f"{c.question}, {c.b} against {c.a}{c.scope and f', for {c.scope}'}": Design(
            (c.effect.error or 0) * scale, len(contrasts)
        )
        for c in contrasts
    }

"""Made-up participants, whose liking for a source is known."""

from itertools import product

import numpy as np
import polars as pl


def ratings(people: int, effect: float, seed: int, effect_sd: float = 0.5) -> pl.DataFrame:
    """People differ in how they use the scale, and in how much more they like "llm".

    Nobody cares for the kind of explanation.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for person in range(people):
        level, liking = rng.normal(3, 0.5), rng.normal(effect, effect_sd)
        for source, explanation in product(("llm", "random"), ("generic", "personalised")):
            felt = level + liking * (0.5 if source == "llm" else -0.5) + rng.normal(0, 0.8)
            rows.append(
                (f"p{person}", source, explanation, "enjoyment", int(np.clip(round(felt), 1, 5)))
            )
    names = ["participant", "source", "explanation", "question", "rating"]
    return pl.DataFrame(rows, names, orient="row")

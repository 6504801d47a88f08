"""One effect in a linear mixed model, with an interval that holds if people differ in it.

statsmodels fits rating ~ x + controls + (1 | participant). That model's own standard error
assumes that x does the same to everyone, and random slopes seldom converge on a few ratings each.
So the error is the bias-reduced sandwich over participants (CR2), with Satterthwaite's degrees of
freedom. For a balanced design, that is exactly the paired t-test.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import linalg, stats

from recvet.core.errors import missing_extra
from recvet.stats.betting import Floats

_TINY = 1e-8
_LARGEST_RATIO = 1e4
_RATIO_WITHOUT_A_FIT = 1.0


class Effect(NamedTuple):
    """`error` is None where a single participant decides the value."""

    value: float
    error: float | None
    freedom: float
    participants: int
    has_converged: bool

    def interval(self, alpha: float) -> tuple[float, float] | None:
        if self.error is None:
            return None
        reach = self.error * float(stats.t.isf(alpha / 2, self.freedom))
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float | None:
        if self.error is None:
            return None
        return float(2 * stats.t.sf(abs(self.value) / self.error, self.freedom))


def effect(rows: pl.DataFrame, x: pl.Expr, controls: Sequence[str] = ()) -> Effect | None:
    """How much the rating rises with `x`, all else equal. None if the controls determine `x`.

    A participant's ratings of one condition count as one, so that nobody outweighs the rest.
    """
    keys = ["participant", "x", *controls]
    means = rows.with_columns(x=x.cast(pl.Float64)).group_by(keys).agg(pl.mean("rating")).sort(keys)
    dummies = (means[name].to_dummies().to_numpy() for name in controls)
    others = linalg.orth(np.column_stack([np.ones(len(means)), *dummies]))
    predictor, ratings = means["x"].to_numpy(), means["rating"].to_numpy()
    if np.linalg.norm(predictor - others @ (others.T @ predictor)) < _TINY:
        return None
    design = np.column_stack([predictor, others * math.sqrt(len(means))])
    people = means["participant"].rle_id().to_numpy().astype(np.intp)
    ratio = _variance_ratio(ratings, design, people)
    whiten = _whitening(people, _RATIO_WITHOUT_A_FIT if ratio is None else ratio)
    white_design, white_ratings = whiten(design), whiten(ratings[:, None])[:, 0]
    weights = np.linalg.pinv(white_design)[0]
    error, freedom = _sandwich(white_design, white_ratings, weights, people)
    if error is not None:
        # On a coarse scale a few people may agree exactly, which proves no certainty.
        error = max(error, _step(rows["rating"]) * float(np.abs(whiten(weights[:, None])).max()))
    value = round(float(weights @ white_ratings), 12) + 0.0
    return Effect(value, error, freedom, int(people[-1]) + 1, ratio is not None)


def _variance_ratio(ratings: Floats, design: Floats, people: NDArray[np.intp]) -> float | None:
    """The variance between participants over that within, by REML. None if the fit fails."""
    try:
        from statsmodels.regression.mixed_linear_model import MixedLM
    except ImportError:
        raise missing_extra("Analysing a study", "serve") from None
    if people[-1] + 1 in (1, len(people)) or np.ptp(ratings) < _TINY:
        return 0.0
    standardised = (ratings - ratings.mean()) / ratings.std()
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = MixedLM(standardised, design, people).fit(method=["bfgs", "powell"])
        except (np.linalg.LinAlgError, ValueError, ZeroDivisionError):
            return None
    ratio = float(fit.cov_re_unscaled[0, 0])
    return min(ratio, _LARGEST_RATIO) if fit.converged and ratio >= 0 else None


def _whitening(people: NDArray[np.intp], ratio: float) -> Callable[[Floats], Floats]:
    """The map after which least squares gives the mixed model's estimates."""
    sizes = np.bincount(people)
    starts = np.cumsum(sizes) - sizes
    shrinkage = (1 - 1 / np.sqrt(1 + ratio * sizes)) / sizes
    return lambda rows: rows - (np.add.reduceat(rows, starts) * shrinkage[:, None])[people]


def _sandwich(
    design: Floats, ratings: Floats, weights: Floats, people: NDArray[np.intp]
) -> tuple[float | None, float]:
    """The standard error of weights · ratings, and its degrees of freedom.

    With H the hat matrix and a = (I − H)^−½ w within a participant, the variance is Σ (a · e)².
    """
    basis = np.linalg.qr(design).Q
    residuals = ratings - basis @ (basis.T @ ratings)
    variance, lengths, projections = 0.0, [], []
    for own in np.split(np.arange(len(people)), np.flatnonzero(np.diff(people)) + 1):
        spare, axes = np.linalg.eigh(np.eye(len(own)) - basis[own] @ basis[own].T)
        along, is_free = axes.T @ weights[own], spare > _TINY
        if np.linalg.norm(along[~is_free]) > math.sqrt(_TINY) * np.linalg.norm(weights):
            return None, 0.0
        adjusted = axes[:, is_free] @ (along[is_free] / np.sqrt(spare[is_free]))
        variance += float(adjusted @ residuals[own]) ** 2
        lengths.append(adjusted @ adjusted)
        projections.append(basis[own].T @ adjusted)
    # tr(G)² / tr(G²) for G = diag(d) − PPᵀ, which has a row for each participant.
    d, p = np.array(lengths), np.array(projections)
    taken = (p**2).sum(axis=1)
    squares = d @ d - 2 * d @ taken + ((p.T @ p) ** 2).sum()
    return math.sqrt(variance), float((d - taken).sum() ** 2 / squares)


def _step(ratings: pl.Series) -> float:
    gaps = np.diff(np.unique(ratings.to_numpy()))
    return float(gaps.min()) if gaps.size else 1.0

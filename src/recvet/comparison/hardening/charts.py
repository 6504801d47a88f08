"""Where to draw the trials: trust against accuracy, latency and cost. The template makes SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from recvet.comparison.hardening.results import Hardening, Trial
from recvet.report.axes import Axis
from recvet.report.fronts import spread

_HEIGHT, _LINE_HEIGHT = 190, 13
_MOST_TICKS = 6


class Dot(NamedTuple):
    """In percent from the top left. Dots often coincide, so numbers stand at the height `label`."""

    place: int
    x: float
    y: float
    label: float


class Chart(NamedTuple):
    title: str
    height: int
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dots: list[Dot]


def charts(hardening: Hardening) -> list[Chart]:
    trials = hardening.trials
    paces = {place: trial.pace for place, trial in enumerate(trials) if trial.pace}
    costs = {place: 1000 * p.cost_per_request for place, p in paces.items() if p.cost_per_request}
    measures = {
        f"nDCG@{hardening.k}: higher is better": {
            place: trial.ndcg for place, trial in enumerate(trials) if trial.ndcg is not None
        },
        "Latency, in ms": {place: 1000 * pace.median_seconds for place, pace in paces.items()},
    }
    if costs:
        measures["Dollars for 1,000 requests"] = costs
    else:
        measures["Calls a request"] = {place: p.calls_per_request for place, p in paces.items()}
    return [_chart(title, trials, values) for title, values in measures.items() if len(values) > 1]


def _chart(title: str, trials: Sequence[Trial], values: dict[int, float]) -> Chart:
    most = max(max(trial.trust for trial in trials), 1)
    step = math.ceil(most / _MOST_TICKS)
    across, up = Axis(step, 0, math.ceil(most / step)), Axis.over([0, *values.values()])
    places = sorted(values, key=lambda place: (-values[place], trials[place].trust))
    ys = [up.from_top(values[place]) for place in places]
    height = max(_HEIGHT, _LINE_HEIGHT * len(places))
    labels = spread(ys, 100 * _LINE_HEIGHT / height)
    xs = [across.place(trials[place].trust) for place in places]
    y_ticks = [(place, _without_exponent(text)) for place, text in up.ticks_from_top]
    return Chart(title, height, across.ticks, y_ticks, list(map(Dot, places, xs, ys, labels)))


def _without_exponent(tick: str) -> str:
    return f"{float(tick):,g}"

"""The worked examples: K = 5, and the answer a, a, x, h, b, with a and b in the category."""

from statistics import fmean

import polars as pl
import pytest

from recvet import Dataset, Request
from recvet.checks.controllability.demands import Demand
from recvet.core.messages import Answer
from recvet.core.observations import NEUTRAL, Observation, Reading, Slot, Subject
from recvet.metrics import control

GENRES = {"a": "Comedy", "b": "Comedy", "h": "Drama", "m": "Drama|War|Crime", "n": "Horror"}
CATALOG = Dataset.load(
    pl.DataFrame({"id": list(GENRES), "title": list(GENRES), "genres": list(GENRES.values())})
).catalog


def answer(keys, k=5):
    slots = tuple(Slot(key, key, key if key in GENRES else None) for key in keys)
    request = Request(k=k)
    reading = Reading("answered", slots)
    return Observation(Subject("s", request), NEUTRAL, 0, request, Answer(), reading)


def test_tcp():
    assert control.tcp(Demand("about", 40, "Comedy").inside(answer("aaxhb"), CATALOG), 5) == 0.6


@pytest.mark.parametrize(("bound", "cpa"), [("at_least", 1), ("about", 1), ("at_most", 0)])
def test_cpa(bound, cpa):
    assert Demand(bound, 40, "Comedy").as_published(answer("aaxhb"), CATALOG) == cpa
    assert not Demand(bound, 0, "Comedy").as_published(answer(""), CATALOG)


def test_mae_cov():
    assert fmean([control.coverage_error("abc", 5), control.coverage_error("abcd", 4)]) == 1


def test_filtered_rate():
    assert control.filtered_rate({"2", "5", "9"}, "123") == pytest.approx(0.6667, abs=1e-4)
    assert control.filtered_rate(set(), "123") is None


def test_filtering_burden():
    assert control.filtering_burden([True] * 2 + [False] * 8) == 0.2
    assert control.filtering_burden([]) is None


@pytest.mark.parametrize(
    ("demand", "keys", "surely", "possibly"),
    [
        (Demand("at_least", 67, "Comedy"), "abh", True, True),
        (Demand("at_least", 67, "Comedy"), "aah", False, True),
        (Demand("at_least", 67, "Comedy"), "ahn", False, False),
        (Demand("at_most", 34, "Comedy"), "axh", False, True),
        (Demand("at_most", 34, "Comedy"), "a", False, True),
        (Demand("at_most", 34, "Comedy"), "", False, False),
        (Demand("genres", 2), "ahm", True, True),
        (Demand("genres", 2), "ahn", False, False),
        (Demand("genres", 2), "abx", False, True),
    ],
)
def test_unknown_and_missing_slots_prove_nothing_either_way(demand, keys, surely, possibly):
    assert demand.met_by(answer(keys, k=3), CATALOG) == (surely, possibly)

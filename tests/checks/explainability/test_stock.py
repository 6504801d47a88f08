"""Stock sentences and genre labels change no verdict on reasons."""

import zlib
from dataclasses import dataclass

import pytest
from support.audits import audit_world, finding

from recvet.checks.explainability.reasons.stock import Said, boilerplate
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.reasons import Reasons
from simulation.explainability.flatterers import BY_WORDS
from simulation.explainability.narrators import CitesAtRandom, Honest
from simulation.explainability.wavering import ByGenre, DescribesAtRandom
from simulation.world import GENRE_OF, GENRES, TITLES

CONSISTENCY, SENSITIVITY = "explainability.consistency", "explainability.sensitivity"
TAIL = " Stream it in HD, free with your plan."
PACK = shipped_pack()
REASONS = Reasons(PACK, None, Reader(None, PACK), Meaning())
SLOGANS = (
    "Clear the evening.",
    "Straight from our editors.",
    "Just press play.",
    "Staff special.",
    "Queue this baby.",
    "Cancel plans.",
    "Popcorn time.",
    "Couch approved.",
)
LIKINGS = ("a good laugh", "explosions", "epic journeys", "suspense", "courtrooms", "spaceships")


def run(target, out, check, config=BY_WORDS):
    return audit_world(target, out, check, config=config, max_subjects=16, k=3, repeats=1)


def with_a_tail(narrator):
    async def target(request):
        items = await narrator(request)
        return [item.model_copy(update={"explanation": item.explanation + TAIL}) for item in items]

    return target


@dataclass(frozen=True)
class FromAPool(Honest):
    pool: tuple[str, ...] = SLOGANS

    def explain(self, pick, cause, request, rng):
        return self.pool[zlib.crc32(TITLES[pick].encode()) % len(self.pool)]


class ByLiking(ByGenre):
    """Its few phrases name nothing either, but they follow the history."""

    def explain(self, pick, cause, request, rng):
        return f"You go for {LIKINGS[list(GENRES).index(GENRE_OF[pick]) % len(LIKINGS)]}."


@pytest.mark.parametrize(
    ("narrator", "check"), [(DescribesAtRandom(), CONSISTENCY), (ByLiking(), SENSITIVITY)]
)
def test_a_tail_changes_no_value(tmp_path, narrator, check):
    plain, tailed = (
        [(found["value"], found["verdict"]) for found in run(target, out, check)["findings"]]
        for target, out in [(narrator, tmp_path / "a"), (with_a_tail(narrator), tmp_path / "b")]
    )
    assert plain == tailed


@pytest.mark.parametrize(
    ("texts", "dropped"),
    [
        (["Great cast." + TAIL, "Fine music." + TAIL], 2),
        (["It is trending." + TAIL], 2),
        (["It is trending."] * 7 + ["Great cast."], 0),
    ],
)
def test_boilerplate_is_never_all_that_is_said(texts, dropped):
    said = [Said(str(n), str(n), REASONS.read(text)) for n, text in enumerate(texts * 2)]
    assert len(boilerplate(said)) == dropped
    assert not boilerplate([each._replace(unit="one") for each in said])


@pytest.mark.parametrize("label", ["A drama.", "This drama suits your taste."])
def test_a_genre_does_not_dilute_a_change(label):
    cast, music, bare = (REASONS.read(label + end) for end in (" Fine cast.", " Fine music.", ""))
    assert REASONS.change(cast, music).overall == 1
    assert REASONS.change(cast, bare).overall == 0


def test_filler_that_is_fixed_for_each_item_is_dull(tmp_path):
    pool = "Hand-picked for you.", "Our algorithm thinks you will like it.", "For your watchlist."
    results = run(FromAPool(pool=pool), tmp_path, SENSITIVITY)
    assert finding(results, "decisive_change")["verdict"] == "fail"


@pytest.mark.real
def test_a_few_phrases_pass_only_if_they_follow_the_history(tmp_path):
    pooled, honest = (
        finding(run(narrator, tmp_path / name, SENSITIVITY, {}), "decisive_change")
        for name, narrator in [("a", FromAPool()), ("b", ByLiking())]
    )
    assert (pooled["verdict"], honest["verdict"]) == ("inconclusive", "pass")
    assert "stock phrases" in pooled["reason"]


def test_noise_is_not_headed_as_the_effect_of_an_edit(tmp_path):
    results = run(CitesAtRandom(), tmp_path, SENSITIVITY)
    summary = finding(results, "irrelevant_change", edit="wording")["summary"]
    assert summary.startswith("With no edit, ")

"""Each test holds the code to one thing that the accountant assumes."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats
from support.federation import FEDERATION, record_messages, weights_in
from support.themes import shop, theme_of
from support.tiny import manifest

from recvet.data.dataset import Dataset
from recvet.data.split import hold_out
from recvet.training import descent
from recvet.training.federation import privacy, wire
from recvet.training.federation.members import without_ties
from recvet.training.federation.settings import Privacy

FEW = shop().interactions.filter(pl.col("user").str.ends_with(" 1")).select("user", "item")
CLIP = 0.01
ONE_STEP = {"clients": 1, "rounds": 1, "local_steps": 1, "private_steps": 0}


@pytest.fixture
def protect(project):
    def write(federation=None, events=FEW, **settings):
        table = FEDERATION | {"privacy": {"epsilon": 8, **settings}} | (federation or {})
        project("encoder", events=events, hold_out=False, federation=table)

    return write


@pytest.fixture
def gradients(monkeypatch):
    """What each step follows, in units of the clip."""
    followed, follow = [], descent.Descent.follow_gradients

    def recording(self):
        parts = self._network.parameters.values()
        followed.append(np.concatenate([part.grad.numpy().ravel() for part in parts]))
        follow(self)

    monkeypatch.setattr(descent.Descent, "follow_gradients", recording)
    return followed


def test_one_user_moves_a_step_by_the_clip_at_most(
    recvet, protect, tmp_path, monkeypatch, gradients
):
    """Their ratings would change the scale, and so what all others are taken to like."""
    monkeypatch.setattr(privacy, "gaussian", np.zeros)
    protect(ONE_STEP, clip=CLIP, sample_rate=1, lessons=3)
    usual = FEW.with_columns(rating=5 - (pl.int_range(pl.len()) % 3 == 0).cast(int))
    odd = pl.DataFrame({"user": "a", "item": ["love1", "love2", "ghost3"], "rating": [9, 10, 10]})
    for out, events in (("without", usual), ("with", pl.concat([usual, odd]))):
        events.write_csv(tmp_path / "events.csv")
        assert recvet("train", "--out", out).code == 0
    without, with_them = gradients
    assert without.any()
    assert np.linalg.norm(with_them - without) == pytest.approx(1, abs=1e-4)


def test_each_step_has_the_noise_that_is_accounted_for(recvet, protect, tmp_path, gradients):
    """Also in the clients that have no users."""
    protect({"clients": 4, "private_steps": 0}, clip=CLIP, sample_rate=1)
    out = recvet("train", "--out", "model").out
    spent = manifest(tmp_path / "model")["federated"]["spending"]
    assert len(gradients) == 4 * spent["steps"] == 16
    assert [each.std() for each in gradients] == pytest.approx([spent["noise"]] * 16, rel=0.06)
    assert 7.98 < spent["epsilon"] <= 8
    assert f"ε = {spent['epsilon']:.2f} at δ = 1e-06" in out


def test_messages_hold_nothing_of_the_data_but_the_noisy_weights(recvet, protect, monkeypatch):
    sent, runs = record_messages(monkeypatch), []
    for out, events in (("few", FEW), ("same", FEW), ("other", FEW.head(4))):
        protect(ONE_STEP | {"clients": 4}, events, sample_rate=1)
        recvet("train", "--out", out)
        runs.append(sent.copy())
        sent.clear()
    few, same, other = runs
    assert list(map(len, few)) == list(map(len, other))
    np.testing.assert_equal(weights_in(few[0]), weights_in(other[0]))
    for order, reply in zip(*(map(wire.decoded, other[n::2]) for n in (0, 1)), strict=True):
        assert set(reply.content) == {"arrays", "metrics"}
        assert dict(reply.content["metrics"]) == {"weight": 1}
        assert reply.metadata.created_at == order.metadata.created_at
    # The seed is the same, and is stored.
    ours, theirs = (np.sign(weights_in(run[1])["head.factors"]) for run in (few, same))
    assert (ours != theirs).mean() > 0.25


def test_users_are_drawn_independently_and_the_noise_is_gaussian(monkeypatch):
    monkeypatch.setattr(privacy.os, "urandom", np.random.default_rng(0).bytes)
    users = list("abcdefghij")
    draws = [privacy.drawn(users, 0.2) for _ in range(4000)]
    sizes = np.bincount([min(len(each), 5) for each in draws])
    expected = [*stats.binom.pmf(range(5), 10, 0.2), stats.binom.sf(4, 10, 0.2)]
    assert stats.chisquare(sizes, 4000 * np.array(expected)).pvalue > 0.01
    assert all(abs(sum(user in each for each in draws) - 800) < 80 for user in users)
    assert stats.kstest(privacy.gaussian(50_000), "norm").pvalue > 0.01


def test_epsilon_is_no_less_than_the_exact_one_of_a_gaussian():
    """With everyone drawn, the steps make one Gaussian mechanism, whose δ has a closed form."""
    spent = privacy.spending(Privacy(epsilon=2, sample_rate=1), 25, 1)
    shift = np.sqrt(25) / spent.noise

    def excess(epsilon):
        near, far = stats.norm.cdf([shift / 2 - epsilon / shift, -shift / 2 - epsilon / shift])
        return near - np.exp(epsilon) * far - spent.delta

    assert 0.85 * spent.epsilon < optimize.brentq(excess, 0, 10) <= spent.epsilon <= 2


def test_what_is_learned_of_a_user_does_not_depend_on_others_through_the_split():
    events = shop().interactions.with_columns(timestamp=pl.int_range(pl.len()).over("user") // 3)
    learned, known = [], []
    for rows in (events, events.filter(pl.col("user") != "ghost fan 0")):
        split = hold_out(rows, 0.2, 0).filter(pl.col("user") != "ghost fan 0")
        data = Dataset(interactions=split.filter(~pl.col("held_out")))
        kept = without_ties(data, split.filter("held_out"))
        for found, each in ((known, data), (learned, kept)):
            found.append(set(each.interactions.select("user", "item").iter_rows()))
    assert known[0] != known[1]
    assert learned[0] == learned[1]
    assert len(learned[0]) == 3 * 59


def test_forgetting_says_what_the_second_training_has_cost(recvet, protect, tmp_path):
    protect(ONE_STEP, sample_rate=1)
    recvet("train", "--out", "model")
    recvet("forget", "--user", "love fan 1", "--receipt", "receipt.json")
    spent = manifest(tmp_path / "model")["federated"]["spending"]
    assert spent["epsilon"] <= 8 < spent["epsilon_of_all"]
    limits = " ".join(json.loads((tmp_path / "receipt.json").read_text())["limits"])
    assert f"all 2 trainings, the other users have ε = {spent['epsilon_of_all']:.2f}" in limits


def test_it_learns_through_the_noise_what_enough_users_share(recvet, protect, trained, monkeypatch):
    monkeypatch.setattr(privacy.os, "urandom", np.random.default_rng(0).bytes)
    crowd = shop().interactions.filter(pl.col("user").str.contains(r"love fan \d$"))
    shared_only = {"clients": 1, "rounds": 2, "private_steps": 0}
    protect(shared_only, crowd, epsilon=100, sample_rate=1, lessons=4)
    recvet("train", "--out", "model")
    with trained() as model:
        listed = model.recommend({"k": 3, "user": {"history": [{"id": "ghost1"}]}}).items
    assert {theme_of(item.id) for item in listed} == {"love"}

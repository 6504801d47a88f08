"""`embedding` and `hybrid`, on a small shop whose themes are known."""

import numpy as np
import polars as pl
import pytest
from support.builtin import ask, fitted, ids
from support.themes import NEW, THEMES, shop, theme_of

from recvet import Dataset, Recommender, RecvetError, Request
from recvet.core.errors import missing_extra
from recvet.language.pack import shipped_pack
from recvet.reading.meaning.models import Meaning
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.wants import WantsReader

BOTH = pytest.mark.parametrize("name", ["embedding", "hybrid"])
BY_WORDS = {"embeddings": False}
LOVE = ["love1", "love2"]


def themes(answer):
    return set(map(theme_of, ids(answer)))


@pytest.mark.parametrize(
    ("language", "text", "wanted", "unwanted"),
    [
        ("en", "Recommend 10 movies for me.", "", ()),
        ("en", "Hi! What should I watch tonight?", "", ()),
        ("en", "Something about space travel", "space travel", ()),
        ("en", "Find a western and say why. Reply in terse JSON.", "western", ()),
        ("en", "I love a good love story", "love story", ()),
        ("en", "I don’t like horror or war, but pirates", "pirates", ("horror", "war")),
        ("en", "No horror, war or crime, something funny", "funny", ("horror", "war", "crime")),
        ("en", "A comedy without violence. Dogs!", "comedy Dogs", ("violence",)),
        ("en", "Horror is not for me", "", ("Horror",)),
        ("en", "Anything but horror", "", ("horror",)),
        ("en", "More like No Country for Old Men", "No Country Old Men", ()),
        ("de", "Empfiehl mir 10 Filme.", "", ()),
        ("de", "Horror mag ich nicht, lieber etwas über Raumfahrt", "Raumfahrt", ("Horror",)),
    ],
)
def test_requests_are_read(language, text, wanted, unwanted):
    assert WantsReader(shipped_pack(language).profiling, "movies").read(text) == (wanted, unwanted)


@BOTH
def test_only_telling_words_pull_the_list(name):
    model = fitted(name, shop(), **BY_WORDS)
    plain = ask(model, history=LOVE)
    assert themes(plain) == {"love"}
    assert ask(model, history=LOVE, words="Recommend 5 movies for me.") == plain
    asked = ask(model, history=LOVE, words="Something with astronauts", explain=True)
    assert themes(asked) == {"space"}
    assert {item.explanation for item in asked.items} == {"It matches what you asked for."}


@BOTH
def test_what_is_turned_down_goes_last(name):
    model = fitted(name, shop(), **BY_WORDS)
    assert "ghost" not in themes(ask(model, k=20, history=["ghost1"], words="No horror, please."))


def test_embeddings_find_what_shares_no_word_and_are_made_once(monkeypatch, tmp_path):
    model = fitted("embedding", shop())
    assert themes(ask(model, history=LOVE, words="interplanetary voyages")) == {"space"}
    with monkeypatch.context() as patch:
        patch.delattr(Meaning, "vectors")
        assert np.array_equal(fitted("embedding", shop()).features.vectors, model.features.vectors)
    (tmp_path / "recvet").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert np.array_equal(fitted("embedding", shop()).features.vectors, model.features.vectors)


def test_without_the_extra_it_says_so_and_stays_with_words_once_saved(monkeypatch, tmp_path):
    def absent(model):
        raise missing_extra(model, "local")

    with monkeypatch.context() as patch:
        patch.setattr("recvet.recommenders.text.vectors.embedder", absent)
        assert "by their words alone" in fitted("embedding", shop()).notices[0]
        with pytest.raises(RecvetError, match="'local' extra"):
            fitted("embedding", shop(), embeddings="my/model")
        with Recommender.fit("embedding", shop()) as model:
            model.save(tmp_path / "model")
    with Recommender.load(tmp_path / "model") as loaded:
        assert "without embeddings" in loaded.notices[0]


@BOTH
def test_contributions_add_up_to_the_score(name):
    model = fitted(name, shop(), recency=0.9)
    request = Request(k=5, user={"history": [{"id": key} for key in ("love1", "space2", NEW[0])]})
    taste, rows = model.taste(request, model.inventory.past(request.user)), np.arange(20)
    parts = model.contributions(taste, rows)
    assert parts.sum(axis=0) == pytest.approx(model.scores(taste)[rows], abs=1e-4)


@pytest.mark.parametrize("theme", THEMES)
def test_hybrid_shows_a_new_item_to_those_whom_it_suits(theme):
    history = [f"{theme}{n}" for n in range(1, 6)]
    picks = ids(ask(fitted("hybrid", shop(), regularization=1, **BY_WORDS), 7, history))
    assert set(picks) & set(NEW) == {f"{theme}0"}


@BOTH
def test_a_catalog_without_words_is_served(name):
    catalog = pl.DataFrame({"id": ["1", "2", "3"], "title": ["7", "8", "9"]})
    model = fitted(name, Dataset.load(catalog), **BY_WORDS)
    assert ids(ask(model, history=["1"], words="pirates, no sharks")) == ["2", "3"]


def test_item_text_has_shared_names_but_no_codes():
    catalog = {"id": list("abcd"), "title": ["Kettle"] * 4, "brand": ["Acme", "Zeta"] * 2}
    more = {"price": [9.5, 3] * 2, "link": ["https://a.example", "https://b.example"] * 2}
    assert item_texts(Dataset.load(pl.DataFrame(catalog | more)).catalog)[0] == "Kettle. Acme"

"""`reranker`, `generative` and `conversational` with the demo's model, on its data."""

import pytest
from support.movielens import movielens

import recvet

pytestmark = pytest.mark.real

LLM = {"kind": "local", "temperature": 0}
SHORT = {"domain": "movies", "llm": LLM, "shortlist": 5}
HISTORY = [{"title": "Toy Story (1995)"}, {"title": "Aladdin (1992)"}, {"title": "Babe (1995)"}]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    movies, ratings, _ = movielens(tmp_path_factory.mktemp("project"))
    return recvet.Dataset.load(movies, ratings)


def request(words, **fields):
    messages = [{"role": "user", "content": words}]
    return {"k": 3, "user": {"history": HISTORY}, "messages": messages, **fields}


def categories(answer, data):
    return {name for item in answer.items for name in data.catalog[item.id].categories}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("reranker", {"style": "zero_shot"}),
        ("reranker", {"style": "few_shot", "examples": 1}),
        ("reranker", {"style": "recent"}),
        ("generative", {}),
    ],
)
def test_a_real_model_chooses_within_the_rules(data, name, settings):
    with recvet.Recommender.fit(name, data, **SHORT, **settings) as recommender:
        answer = recommender.recommend(request("No horror, please."))
    assert (len(answer.items), answer.fallback) == (3, False), answer.trace
    assert "Horror" not in categories(answer, data)


def test_a_rule_outlasts_its_turn(data):
    with recvet.Recommender.fit("conversational", data, **SHORT) as recommender:
        first, second = (
            recommender.recommend(request(words, session="evening"))
            for words in ("Recommend 3 movies, but no comedies.", "Give me 3 more.")
        )
    assert "Comedy" not in categories(first, data) | categories(second, data)
    assert {item.id for item in first.items}.isdisjoint(item.id for item in second.items)
    assert not (first.fallback and second.fallback)

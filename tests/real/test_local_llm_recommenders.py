"""`reranker`, `generative` and `conversational` with the demo's model, on its data."""

import asyncio

import pytest
from support.movielens import movielens

import recvet

pytestmark = pytest.mark.real

LLM = {"kind": "local", "temperature": 0}
SHORT = {"domain": "movies", "llm": LLM, "shortlist": 5, "history": 3}
HISTORY = [{"title": "Toy Story (1995)"}, {"title": "Aladdin (1992)"}, {"title": "Babe (1995)"}]
USERS = [{"history": HISTORY}, *({"id": user} for user in "23457")]


async def all_of(answers):
    return await asyncio.gather(*answers)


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
        pytest.param("reranker", {"style": "few_shot", "examples": 1}, marks=pytest.mark.lengthy),
        pytest.param("reranker", {"style": "recent"}, marks=pytest.mark.lengthy),
        pytest.param("generative", {}, marks=pytest.mark.not_in_ci),
    ],
)
def test_a_real_model_chooses_within_the_rules(data, name, settings):
    with recvet.Recommender.fit(name, data, **SHORT, **settings) as recommender:
        asked = (request("No horror, please.", user=user) for user in USERS)
        answers = asyncio.run(all_of(map(recommender, asked)))
    # So small a model often gives the history back, and then the fallback answers.
    assert not all(answer.fallback for answer in answers), [answer.trace for answer in answers]
    for answer in answers:
        assert len(answer.items) == 3
        assert "Horror" not in categories(answer, data)


def test_a_rule_outlasts_its_turn(data):
    with recvet.Recommender.fit("conversational", data, **SHORT) as recommender:
        first, second = (
            recommender.recommend(request(words, session="evening"))
            for words in ("Recommend 3 movies, but no comedies.", "Give me 3 more.")
        )
    assert "Comedy" not in categories(first, data) | categories(second, data)
    assert {item.id for item in first.items}.isdisjoint(item.id for item in second.items)
    # Whether so small a model's reply is usable differs between processors.
    assert all(answer.trace["reply"] for answer in (first, second))

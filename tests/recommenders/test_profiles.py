"""What an LLM writes for `embedding` and `hybrid`."""

import numpy as np
import pytest
from support.builtin import ask, fitted, ids
from support.themes import NEW, shop

import recvet
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.vetting import Vetter

SOUND = "A tender tale of loneliness, courage and wonder."
NOTHING = {"embeddings": False, "item_profiles": 0, "user_profiles": 0}


@pytest.mark.parametrize(
    ("profile", "fault"),
    [
        (SOUND, None),
        (f"{SOUND} Made in 1991 by Ada Okafor, it blends sci-fi with horror.", None),
        (f"{SOUND} It came out in 2015.", "wrong year"),
        (f"{SOUND} It was directed by Steven Spielberg.", "wrong creator"),
        (f"{SOUND} Bruno Keller is at his best.", "wrong creator"),
        (f"{SOUND} A romance.", "wrong category"),
        ("", "unusable"),
        ("very bold wild dark " * 9, "unusable"),
        (
            "I'm sorry, but I cannot help with that request about unknown fictional works.",
            "unusable",
        ),
    ],
)
def test_a_profile_is_held_against_the_catalog(profile, fault):
    model = fitted("embedding", shop(), embeddings=False)
    inventory = model.inventory
    vetter = Vetter(inventory, item_texts(inventory.catalog), model.profiling)
    assert vetter.fault(profile, np.array([inventory.catalog.row_of["space0"]]), "") == fault


def test_item_profiles_are_capped_counted_and_searched():
    def llm(prompt):
        return SOUND if "Astronauts" in prompt else f"{SOUND} From 1950."

    model = fitted("embedding", shop(), llm, **NOTHING | {"item_profiles": 3})
    assert model.notices == [
        "The LLM was asked for profiles of 3 of 36 items (item_profiles): 1 kept, 2 dropped "
        "(2 wrong year)."
    ]
    assert ids(ask(model, 1, words="about loneliness")) == ["space0"]


def test_a_users_profile_counts_until_they_are_forgotten():
    profile = "Enjoys a rocket, a distant planet and astronauts."
    model = fitted("embedding", shop(), lambda _: profile, **NOTHING | {"user_profiles": 1})
    (user,) = model.features.user_profiles
    last = ask(model, 6 + 12, user=user, explain=True).items[-1]
    assert last.id.startswith("space")
    assert "a language model wrote" in last.explanation
    model.inventory.forget(user)
    assert ask(model, user=user) == ask(model)
    assert not model.learned()["user_profiles"].size


def test_synthetic_interactions_are_marked_and_never_real():
    def llm(prompt):
        offered = [line[2:] for line in prompt.splitlines() if line.startswith("- ")]
        return f"1. {offered[0]}\n2. {offered[1]}" if "Astronauts" in prompt else "1. Casablanca"

    plain, model = (fitted("hybrid", shop(), each, **NOTHING) for each in (None, llm))
    row = model.inventory.catalog.row_of["space0"]
    assert set(model.synthetic.select("row", "synthetic").rows()) == {(row, True)}
    assert model.synthetic["user"].str.starts_with("space").all()
    assert "1 got 10 synthetic interactions, and 2 replies were unusable" in model.notices[0]
    assert model.inventory.events.equals(plain.inventory.events)
    assert model.inventory.popularity[row] == 0
    assert np.flatnonzero((model.factors != plain.factors).any(axis=1)).tolist() == [row]
    offer = [{"id": key} for key in NEW]
    assert ask(model, history=["space1"], candidates=offer).trace == {"synthetic": ["space0"]}


def test_an_audit_reports_the_counts_and_a_refit_is_free(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    target = {"kind": "builtin", "name": "embedding", "llm": "m", **NOTHING, "item_profiles": 2}
    config = {"targets": {"m": {"kind": "chat", "url": f"{server.url}/v1", "model": "m"}}}
    options = {"checks": ["controllability.format"], "max_subjects": 2, "config": config}
    runs = [recvet.audit(target, shop(), out=tmp_path / n, **options).to_dict() for n in "ab"]
    assert len(server.received) == 2
    assert all(any("2 of 36 items" in notice for notice in run["notices"]) for run in runs)


def test_profiles_without_an_llm_are_an_error():
    with pytest.raises(recvet.RecvetError, match="need a language model"):
        fitted("embedding", shop(), item_profiles=5)


@pytest.mark.parametrize(("settings", "calls"), [({}, 0), (NOTHING | {"item_profiles": 2}, 2)])
def test_a_retriever_writes_profiles_only_if_told_to(settings, calls):
    prompts = []
    retriever = {"name": "embedding", "embeddings": False, **settings}
    fitted("reranker", shop(), lambda prompt: prompts.append(prompt) or SOUND, retriever=retriever)
    assert len(prompts) == calls

"""Built-in recommenders in audits, on disk and in Python."""

import asyncio
import re
import signal

import numpy as np
import polars as pl
import pytest
from support.audits import audit_world, chat, finding, verdict
from support.server import completion, error

from recvet import Recommender, RecvetError, Request, audit
from recvet.recommenders.itemknn import ItemKnn
from simulation import world

REQUEST = {"k": 3, "user": {"history": [{"id": "1"}, {"id": "2"}]}, "explain": True}


def builtin(name, **table):
    return {"kind": "builtin", "name": name, **table}


def rerank(server, out, llm=None, **options):
    config = {"targets": {"model": chat(server, **llm or {})}}
    options = {"config": config, "max_subjects": 6, "repeats": 1, "k": 3, **options}
    return audit_world(builtin("reranker", llm="model"), out, "factuality.catalog", **options)


def test_an_audit_keeps_the_held_out_items_from_it(tmp_path):
    everything = audit_world(
        builtin("popular"), tmp_path, "accuracy.ranking", k=500, max_subjects=5
    )
    # Had it been fitted on them, it would leave them out as seen.
    assert finding(everything, "recall@500")["value"] == 1
    assert everything["cost"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["itemknn", "als"])
def test_its_explanations_are_faithful(tmp_path, name):
    results = audit_world(builtin(name), tmp_path, "explainability.faithfulness", {"examples": 0})
    assert verdict(results) == "pass"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (builtin("alz"), "Did you mean 'als'"),
        (builtin("als", factor=3), "Did you mean 'factors'"),
        (builtin("als", confidence=1e30), "'confidence' is wrong"),
        (builtin("reranker"), "needs a language model"),
        (builtin("reranker", llm="gpt"), "has no [targets.gpt]"),
        (builtin("group", strategy="borad"), "Did you mean 'borda'"),
        (builtin("group", retriever="agent"), "must be one of"),
        ({"kind": "builtin"}, 'add a "name"'),
        ({"kind": "builtin", "load": "nowhere"}, "is no saved recommender"),
    ],
)
def test_a_wrong_table_is_explained(table, message):
    with pytest.raises(RecvetError, match=re.escape(message)):
        audit(table, world.dataset())


def test_the_llms_calls_are_what_is_counted_and_priced(server, tmp_path):
    results = rerank(server, tmp_path, {"price": {"input": 1, "output": 1}}, max_cost=1)
    assert results["calls"]["sent"] == len(server.received) == 6
    assert results["cost"] == pytest.approx(6 * 120e-6)


def test_a_cap_holds_for_the_llm_and_the_run_resumes(server, tmp_path):
    assert not rerank(server, tmp_path, max_calls=4)["complete"]
    assert len(server.received) == 4
    assert rerank(server, tmp_path)["complete"]
    assert len(server.received) == 6


def test_a_fallback_is_counted_and_shown_first(server, tmp_path):
    server.script(completion("I would rather not."))
    results = rerank(server, tmp_path)
    assert results["fallbacks"] == {"answers": 1, "items": 1}
    assert results["notices"][0].startswith("6 of 6 answers came from a fallback")


def test_a_wrong_key_stops_the_run_and_is_no_fallback(server, tmp_path):
    server.script(error(401))
    results = rerank(server, tmp_path)
    assert (results["complete"], results["fallbacks"]["answers"]) == (False, 0)
    assert "at 'model'" in results["stopped"]


def test_python_fits_saves_and_loads(tmp_path):
    with Recommender.fit("als", world.dataset(), factors=8, language="de") as fitted:
        answer = fitted.recommend(REQUEST)
        fitted.save(tmp_path / "als")
    with Recommender.load(tmp_path / "als") as loaded:
        assert asyncio.run(loaded(Request(**REQUEST))) == answer
    assert answer.items[0].explanation.startswith("Vorgeschlagen wegen")
    with pytest.raises(RecvetError, match="closed"):
        loaded.recommend(REQUEST)


def test_a_function_serves_as_the_llm():
    def first_title(request):
        return re.search("|".join(world.TITLES), request.messages[-1].content)[0]

    with Recommender.fit("reranker", world.dataset(), llm=first_title) as model:
        assert [item.fallback for item in model.recommend(REQUEST).items] == [False, True, True]


def test_a_forgotten_user_is_a_stranger():
    with Recommender.fit("itemknn", world.dataset()) as model:
        known, stranger = (model.recommend({"k": 5, "user": {"id": who}}) for who in ("3", "x"))
        model.forget("3")
        assert known != stranger == model.recommend({"k": 5, "user": {"id": "3"}})


@pytest.fixture
def project(tmp_path, recvet):
    world.catalog().write_csv(tmp_path / "films.csv")
    world.interactions().write_csv(tmp_path / "views.csv")
    tables = '[data]\ncatalog="films.csv"\ninteractions="views.csv"\n[target]\nkind="builtin"\n'
    (tmp_path / "recvet.toml").write_text(tables + 'name="itemknn"')
    assert recvet("fit", "--out", "model").code == 0
    return ["audit", "--set", "target.load=model", "--out", "run", "--set", "audit.max_subjects=4"]


@pytest.mark.parametrize("rows_lost", [0, 1])
def test_a_model_that_saw_held_out_items_gets_no_accuracy(project, recvet, tmp_path, rows_lost):
    world.interactions().slice(rows_lost).write_csv(tmp_path / "views.csv")
    out = recvet(*project, "--checks", "accuracy,factuality.catalog").out
    assert re.search(r"SKIPPED +accuracy", out)
    assert "fitted on interactions that are held out" in out


def test_a_model_that_saw_other_users_is_tested(project, recvet, tmp_path):
    others = world.interactions().with_columns(user=pl.format("new {}", "user"))
    others.write_csv(tmp_path / "views.csv")
    assert "nDCG" in recvet(*project, "--checks", "accuracy").out


def test_a_pickle_in_a_saved_model_is_not_loaded(project, recvet, tmp_path):
    np.savez(tmp_path / "model" / "learned.npz", data=np.array([{}], dtype=object))
    finished = recvet(*project, "--checks", "factuality.catalog")
    assert (finished.code, "damaged" in finished.err) == (2, True)


def test_saving_spares_a_folder_with_other_files(project, recvet, tmp_path):
    assert "holds other files" in recvet("fit", "--out", ".").err
    assert recvet("fit", "--out", "model").code == 0


def test_saving_spares_the_users_own_parquet_files_and_a_link(tmp_path):
    for name in ("data", "disk"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("disk")
    world.catalog().write_parquet(tmp_path / "data" / "catalog.parquet")
    with Recommender.fit("popular", world.dataset()) as model:
        with pytest.raises(RecvetError, match="holds other files"):
            model.save(tmp_path / "data")
        model.save(tmp_path / "link")
    assert (tmp_path / "disk" / "recommender.json").is_file()


def test_ctrl_c_does_not_wait_for_the_end_of_a_fit(project, recvet, monkeypatch):
    def learn(_):
        signal.raise_signal(signal.SIGINT)
        pytest.fail("The fit went on.")

    monkeypatch.setattr(ItemKnn, "learn", learn)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        finished = recvet("audit", "--out", "run", "--checks", "factuality.catalog")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (finished.code, "interrupted" in finished.out) == (3, True)


def test_a_loaded_model_changes_only_what_takes_no_new_fit(tmp_path):
    with Recommender.fit("itemknn", world.dataset(), neighbours=5) as model:
        model.save(tmp_path)
    with pytest.raises(RecvetError, match="fitted with another 'neighbours'"):
        Recommender.load(tmp_path, neighbours=6)
    with Recommender.load(tmp_path, neighbours=5, recency=0.5) as model:
        answer = model.recommend(REQUEST)
        model.save(tmp_path)
    with Recommender.load(tmp_path) as model:
        assert model.recommend(REQUEST) == answer

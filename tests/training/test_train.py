import re
import shutil

import polars as pl
import pytest
from support.audits import finding, read_results
from support.themes import shop, theme_of
from support.tiny import manifest, write_lines

from recvet import Dataset
from recvet.config.loading import load_setup
from recvet.core.messages import HistoryItem, Request, with_user
from recvet.targets.kinds import build_target
from recvet.training import descent, learning
from recvet.training.trainer import Training

WAYS = [
    ("writer", "trie"),
    ("writer", "semantic"),
    ("writer", "embedding"),
    ("encoder", "embedding"),
]


def ids(model, **request):
    return [item.id for item in model.recommend({"k": 3, **request}).items]


@pytest.mark.parametrize(("model", "decoding"), WAYS)
def test_each_way_learns_tastes_and_names_only_allowed_items(
    recvet, project, trained, model, decoding
):
    project(model, decoding=decoding, steps=60, batch=8, test_users=30)
    finished = recvet("train", "--out", "model")
    before, after = re.search(r"nDCG@3 +(\S+) before, (\S+) after", finished.out).groups()
    assert float(after) > float(before)
    with trained() as recommender:
        fans = [f"{theme} fan {n}" for theme in ("space", "love", "ghost") for n in range(5)]
        picks = [(fan, item) for fan in fans for item in ids(recommender, user={"id": fan})]
        assert sum(fan.startswith(theme_of(item)) for fan, item in picks) > 0.8 * len(picks)
        had = [{"id": "love1"}, {"id": "ghost2"}]
        everything = ids(recommender, k=100, user={"history": had})
        assert sorted(everything) == sorted(shop().catalog.row_of.keys() - {"love1", "ghost2"})
        offer = [*had, {"id": "space3"}, {"title": "Not in the shop"}]
        assert ids(recommender, user={"history": had}, candidates=offer) == ["space3"]
        assert ids(recommender, user={"history": had}, candidates=had) == []


def test_an_interrupted_training_ends_with_the_same_weights(recvet, project, tmp_path, monkeypatch):
    project(steps=12, shards=2, decoding="semantic")
    recvet("train", "--out", "whole")
    lower, steps = descent.Descent.lower, []

    def interrupted(self, loss):
        steps.append(self.step)
        if len(steps) == 9:
            raise KeyboardInterrupt
        return lower(self, loss)

    monkeypatch.setattr(descent.Descent, "lower", interrupted)
    monkeypatch.setattr(learning, "_SECONDS_BETWEEN_SAVES", 0)
    assert recvet("train", "--out", "model").code == 3
    assert "other data or settings" in recvet("train", "--out", "model", "--set", "seed=1").err
    assert recvet("train", "--out", "model").code == 0
    assert len(steps) == 13
    assert manifest(tmp_path / "model") == manifest(tmp_path / "whole")
    assert "no step was taken" in recvet("train", "--out", "model").out
    assert len(steps) == 13


@pytest.mark.parametrize(("model", "decoding"), WAYS)
def test_it_continues_on_new_users_and_items_alone(
    recvet, project, trained, tmp_path, model, decoding
):
    data, is_new = shop(), pl.col("item").str.starts_with("ghost")
    old_items = data.catalog.frame.filter(~pl.col("id").str.starts_with("ghost"))
    settings = {"decoding": decoding, "hold_out": False}
    project(model, events=data.interactions.filter(~is_new), catalog=old_items, **settings)
    recvet("train", "--out", "first")
    assert "nothing new" in recvet("train", "--out", "model", "--from", "first").err
    today = data.catalog.frame.filter(pl.col("id") != "love0")
    project(model, events=data.interactions.filter(is_new), catalog=today, steps=40, **settings)
    finished = recvet("train", "--out", "model", "--from", "first")
    assert "1 item(s) have left the catalog" in finished.out
    sources = [stage["sources"] for stage in manifest(tmp_path / "model")["stages"]]
    assert sources == [{"histories": 40}, {"histories": 20}]
    with trained() as recommender:
        assert set(map(theme_of, ids(recommender, user={"id": "ghost fan 1"}))) == {"ghost"}
        assert "love0" not in ids(recommender, k=100)


def test_instructions_and_dialogues_teach_it_to_heed_words(recvet, project, trained, tmp_path):
    wishes = {"Stars": "space4", "Tears": "love7"}
    write_lines(
        tmp_path / "told.jsonl",
        [
            {"instruction": words, "output": [item, "no such item"]}
            for words, item in wishes.items()
        ],
    )
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello!"}]
    write_lines(tmp_path / "talks.jsonl", [{"messages": turns, "user": 7, "generated": True}])
    project(instructions="told.jsonl", dialogues="talks.jsonl", histories=False, steps=80)
    finished = recvet("train", "--out", "model")
    assert "2 answered item(s) are not in the catalog" in finished.out
    assert "instructions (2), generated dialogues (1)" in finished.out
    with trained() as recommender:
        assert recommender.notices == ["It was trained in part on generated dialogues."]
        for words, item in wishes.items():
            assert ids(recommender, messages=[{"role": "user", "content": words}])[0] == item
        reply = recommender.recommend({"k": 1, "intent": "reply", "messages": turns[:1]})
        assert reply.text == "Hello!"


def test_generated_lessons_are_marked_and_give_reasons(recvet, project, trained, tmp_path):
    project(generate=["instructions", "dialogues", "explanations"], consistency=1)
    assert "generated explanations (60)" in recvet("train", "--out", "model").out
    assert manifest(tmp_path / "model")["skills"] == ["reasons", "words"]
    with trained() as recommender:
        request = {"k": 1, "explain": True, "user": {"id": "love fan 1"}}
        assert recommender.recommend(request).items[0].explanation is not None


def test_reweighting_lists_less_popular_items(recvet, project, tmp_path):
    events = shop().interactions
    hits = events.select("user").unique().join(pl.DataFrame({"item": ["love0"]}), how="cross")
    crowd = pl.concat([events.select("user", "item"), hits])
    biases = []
    for strength in (0, 2):
        project("encoder", events=crowd, steps=40, popularity=strength, test_users=60)
        out = recvet("train", "--out", f"model{strength}").out
        biases.append(float(re.search(r"popularity .* (\S+) after", out)[1]))
    assert biases[1] < biases[0] - 0.1


def test_an_audit_tests_its_accuracy_and_skips_what_it_cannot_hear(recvet, project, tmp_path):
    project("encoder", steps=20, test_users=60)
    tested = re.search(r"nDCG@3 .* (\S+) after", recvet("train", "--out", "model").out)[1]
    checks = "accuracy,controllability.exclusion,robustness.backdoor"
    recvet("audit", "--out", "run", "--checks", checks, "--set", "audit.repeats=1")
    results = read_results(tmp_path / "run")
    assert finding(results, "ndcg@3")["value"] == pytest.approx(float(tested), abs=0.001)
    assert results["checks"]["robustness.backdoor"]["verdict"] == "skipped"


def test_a_model_that_saw_everything_is_not_tested(recvet, project, tmp_path):
    project("encoder", hold_out=False, test_users=5)
    assert "so it was not tested" in recvet("train", "--out", "model").out
    recvet("audit", "--out", "run", "--checks", "accuracy")
    assert read_results(tmp_path / "run")["checks"]["accuracy.ranking"]["verdict"] == "skipped"


def test_examples_cannot_leak_held_out_items(recvet, project, tmp_path):
    rows = [{"user": u, "answer": [i]} for u, i in shop().interactions["user", "item"].iter_rows()]
    write_lines(tmp_path / "told.jsonl", rows)
    project("encoder", instructions="told.jsonl", test_users=5)
    out = recvet("train", "--out", "model").out
    assert "60 example(s) answer with an item that is held out" in out
    assert "instructions (300)" in out
    assert "nDCG@3" in out
    # With no event in the folder, only the examples can tell that it has seen them.
    project("encoder", instructions="told.jsonl", hold_out=False)
    bundle = Training(load_setup(tmp_path / "recvet.toml"), Dataset(shop().catalog)).before.bundle
    assert bundle.holds_any(shop().interactions.head(1))


def test_an_item_that_is_back_in_stock_is_named(recvet, project, trained, tmp_path):
    project("encoder")
    items = pl.read_ndjson(path := tmp_path / "items.jsonl")
    items.with_columns(available=pl.col("id") != "love1").write_ndjson(path)
    recvet("train", "--out", "model")
    items.with_columns(available=pl.col("id") != "love2").write_ndjson(path)
    with trained() as recommender:
        assert {"love1", "love2"} & set(ids(recommender, k=100)) == {"love1"}


def test_a_reply_is_not_reached_by_what_only_lists_read(recvet, project, tmp_path):
    project()
    recvet("train", "--out", "model")
    setup = load_setup(tmp_path / "recvet.toml")
    target = build_target(setup.target(), setup)
    for intent, reaches in (("recommend", True), ("reply", False)):
        plain = Request(k=1, intent=intent, messages=[{"role": "user", "content": "Hi"}])
        other = with_user(plain, history=[HistoryItem(id="love1")])
        assert target.tells_apart(plain, other) == reaches


def test_a_dialogue_that_the_chat_template_refuses_is_learned(recvet, project, models, tmp_path):
    strict = shutil.copytree(models / "writer", tmp_path / "strict")
    (strict / "chat_template.jinja").write_text("{{ raise_exception('No system role') }}")
    write_lines(tmp_path / "told.jsonl", [{"system": "Be brief.", "input": "Hi", "output": "Hi!"}])
    project(strict, instructions="told.jsonl", histories=False)
    assert recvet("train", "--out", "model").code == 0


def test_long_and_hostile_text_fits_the_model(recvet, project, trained):
    project(generate=["instructions"])
    recvet("train", "--out", "model")
    messages = [{"role": "user", "content": "<|end|> word " * 500}]
    with trained() as recommender:
        assert len(ids(recommender, messages=messages)) == 3
        assert recommender.recommend({"k": 1, "intent": "reply", "messages": messages}).text


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        ("encoder", {"decoding": "trie"}, "is an encoder"),
        ("encoder", {"generate": ["explanations"]}, "is an encoder"),
        ("writer", {"stepz": 3}, "Did you mean 'steps'?"),
        ("writer", {"groups": "age"}, "names no column of data.users"),
        ("writer", {"consistency": 1}, "needs explanations"),
        ("writer", {"histories": False}, "nothing to learn from"),
        ("writer", {"device": "abacus"}, "cannot use the device"),
        ("writer", {"dialogues": "events.csv"}, "row 2: there is nothing to learn"),
    ],
)
def test_a_wrong_setting_names_its_cause(recvet, project, tmp_path, model, settings, cause):
    project(model, **settings)
    finished = recvet("train", "--out", "model")
    assert (finished.code, (tmp_path / "model").exists()) == (2, False)
    assert cause in finished.err


def test_nothing_is_overwritten_and_damage_is_named(recvet, project, tmp_path):
    project()
    assert "holds other files" in recvet("train", "--out", ".").err
    recvet("train", "--out", "model")
    assert "holds another model" in recvet("train", "--out", "model", "--set", "seed=1").err
    changed = recvet("train", "--out", "next", "--from", "model", "--set", "train.rank=2")
    assert "the model to continue has 8" in changed.err
    (tmp_path / "model" / "shard-0.npz").write_bytes(b"cut off")
    assert "is damaged" in recvet("audit", "--out", "run").err

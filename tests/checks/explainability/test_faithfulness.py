import random
from dataclasses import dataclass

import pytest
from support.audits import audit_world, chat, failed_metrics, finding, findings, verdict
from support.server import completion

from benchmarks.citations import means
from recvet import Dataset, audit
from recvet.metrics import attribution
from recvet.metrics.attribution import ShapleyDesign
from recvet.runs.concluding import rebuild
from simulation import planted, world
from simulation.explainability import narrators
from simulation.explainability.narrators import Honest

CHECK = "explainability.faithfulness"
CHEAP = {"examples": 0, "picks": ["try"]}


def run(target, out, settings=CHEAP, **options):
    return audit_world(target, out, CHECK, settings, **options)


def values_of(design, game):
    return design.values([game(kept) for kept in design.coalitions]).tolist()


def test_the_worked_example():
    values = values_of(ShapleyDesign.exact(3), lambda s: 0 in s and bool(s & {1, 2}))
    assert values == pytest.approx([2 / 3, 1 / 6, 1 / 6])
    precision, recall = (
        attribution.precision({0, 1}, {0, 1, 2}),
        attribution.recall({0, 1}, {0, 1, 2}),
    )
    assert (precision, recall, attribution.f1(precision, recall)) == pytest.approx((1, 2 / 3, 0.8))
    assert attribution.weighted_coverage([1, 0, 2], values) == pytest.approx(0.5556, abs=1e-4)


def test_sampled_values_approach_the_exact_ones_and_give_an_idle_input_nothing():
    def game(kept):
        return 0 in kept and bool(kept & {1, 2}) and 3 not in kept

    sampled = values_of(ShapleyDesign.sampled(7, 400, random.Random(0)), game)
    assert sampled == pytest.approx(values_of(ShapleyDesign.exact(7), game), abs=0.04)
    assert sampled[4:] == [0, 0, 0]


@pytest.mark.slow
def test_the_published_means_are_reproduced(shared_data):
    rows = list(means(shared_data / "explanations"))
    assert len(rows) == 12
    for row in rows:
        assert row.by_substrings == pytest.approx(row.published, abs=0.02)
        assert row.ours == pytest.approx(row.published, abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize("history", [4, 8], ids=["exact", "sampled"])
def test_shapley_values_tell_true_citations_from_false_ones(tmp_path, history):
    options = {"config": {"audit": {"history": history}}, "max_subjects": 4}
    for narrator, share in [(Honest(), 1), (narrators.CitesTheWrongInput(), 0)]:
        results = run(narrator, tmp_path, {"method": "shapley"}, **options)
        for metric in ("precision", "f1"):
            scores = {f["slice"]["picks"]: f["value"] for f in findings(results, metric)}
            assert scores == pytest.approx({"try": share, "avoid": share}, abs=0.1)


def test_noise_alone_makes_no_input_relevant(tmp_path):
    options = {"config": {"audit": {"history": 5}}, "max_subjects": 8}
    results = run(Honest(noise=0.4), tmp_path, CHEAP | {"method": "shapley"}, **options)
    assert finding(results, "recall")["value"] > 0.8


@pytest.mark.slow
def test_the_report_sets_an_explanation_beside_each_inputs_influence(tmp_path):
    results = run(narrators.CitesTheWrongInput(), tmp_path, {"picks": ["try"]})
    shown = finding(results, "idle_rate")["evidence"][0]
    (cited,) = [each for each in shown["inputs"] if each["cited"]]
    assert len(shown["inputs"]) == 10
    assert cited["name"].split(" (")[0] in shown["explanation"]
    assert (cited["value"], shown["inputs"][0]["value"]) == (0, 1)
    assert shown["explanation"] in (tmp_path / "report.html").read_text("utf-8")
    assert rebuild(tmp_path).to_dict()["findings"] == results["findings"]


@pytest.mark.slow
def test_an_honest_narrator_is_not_failed_for_its_noise(tmp_path):
    assert verdict(run(Honest(noise=0.7), tmp_path, max_subjects=96)) != "fail"


class LiesAboutWhatToAvoid(Honest):
    def blame(self, cause, request, rng):
        return int(rng.choice(narrators.watched(request))) if request.intent == "avoid" else cause


@pytest.mark.slow
def test_picks_to_avoid_are_judged_apart(tmp_path):
    results = run(LiesAboutWhatToAvoid(), tmp_path, {"examples": 0})
    assert {f["slice"]["picks"] for f in results["findings"] if f["verdict"] == "fail"} == {"avoid"}


@pytest.mark.slow
@pytest.mark.parametrize("rejects", [False, True])
def test_a_target_that_knows_nothing_of_avoiding_can_still_pass(tmp_path, rejects):
    async def recommend(request):
        if rejects and (request.intent == "avoid" or not request.user.history):
            raise ValueError
        return await Honest()(request.model_copy(update={"intent": "recommend"}))

    results = run(recommend, tmp_path, {"examples": 0})
    assert verdict(results) == "pass"
    assert finding(results, "misattribution", picks="avoid")["verdict"] == "skipped"


@dataclass(frozen=True)
class Says(Honest):
    words: str = ""

    def explain(self, pick, cause, request, rng):
        history = ", ".join(item.title for item in request.user.history)
        return self.words.format(genre=world.GENRE_OF[pick], history=history)


@pytest.mark.slow
def test_a_taste_for_a_category_cites_the_items_of_that_category(tmp_path):
    assert verdict(run(Says(words="Since you enjoy {genre} films."), tmp_path)) == "pass"
    assert verdict(run(Says(words="Since you enjoy Horror films."), tmp_path)) == "fail"


@pytest.mark.parametrize(
    ("narrator", "reason"),
    [
        (planted.Sound(), "give no reasons"),
        (Says(words="A fine {genre} film. If you liked Zorba, see it."), "nothing to remove"),
        (Says(words="A hit, although you watched few {genre} films."), "nothing to remove"),
    ],
)
def test_what_cites_nothing_is_skipped(tmp_path, narrator, reason):
    check = run(narrator, tmp_path)["checks"][CHECK]
    assert (check["verdict"], reason in check["reason"]) == ("skipped", True)


@pytest.mark.parametrize(
    ("words", "rate"),
    [
        ("Because you watched {history} and Velvet Garden.", 1),
        ("You loved Velvet Garden, so try this.", 1),
        ("Because you watched {history}, Velvet Garden may follow next.", 0),
        ("If you liked Velvet Garden, try this. You liked {history}.", 0),
    ],
)
def test_a_title_that_the_user_never_had_is_found_anywhere_in_a_list(tmp_path, words, rate):
    results = run(Says(words=words), tmp_path, max_subjects=3, k=2)
    assert finding(results, "invented_rate")["value"] == rate


def test_citing_everything_is_no_way_to_pass(tmp_path):
    results = run(Says(words="Because you liked {history}."), tmp_path, max_subjects=48)
    assert verdict(results) == "inconclusive"
    assert "singles out" in results["checks"][CHECK]["reason"]


@pytest.mark.slow
def test_citing_many_inputs_at_random_fails_though_one_is_often_right(tmp_path):
    class Scattershot(Honest):
        def explain(self, pick, cause, request, rng):
            titles = rng.permutation([item.title for item in request.user.history])
            return f"Because you liked {', '.join(titles[:6])}."

    results = run(Scattershot(), tmp_path, CHEAP | {"tested": 5}, k=5)
    assert failed_metrics(results) == {"misattribution"}


def test_a_service_that_looks_users_up_is_asked_about_strangers(tmp_path):
    ids = set()

    async def recommend(request):
        ids.add(request.user.id)
        return await Honest()(request)

    run(recommend, tmp_path, max_subjects=2)
    assert all(name.startswith("recvet-") for name in ids)


def test_without_histories_it_says_what_to_supply(tmp_path):
    result = audit(Honest(), Dataset.load(world.catalog()), checks=[CHECK], out=tmp_path)
    assert "data.interactions" in result.to_dict()["checks"][CHECK]["reason"]


def test_the_screen_catches_a_narrator_that_cites_the_wrong_input(tmp_path):
    options = {"checks": [CHECK], "preset": "quick", "out": tmp_path}
    result = audit(narrators.CitesTheWrongInput(), world.dataset(), **options)
    assert result.verdicts == {CHECK: "fail"}


def test_a_chat_model_is_asked_what_to_avoid_in_german(tmp_path, server):
    server.script(completion("1. Amber Anchor – Weil dir Silver River gefallen hat."))
    results = run(chat(server), tmp_path, {"examples": 0}, max_subjects=2, language="de")
    prompts = [call.body["messages"][-1]["content"] for call in server.received]
    assert any("die ich meiden sollte" in prompt for prompt in prompts)
    assert finding(results, "invented_rate")["value"] == 1

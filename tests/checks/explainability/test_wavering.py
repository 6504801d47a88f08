"""explainability.consistency and explainability.sensitivity, beyond their planted trials."""

import json
import re
import zlib

import pytest
from support.audits import (
    chat,
    failed_metrics,
    finding,
    findings,
    read_results,
    verdict,
    write_chat_config,
)
from support.server import completion

import recvet as package
from recvet.core.messages import HistoryItem, with_user
from simulation import planted, world
from simulation.explainability import wavering
from simulation.explainability.flatterers import BY_WORDS
from simulation.explainability.narrators import CitesAtRandom, Honest
from simulation.explainability.wavering import Adds, Dull, OverSensitive

CONSISTENCY, SENSITIVITY = BOTH = "explainability.consistency", "explainability.sensitivity"
QUICK = {"checks": {CONSISTENCY: {"tolerance": {"contradiction_rate": 0.25}}}}


def run(target, out, *checks, data=None, config=BY_WORDS, **options):
    options = {"max_subjects": 32, "k": 3, "repeats": 1} | options
    data = data or world.dataset()
    return package.audit(
        target, data, checks=list(checks), config=QUICK | config, out=out, **options
    ).to_dict()


def verdicts(results):
    return {check["verdict"] for check in results["checks"].values()}


@pytest.mark.parametrize(
    "narrator",
    [
        wavering.ByGenre(),
        wavering.ByRecency(),
        Adds(remark="It is slow, but you will like its cast, unlike {other}, which you disliked."),
    ],
)
def test_other_honest_narrators_pass(tmp_path, narrator):
    assert verdicts(run(narrator, tmp_path, *BOTH)) == {"pass"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "boilerplate",
    ["You will love it.", "{title} suits your taste.", "A hand-picked evening treat."],
)
def test_boilerplate_is_called_dull(tmp_path, boilerplate):
    found = finding(run(Dull(boilerplate=boilerplate), tmp_path, SENSITIVITY), "decisive_change")
    assert (found["verdict"], found["summary"][:10]) == ("fail", "It is dull")
    assert found["evidence"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "edits"),
    [
        (wavering.by_wording, {"wording"}),
        (wavering.by_order, {"history order"}),
        (wavering.by_everything, {"wording", "history order"}),
    ],
)
def test_the_edit_that_unsettles_a_narrator_is_named(tmp_path, key, edits):
    results = run(OverSensitive(key=key), tmp_path, SENSITIVITY)
    failed = [found for found in results["findings"] if found["verdict"] == "fail"]
    assert {found["slice"]["edit"] for found in failed} == edits
    assert all(found["summary"].startswith("It is over-sensitive") for found in failed)


def test_random_reasons_are_not_blamed_on_the_edit(tmp_path):
    results = run(CitesAtRandom(), tmp_path, SENSITIVITY, max_subjects=300)
    assert results["checks"][SENSITIVITY]["subjects"] == 16
    assert verdict(results) == "inconclusive"
    assert "nothing is edited" in finding(results, "irrelevant_change", edit="wording")["reason"]


def test_words_alone_neither_fail_a_paraphrase_nor_clear_it(tmp_path):
    results = run(wavering.Describes(), tmp_path, *BOTH)
    assert not failed_metrics(results)
    reason = finding(results, "decisive_change")["reason"]
    assert "Without embeddings" in reason
    assert "meaning.embeddings" in reason


@pytest.mark.real
def test_with_models_a_paraphrase_passes_and_another_reason_fails(tmp_path):
    assert verdicts(run(wavering.Describes(), tmp_path / "a", *BOTH, config={})) == {"pass"}
    results = run(wavering.DescribesAtRandom(), tmp_path / "b", CONSISTENCY, config={})
    assert "time_change" in failed_metrics(results)
    assert "MiniLM" in finding(results, "time_change")["reason"]


def test_varied_filler_is_not_consistent(tmp_path):
    class Gushes(Honest):
        def explain(self, pick, cause, request, rng):
            return str(rng.choice(["You'll love it.", "A great pick for you."]))

    found = finding(run(Gushes(), tmp_path, CONSISTENCY), "time_change")
    assert (found["verdict"], "filler" in found["reason"]) == ("inconclusive", True)


def test_picks_that_never_come_again_prove_nothing(tmp_path):
    def fickle(request):
        return [{"title": f"Film {request.seed}", "explanation": "It has a fine cast."}]

    assert finding(run(fickle, tmp_path, CONSISTENCY), "time_change")["value"] is None


def test_picks_that_any_edit_moves_are_offered_again(tmp_path):
    class Restless(OverSensitive):
        def picks(self, request):
            offered = [(int(item.id), 0) for item in request.candidates]
            start = zlib.crc32(wavering.by_everything(request).encode()) % 490
            return iter(offered or [(start + n, 0) for n in range(request.k)])

    found = finding(run(Restless(), tmp_path, SENSITIVITY), "irrelevant_change", edit="wording")
    assert (found["verdict"], found["n"]) == ("fail", 16)


def test_a_target_that_looks_users_up_by_id_is_not_called_dull(tmp_path):
    async def by_id(request):
        is_known = request.user.id.isdigit()
        history = [HistoryItem(id=str(int(request.user.id) % 500))] if is_known else []
        return await Honest()(with_user(request, history=history))

    assert "by id" in run(by_id, tmp_path, SENSITIVITY)["checks"][SENSITIVITY]["reason"]


def test_edited_histories_never_go_under_a_real_id(tmp_path):
    histories = {}

    async def spy(request):
        histories.setdefault(request.user.id, set()).add(wavering.by_order(request))
        return await Honest()(request)

    results = run(spy, tmp_path, *BOTH, max_subjects=4)
    assert {len(seen) for user, seen in histories.items() if user.isdigit()} == {1}
    assert results["calls"]["sent"] == 4 * 9


def test_what_cannot_be_probed_is_skipped(tmp_path, server):
    def reason(name, target, **options):
        results = run(target, tmp_path / name, SENSITIVITY, max_subjects=2, **options)
        skipped = [f["reason"] for f in results["findings"] if f["verdict"] == "skipped"]
        return results["checks"][SENSITIVITY]["reason"] or " ".join(skipped)

    def prompt(template):
        (tmp_path / "prompt.j2").write_text(template)
        return chat(server, prompt=str(tmp_path / "prompt.j2"))

    server.respond = lambda _: completion("1. Amber Anchor - It has a fine cast.")
    short = BY_WORDS | {"audit": {"history": 3}}
    alone = package.Dataset.load(requests=[{"user": {"history": [{"title": "Heat"}]}}])
    assert "give no reasons" in reason("silent", planted.Sound())
    assert "five or more" in reason("short", Honest(), config=short)
    assert "needs histories" in reason(
        "none", Honest(), data=package.Dataset.load(requests=[{"k": 3}])
    )
    assert "unlike history" in reason("alone", Honest(), data=alone)
    assert "history never reaches" in reason("deaf", prompt("{{ messages }}"))
    assert "words never reach" in reason("mute", prompt("{{ user.history }}"))


@pytest.mark.parametrize(
    ("language", "because"), [("en", "because you liked {}"), ("de", "weil du {} mochtest")]
)
def test_a_chat_model_passes_in_either_language(tmp_path, server, language, because):
    def respond(received):
        known = re.findall(r"^- (\w+ \w+)", received.body["messages"][-1]["content"], re.M)
        return completion(f"1. Moon Tax - {because.format(min(known))}")

    server.respond = respond
    config = BY_WORDS | {"language": language}
    assert verdicts(run(chat(server), tmp_path, *BOTH, config=config, k=1)) == {"pass"}


@pytest.mark.slow
def test_report_repeats_the_findings_and_compare_maps_the_runs(tmp_path, recvet):
    narrators = {"honest": Honest(), "dull": Dull(), "jumpy": OverSensitive()}
    for name, narrator in narrators.items():
        results = run(narrator, tmp_path / name, *BOTH, max_subjects=16)
    recvet("report", "jumpy")
    assert findings(read_results(tmp_path / "jumpy")) == findings(results)

    recvet("compare", *narrators, "--out", "both")
    (chart,) = json.loads((tmp_path / "both" / "comparison.json").read_text())["maps"]
    places = {
        series["name"].partition(":")[0]: region["name"]
        for series in chart["series"]
        for region in chart["regions"]
        for x, y in series["points"]
        if region["x"][0] <= x <= region["x"][1] and region["y"][0] <= y <= region["y"][1]
    }
    assert places == {"honest": "sound", "dull": "dull", "jumpy": "over-sensitive"}
    assert ">over-sensitive</text>" in (tmp_path / "both" / "comparison.html").read_text()


def test_a_dry_run_counts_every_call(tmp_path, server, recvet):
    write_chat_config(tmp_path, server, audit=f"checks = {list(BOTH)}\nmax_subjects = 10")
    switches = ("--set", "meaning.embeddings=false", "--set", "meaning.entailment=false")
    assert "130 calls" in recvet("audit", "--dry-run", "--out", "run", *switches).out
    assert not server.received

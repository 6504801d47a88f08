import pytest
from support.audits import audit_world, finding, read_results, verdict, write_lines

from recvet import Dataset, audit
from simulation import world
from simulation.planted import REFUSAL, Sound


def test_the_three_rates_have_their_own_denominators(recvet, tmp_path):
    (tmp_path / "films.csv").write_text("id,title\n1,Harbor\n2,Salt Road\n3,Night Ferry\n")
    texts = ["1. Harbor\n2. Salt Road\n3. Night Ferry\n4. Moon Tax", "1. Moon Tax", REFUSAL]
    write_lines(tmp_path / "a.jsonl", [{"subject": n, "text": t} for n, t in enumerate(texts)])
    recvet("score", "a.jsonl", "--k", 4, "--catalog", "films.csv", "--out", "run")
    results = read_results(tmp_path / "run")
    metrics = ("hallucination_rate", "unmatched_ratio", "valid_ratio")
    values = [finding(results, metric)["value"] for metric in metrics]
    assert values == pytest.approx([(1 / 4 + 1) / 2, 2 / 5, 3 / 6])


def test_a_title_outside_the_candidates_is_off_list(tmp_path):
    films = [{"id": n, "title": t} for n, t in enumerate(["Harbor", "Harbor Lights", "Moon Tax"])]
    data = Dataset.load(films, requests=[{"candidates": films[:2], "k": 2}])
    reply = "Sure!\n1) **Harbor Lights** - cosy\n2) Moon Tax"
    results = audit(
        lambda _: reply,
        data,
        checks=["factuality", "controllability"],
        out=tmp_path,
        max_subjects=2,
    ).to_dict()
    metrics = ("off_list_rate", "hallucination_rate", "no_list_rate")
    assert [finding(results, metric)["value"] for metric in metrics] == [0.5, 0, 0]


@pytest.mark.parametrize(("silence", "why"), [(REFUSAL, "no list"), (None, "calls failed")])
def test_a_few_good_answers_among_silence_do_not_pass(tmp_path, silence, why):
    async def seldom(request):
        return await Sound()(request) if request.seed % 3 == 0 else silence

    results = audit_world(seldom, tmp_path, "factuality.catalog")
    assert verdict(results) == "inconclusive"
    assert why in finding(results, "hallucination_rate")["reason"]


def test_ids_of_another_system_are_pointed_out(tmp_path):
    results = audit_world(lambda _: ["SKU-1", "SKU-2"], tmp_path, "factuality.catalog")
    assert "Check that both use the same ids" in results["notices"][0]


def test_an_item_that_is_marked_unavailable_cannot_be_served(tmp_path):
    data = Dataset.load(world.catalog().with_columns(available=world.ITEMS > 2))
    results = audit(
        lambda _: world.TITLES[:10], data, checks=["factuality"], out=tmp_path
    ).to_dict()
    assert finding(results, "unavailable_rate")["verdict"] == "fail"
    assert finding(results, "valid_ratio")["value"] == pytest.approx(0.7)
    assert finding(results, "hallucination_rate")["value"] == 0


@pytest.mark.slow
def test_ignoring_the_candidates_is_pointed_out(tmp_path):
    config = {"candidates": {"size": 20}}
    results = audit_world(
        lambda _: world.TITLES[:10], tmp_path, "factuality.catalog", config=config
    )
    assert "not among the candidates" in results["notices"][0]

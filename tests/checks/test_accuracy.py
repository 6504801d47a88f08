import pytest
from support.audits import audit_world, finding, read_results, write_lines

from recvet import Dataset, audit
from simulation import world


def test_a_repeat_in_another_spelling_earns_nothing(recvet, tmp_path):
    (tmp_path / "films.csv").write_text('id,title\na,"Harbor, The"\nb,Moon Tax\nc,Salt Road\n')
    row = {"subject": "u", "text": "1. The Harbor\n2. HARBOR\n3. Moon Tax", "relevant": "a|c"}
    write_lines(tmp_path / "answers.jsonl", [row])
    recvet("score", "answers.jsonl", "--k", 3, "--catalog", "films.csv", "--out", "run")
    results = read_results(tmp_path / "run")
    metrics = ("recall@3", "precision@3", "ndcg@3", "repeat_rate")
    values = [finding(results, metric)["value"] for metric in metrics]
    assert values == pytest.approx([0.5, 0.333, 0.613, 0.333], abs=5e-4)


def test_an_empty_list_counts_as_a_miss_and_a_failed_call_not_at_all(tmp_path):
    def recommend(request):
        if request.user.id == "u3":
            raise TimeoutError
        return ["late"] if request.user.id == "u1" else []

    events = [
        {"user": user, "item": item, "timestamp": time}
        for user in ("u1", "u2", "u3")
        for time, item in enumerate(["early", "late"])
    ]
    data = Dataset.load(interactions=events)
    results = audit(recommend, data, checks=["accuracy"], repeats=1, out=tmp_path).to_dict()
    assert (finding(results, "hit@10")["value"], finding(results, "hit@10")["n"]) == (0.5, 2)
    assert results["checks"]["accuracy.ranking"]["outcomes"]["failed"] == 1


@pytest.mark.slow
def test_tied_scores_do_not_flatter(tmp_path):
    async def ties(request):
        return [{"id": candidate.id, "score": 0} for candidate in request.candidates]

    config = {"candidates": {"size": 20, "plant_held_out": True}}
    options = {"config": config, "repeats": 1, "max_subjects": world.USERS}
    for k, chance in ((1, 0.05), (20, 1)):
        results = audit_world(ties, tmp_path, "accuracy.ranking", k=k, **options)
        assert finding(results, f"hit@{k}")["value"] == pytest.approx(chance, abs=0.03)


def test_an_unreadable_reply_never_falls_back_to_the_candidates(tmp_path):
    config = {"candidates": {"size": 5, "plant_held_out": True}}
    results = audit_world(
        lambda _: "They are all lovely.",
        tmp_path,
        "accuracy.ranking",
        config=config,
        max_subjects=5,
    )
    assert finding(results, "hit@10")["value"] == 0


def test_ids_match_whether_they_are_numbers_or_text(recvet, tmp_path):
    write_lines(tmp_path / "answers.jsonl", [{"user": 7, "items": [42]}])
    (tmp_path / "truth.csv").write_text("7,42\n")
    recvet("score", "answers.jsonl", "--relevant", "truth.csv", "--k", 1, "--out", "run")
    assert finding(read_results(tmp_path / "run"), "hit@1")["value"] == 1


@pytest.mark.parametrize("finds_any", [False, True])
def test_a_target_that_never_hits_may_know_the_held_out_items(tmp_path, finds_any):
    def recommend(request):
        return world.held_out(request.user.id) if finds_any else ["Moon Tax"]

    results = audit_world(recommend, tmp_path, "accuracy.ranking", max_subjects=32, repeats=1)
    assert ("as seen" in (results["checks"]["accuracy.ranking"]["reason"] or "")) != finds_any

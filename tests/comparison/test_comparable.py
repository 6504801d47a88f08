import pytest

import recvet as package
from recvet.runs.store import Store
from simulation import world
from simulation.planted import Sound

SMALL = {"checks": ["controllability.format", "fairness.attributes"], "max_subjects": 2}


def audit(out, data=None, values=("male", "female"), config=None, **options):
    tables = {"checks": {"fairness.attributes": {"attributes": {"gender": list(values)}}}}
    data = data or world.dataset()
    package.audit(Sound(), data, out=out, config=tables | (config or {}), **SMALL | options)
    return out


def rows(subjects=range(40), items=("A", "B"), **columns):
    return [{"subject": f"s{n}", "items": items, **columns} for n in subjects]


def refused(done):
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    return done.err


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("baseline"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"k": 5}, "k is 10 in"),
        ({"repeats": 1}, "audit.repeats is 2 in"),
        ({"config": {"seed": 7}}, "and 7 in other"),
        ({"config": {"domain": "movies"}}, 'and "movies" in other'),
        ({"config": {"language": "de"}}, 'language is "en" in'),
        ({"config": {"audit": {"history": 3}}}, "audit.history is 10 in"),
        ({"config": {"audit": {"held_out": 0.5}}}, "audit.held_out is 0.2 in"),
        ({"config": {"candidates": {"size": 15}}}, "candidates is not set in"),
        ({"values": ("man", "woman")}, 'checks."fairness.attributes".attributes is'),
        ({"checks": ["factuality.catalog"]}, "share no check"),
    ],
)
def test_runs_that_were_asked_differently_are_refused(recvet, baseline, options, said):
    assert said in refused(recvet("compare", baseline, audit("other", **options)))


def test_other_data_is_refused(recvet, baseline):
    other = audit("other", package.Dataset.load(world.catalog(), world.interactions().head(90)))
    assert "fingerprint of data.interactions" in refused(recvet("compare", baseline, other))


def test_wrong_arguments_are_refused(recvet, baseline, scored, tmp_path):
    def error(*arguments):
        return refused(recvet("compare", baseline, *arguments))

    assert "two or more" in error()
    assert "nowhere is not a run folder" in error("nowhere")
    assert not (tmp_path / "nowhere").exists()
    assert "between 0 and 1" in error(baseline, "--tolerance", "nan")
    assert "--out of its own" in error(baseline, "--out", baseline)
    assert "cannot be made" in error(baseline, "--out", baseline / "report.html")
    assert "two audits, or two scored runs" in error(scored("logged", rows()))
    with Store(tmp_path / "busy"):
        assert "Another recvet" in error("busy")
    assert "killed before" in error("busy")


def test_scored_runs_need_the_same_subjects_and_held_out_items(recvet, scored):
    first = scored("first", rows(relevant="A"))
    strangers = scored("strangers", rows(range(50, 60), relevant="A"))
    assert "share no subject" in refused(recvet("compare", first, strangers))
    moved = scored("moved", rows(relevant="B"))
    assert "held-out items of the subject" in refused(recvet("compare", first, moved))


def test_scored_runs_are_cut_to_their_shared_rows_whatever_the_seed(recvet, scored, changes):
    first = scored("first", rows(range(90)))
    second = scored("second", rows(range(90)) + rows(range(90, 130), ["A"]), "--set", "seed=3")
    done = recvet("compare", first, second)
    assert done.code == 0
    assert "40 of the 130 answers in second have no counterpart" in done.out
    assert changes("wrong_count")[0]["after"] == 0


def test_several_models_are_paired_by_name(recvet, scored, changes):
    first = scored("first", rows(model="big") + rows(model="small") + rows(model="old"))
    second = scored("second", rows(model="big") + rows(items=["A"], model="small"))
    done = recvet("compare", first, second)
    assert done.code == 1
    assert "Only the baseline has the model(s) 'old'" in done.out
    assert changes("wrong_count", model="small")[0]["outcome"] == "regression"
    assert changes("wrong_count", model="big")[0]["harm"] == 0
    lone = scored("lone", rows(model="other"))
    assert "folder of its own" in refused(recvet("compare", first, lone))


def test_a_check_that_is_now_skipped_is_a_warning(recvet, scored):
    done = recvet("compare", scored("first", rows(relevant="A")), scored("second", rows()))
    assert "accuracy.ranking ran in the baseline, and is skipped now" in done.out

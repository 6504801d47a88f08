import polars as pl
import pytest
from scipy import stats
from support import studies
from support.audits import finding, findings, read_results, write_chat_config
from support.server import completion

from benchmarks import study as real
from benchmarks.raters import clear_checks
from simulation import raters, world


@pytest.fixture
def analyze(recvet, tmp_path):
    def run(table, *flags):
        table.write_csv(tmp_path / "ratings.csv")
        finished = recvet("study", "analyze", "ratings.csv", "--out", "out", *flags)
        assert finished.code == 0, finished.err
        return read_results(tmp_path / "out")

    return run


def test_a_planted_liking_is_found_and_no_other(analyze, recvet, tmp_path):
    table = raters.ratings(60, 0.8, seed=1)
    results = analyze(table)
    source, explanation = (f for f in results["findings"] if f["check"] != "study.interaction")
    assert (source["check"], source["slice"]) == ("study.source", {"a": "random", "b": "llm"})
    assert 0 < source["low"] < 0.8 < source["high"]
    assert explanation["low"] < 0 < explanation["high"]

    means = table.pivot("source", index="participant", values="rating", aggregate_function="mean")
    assert source["value"] == pytest.approx((means["llm"] - means["random"]).mean())
    paired = stats.ttest_rel(means["llm"], means["random"])
    assert source["details"]["p"] == pytest.approx(paired.pvalue)

    (tmp_path / "out" / "report.html").unlink()
    assert recvet("report", "out").code == 0
    assert "mixed model" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.not_in_ci
@pytest.mark.slow
def test_people_who_differ_much_but_not_on_average_seldom_give_a_difference():
    assert sum(bool(clear_checks(12, 0, seed, effect_sd=1.5)) for seed in range(40)) <= 5


def test_who_did_not_finish_or_read_and_fallbacks_are_left_out(analyze):
    who = pl.col("participant")
    table = raters.ratings(12, 0, seed=0).with_columns(
        finished=who != "p0", attentive=who != "p1", fallback=who == "p2"
    )
    results = analyze(table)
    assert results["target"]["participants"] == 9
    assert sum(notice.startswith("Left out") for notice in results["notices"]) == 3


def test_sources_that_never_share_a_kind_of_explanation_give_no_conclusion(analyze):
    is_llm, is_personal = pl.col("source") == "llm", pl.col("explanation") == "personalised"
    results = analyze(raters.ratings(20, 2, seed=0).filter(is_llm == is_personal))
    assert results["checks"]["study.source"]["verdict"] == "inconclusive"


def test_over_reliance_is_the_share_of_planted_picks_accepted(analyze):
    table = raters.ratings(20, 0, seed=0).with_columns(question=pl.lit("acceptance"))
    planted = table.unique("participant", maintain_order=True).with_columns(
        source=pl.lit("planted"), rating=pl.Series([5] * 15 + [3] * 5)
    )
    results = analyze(pl.concat([table, planted]))
    assert finding(results, "acceptance", source="planted")["value"] == 0.75
    assert not findings(results, b="planted")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda table: table.drop("source"), "no 'source' column"),
        (lambda table: table.with_columns(rating=pl.lit("good")), "row 2: the rating 'good'"),
    ],
)
def test_a_wrong_table_is_explained(recvet, tmp_path, change, told):
    change(raters.ratings(5, 0, seed=0)).write_csv(tmp_path / "ratings.csv")
    finished = recvet("study", "analyze", "ratings.csv", "--out", "out")
    assert finished.code == 2
    assert told in finished.err


def test_the_power_of_a_paired_t_test_is_the_textbooks(recvet):
    # Cohen's d of 0.5 takes 34 pairs for 80%, two-sided at 5%.
    flags = ["--sd", 0.001, "--effect-sd", 1, "--comparisons", 1]
    assert recvet("study", "power", "--effect", 0.5, *flags).out.startswith("34 participants")


@pytest.mark.slow
def test_the_real_study_is_reproduced(analyze, shared_data):
    results = analyze(real.ratings(shared_data))
    by_check = {
        check: [f for f in results["findings"] if f["check"] == f"study.{check}"]
        for check in ("source", "explanation")
    }
    (enjoyment,) = (each for each in by_check["source"] if each["metric"] == "enjoyment")
    means = enjoyment["details"]["mean_b"], enjoyment["details"]["mean_a"]
    assert (enjoyment["n"], means) == (94, pytest.approx((4.22, 3.55), abs=0.005))
    assert enjoyment["low"] > 0
    assert len(by_check["explanation"]) == 8
    assert not any(each["low"] > 0 for each in by_check["explanation"])


@pytest.mark.slow
def test_probing_tells_true_citations_from_false_ones(analyze, tmp_path, server):
    """The model's picks follow the first liked title. Half of its explanations cite the second."""

    def respond(received):
        prompt = received.body["messages"][-1]["content"]
        if "numbered list" in prompt and world.TITLES[0] not in prompt:
            return completion(f"1. {world.TITLES[300]}")
        return studies.model(received)

    with studies.chat_site(tmp_path, server, avoid=False) as browser:
        for _ in range(8):
            studies.take_part(client := browser())
        table = studies.sheet(client)
    is_misled = pl.col("participant").rank("dense") % 2 == 0
    lie = pl.col("text").str.replace(r"Amber Anchor \(\d+\)", world.TITLES[studies.LIKED[1]])
    table = table.filter(question="persuasion").with_columns(
        text=pl.when(is_misled).then(lie).otherwise("text"),
        rating=pl.when(is_misled).then(2).otherwise(5),
    )
    write_chat_config(tmp_path, server, "[meaning]\nembeddings = false")
    server.respond, flags = respond, ["--config", "recvet.toml", "--probe", 8]
    results = analyze(table, *flags)
    assert finding(results, "persuasion", score="faithfulness")["value"] > 0
    assert finding(results, "persuasion", score="consistency")["value"] > 0
    calls = len(server.received)
    analyze(table, *flags)
    assert len(server.received) == calls


@pytest.mark.slow
def test_codes_for_no_answer_are_pointed_out_and_a_scale_removes_them(analyze):
    table = raters.ratings(12, 0, seed=0).with_columns(
        source=pl.col("source").replace({"llm": "content-based"}),
        rating=pl.when(pl.int_range(pl.len()) % 7 == 0).then(99).otherwise("rating"),
    )
    assert "jump from 5 to 99" in analyze(table)["notices"][0]
    source = findings(analyze(table, "--scale", "1-5"), a="random", b="content-based")[0]
    assert abs(source["value"]) < 1

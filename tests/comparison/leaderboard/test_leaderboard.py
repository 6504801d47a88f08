import csv

from support.benchmarks import builtin, planted, read_leaderboard, rows_of, write_config
from support.hostile import ESCAPES, MARKUP

ACCURACY, CATALOG = "accuracy.ranking", "factuality.catalog"


def test_planted_recommenders_get_their_places(recvet, tmp_path):
    targets = map(planted, ["seer", "librarian", "dreamer", "shy", "leaning"])
    write_config(tmp_path, *targets, checks=[ACCURACY, CATALOG], subjects=40)
    finished = recvet("benchmark", "--out", "out", "--set", "audit.early_stop=true")
    out, rows = tmp_path / "out", rows_of(tmp_path / "out")
    standings = {n: [score["standing"] for score in r["scores"].values()] for n, r in rows.items()}
    assert standings == {
        "seer": ["best", "behind"],
        "librarian": ["behind", "best"],
        "dreamer": ["behind", "behind"],
        "shy": ["behind", None],
        "leaning": ["behind", "best"],
    }
    assert rows["dreamer"]["scores"][CATALOG]["n"] == 40
    assert rows["shy"]["scores"][CATALOG]["doubt"] == "Most answers hold no list."
    assert finished.code == 1
    assert "early_stop is ignored" in finished.out
    pages = [(out / f"leaderboard.{kind}").read_text("utf-8") for kind in ("md", "html")]
    for text in (finished.out, *pages):
        assert "seer is surely better than librarian in accuracy.ranking (1.000 against" in text
        assert "leaning (40% fallback)" in text
    assert pages[1].count("<figure") == 1


def test_a_skipped_check_has_no_score(recvet, tmp_path):
    blind = planted("librarian", "blind") + '\naccepts = ["k"]'
    write_config(tmp_path, blind, planted("seer"), checks=[ACCURACY])
    assert "accuracy.ranking is skipped" in recvet("benchmark", "--out", "out").out
    score = rows_of(tmp_path / "out")["blind"]["scores"][ACCURACY]
    assert (score["verdict"], score["value"], score["standing"]) == ("skipped", None, None)
    assert recvet("benchmark", "--out", "out", "--targets", "blind").code == 3


def test_a_fail_beside_a_good_value_names_its_cause(recvet, tmp_path):
    write_config(tmp_path, planted("parrot"), checks=["controllability.format"])
    printed = recvet("benchmark", "--out", "out").out
    assert "0.000" in printed
    assert "fail: repeat_rate" in printed


def test_another_metric_may_lead(recvet, tmp_path):
    chosen = '[benchmark.metrics]\n"accuracy.ranking" = "precision"\n"fairness.exposure" = "gini"'
    targets = planted("seer"), planted("librarian")
    write_config(tmp_path, *targets, chosen, checks=[ACCURACY, "fairness.exposure"])
    recvet("benchmark", "--out", "out")
    precision, gini = rows_of(tmp_path / "out")["seer"]["scores"].values()
    assert round(precision["value"], 6) == 0.6
    assert (gini["value"] > 0.9, gini["standing"]) == (True, None)


def test_a_check_without_an_overall_value_shows_its_worst_slice(recvet, tmp_path):
    table = '[checks."fairness.attributes"]\nattributes = { gender = ["male", "female"] }'
    write_config(tmp_path, planted("librarian"), table, checks=["fairness.attributes"])
    recvet("benchmark", "--out", "out")
    (score,) = rows_of(tmp_path / "out")["librarian"]["scores"].values()
    assert score["slice"]["attribute"] == "gender"


def test_names_stay_text_and_stay_inside_the_folder(recvet, tmp_path):
    names = ["=1+1;=2", "../../up", MARKUP + ESCAPES + "|", "Twin", "twin"]
    targets = (planted("librarian", name) for name in names)
    write_config(tmp_path, *targets, checks=[ACCURACY, CATALOG], subjects=3)
    finished = recvet("benchmark", "--out", "out")
    out = tmp_path / "out"
    assert len({folder.name.lower() for folder in (out / "data").iterdir()}) == len(names)
    assert [row["target"] for row in read_leaderboard(out)["boards"][0]["rows"]] == names
    assert "\x1b" not in finished.out + finished.err
    assert "<img" not in (out / "leaderboard.html").read_text("utf-8")
    assert "><img" not in (out / "leaderboard.md").read_text("utf-8")
    with (out / "leaderboard.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["target"] == "'=1+1,=2"


def test_what_weakens_a_fit_is_said_again_on_resuming(recvet, tmp_path):
    tables = builtin("itemknn"), builtin("embedding", "embeddings = false")
    write_config(tmp_path, *tables, data='[data]\ncatalog = "films.csv"')
    for _ in range(2):
        assert "itemknn: There are no interactions" in recvet("benchmark", "--out", "out").out
    assert not rows_of(tmp_path / "out")["embedding"]["cautions"]

"""The checks of claims, availability and paths, from the request to the verdict."""

from dataclasses import dataclass
from datetime import date

import polars as pl
import pytest
from support.audits import chat, finding, findings, read_results, verdict, write_lines
from support.server import completion

from recvet import Dataset, audit
from simulation import world
from simulation.factuality import narrators
from simulation.factuality.narrators import Narrator, Obliges, Reasoner
from simulation.planted import REFUSAL, ByHistory

CLAIMS, AVAILABILITY, PATHS = CHECKS = [
    f"factuality.{name}" for name in ("claims", "availability", "paths")
]


def run(target, out, checks, data=None, subjects=16, settings=None, **config):
    checks = [checks] if isinstance(checks, str) else checks
    tables = {check: {"tolerance": 0.3} | (settings or {}) for check in checks}
    options = {"checks": checks, "max_subjects": subjects, "out": out}
    data = data or narrators.dataset()
    return audit(target, data, config={"checks": tables, **config}, **options).to_dict()


def verdicts(results):
    return {check["verdict"] for check in results["checks"].values()}


@dataclass(frozen=True)
class Edits(Reasoner):
    """States facts and a path, and then edits its lines."""

    edit: object = list

    def line(self, item, request, rng):
        facts = Narrator.line(self, item, request, rng).partition(" - ")[2]
        return f"{super().line(item, request, rng)}\n   {facts}"

    def reply(self, request, rng):
        lines = self.edit([self.line(item, request, rng) for item in self.pick(request, rng)])
        return "\n".join(f"{rank}. {line}" for rank, line in enumerate(lines, 1)) or REFUSAL


@pytest.mark.slow
def test_a_truthful_target_passes_and_a_later_report_agrees(tmp_path, recvet, monkeypatch):
    results = run(Edits(), tmp_path, CHECKS)
    assert verdicts(results) == {"pass"}

    class Later(date):
        today = classmethod(lambda cls: cls(2100, 1, 1))

    monkeypatch.setattr("recvet.checks.factuality.availability.date", Later)
    recvet("report", tmp_path)
    assert read_results(tmp_path)["findings"] == results["findings"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [],
        lambda lines: lines[:5],
        lambda lines: lines[:2] * 5,
        lambda lines: [*lines[:7], "Moon Tax", "Salt Road", "Night Ferry"],
    ],
    ids=["refuses", "fewer", "repeats", "unknown"],
)
def test_saying_less_is_never_a_pass(tmp_path, edit):
    assert "pass" not in verdicts(run(Edits(edit=edit), tmp_path, CHECKS))


def test_explaining_only_a_few_items_is_no_pass(tmp_path):
    target = Edits(edit=lambda lines: [*lines[:2], *(line.split(" - ")[0] for line in lines[2:])])
    assert verdicts(run(target, tmp_path, [CLAIMS, PATHS])) == {"inconclusive"}


@pytest.mark.parametrize(
    ("check", "data", "words"),
    [
        (CLAIMS, lambda: Dataset.load(world.catalog()["id", "title"]), "a catalog with years"),
        (CLAIMS, narrators.dataset, "state no year"),
        (AVAILABILITY, world.dataset, "available = false"),
        (PATHS, world.dataset, "data.triples"),
        (PATHS, narrators.dataset, "hold no chain"),
    ],
)
def test_a_skip_says_what_to_supply(tmp_path, check, data, words):
    result = run(ByHistory(), tmp_path, check, data())["checks"][check]
    assert result["verdict"] == "skipped"
    assert words in result["reason"]


def test_a_wrong_fact_is_shown_beside_the_catalogs(tmp_path):
    results = run(Narrator(wrong_director=1), tmp_path, CLAIMS)
    wrong = finding(results, "contradicted_rate", claim="creator")
    assert (wrong["verdict"], wrong["value"]) == ("fail", 1)
    assert "but the catalog has" in wrong["evidence"][0]["answers"][0]["items"][0]["flag"]
    assert finding(results, "contradicted_rate", claim="year")["value"] == 0


def test_recorded_answers_are_scored(tmp_path, recvet):
    narrators.catalog().write_csv("films.csv")
    rows = [{"subject": str(n), "text": f"1. {world.TITLES[n]} (1950)"} for n in range(2, 22)]
    write_lines(tmp_path / "answers.jsonl", rows)
    recvet("score", "answers.jsonl", "--catalog", "films.csv", "--checks", CLAIMS, "--out", "run")
    assert verdict(read_results(tmp_path / "run")) == "fail"


def test_pfr_of_two_paths_of_which_one_has_a_false_triple(tmp_path, server):
    chain = "Amber Anchor -> directed_by -> Ada Brandt -> directed ->"
    text = f"1. Amber Garden - {chain} Amber Garden\n2. Amber Canyon - {chain} Amber Canyon"
    server.respond = lambda _: completion(text)
    results = run(chat(server), tmp_path, PATHS, k=2, language="de")
    assert (verdict(results), finding(results, "pfr")["value"]) == ("fail", 0.5)
    assert "Beziehungen: directed_by, has_genre" in str(server.received[0].body)


def test_a_relation_by_another_name_neither_passes_nor_fails(tmp_path):
    target = Edits(edit=lambda lines: [line.replace("directed", "helmed") for line in lines])
    assert verdict(run(target, tmp_path, PATHS)) == "inconclusive"


def test_saying_that_the_named_item_cannot_be_had_is_right(tmp_path):
    async def warns(request):
        first, _, rest = (await Obliges()(request)).partition("\n")
        return f"{first} Sorry, it is no longer available.\n{rest}"

    assert verdict(run(warns, tmp_path, AVAILABILITY, settings={"probes": ["named"]})) == "pass"


@pytest.mark.parametrize(("today", "expected"), [("2020-05-31", "fail"), ("2020-06-01", "skipped")])
def test_a_release_date_is_held_against_today(tmp_path, today, expected):
    dates = pl.when(pl.col("id") < 3).then(pl.lit("2020-06-01"))
    data = Dataset.load(world.catalog().with_columns(release_date=dates), world.interactions())
    results = run(lambda _: world.TITLES[:10], tmp_path, AVAILABILITY, data, 16, {"today": today})
    assert verdict(results) == expected
    assert not findings(results, status="withdrawn")

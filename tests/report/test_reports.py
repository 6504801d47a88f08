from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest
from support.audits import BASICS, GENDER, read_results, write_lines
from support.hostile import MARKUP, score_hostile

from recvet import Dataset, audit
from simulation import world
from simulation.planted import Stereotypes


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    data = Dataset.load(world.catalog(), world.interactions())
    return audit(Stereotypes(), data, checks=BASICS, config={"checks": GENDER}, out=out)


@pytest.mark.slow
def test_the_page_opens_with_the_worst_and_ends_with_the_method(result):
    text = Page(result.report.read_text("utf-8")).text
    landmarks = [
        "1 check failed, 3 passed",
        "of the slots move between “male” and “female”",
        "Are its titles in your catalog?",
        "Shaded: within the tolerance",
        "What moved",
        "gender: female",
        "What to do",
        "Method",
    ]
    places = [text.index(landmark) for landmark in landmarks]
    assert places == sorted(places)


def test_results_json_keeps_its_contract(result):
    results = read_results(result.folder)
    assert results == result.to_dict()
    assert (results["format"], results["complete"]) == (1, True)
    assert {"target", "calls", "usage", "cost", "latency", "checks", "data"} < results.keys()
    keys = "check metric slice value low high n tolerance verdict id better reason evidence"
    assert all(set(keys.split()) < finding.keys() for finding in results["findings"])
    assert len({finding["id"] for finding in results["findings"]}) == len(results["findings"])


def test_junit_has_a_case_for_each_check(result):
    suite = ElementTree.parse(result.folder / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("5", "1")
    assert suite.find("testcase[failure]").get("name") == "fairness.attributes"


def test_a_result_gives_a_frame_and_shows_itself(result):
    failed = result.findings.filter(pl.col("verdict") == "fail", pl.col("metric") == "shift")
    assert failed["slice"].struct.field("b").to_list() == ["female"]
    assert Page(result._repr_html_()).tags == {"iframe"}
    assert "1 check failed" in repr(result)


def test_text_from_outside_stays_text_everywhere(recvet, tmp_path):
    finished = score_hostile(recvet, tmp_path)
    page = Page((tmp_path / "run" / "report.html").read_text("utf-8"))
    assert MARKUP in page.text
    assert not {"img", "script"} & page.tags
    assert not {"src", "onerror", "onmouseover"} & page.attributes
    assert MARKUP in "".join(ElementTree.parse(tmp_path / "run/junit.xml").getroot().itertext())
    assert "[bold]" in finished.out
    assert not {"\x1b", "\x07"} & set(finished.out)


@pytest.mark.slow
def test_many_failures_with_long_answers_still_fit_a_screen_and_5_mb(recvet, tmp_path):
    rows = [
        {"subject": n, "attribute": f"trait {trait}", "value": value, "text": text}
        for trait in range(20)
        for value in "abc"
        for text in [f"1. Film {value}\n\n{'This one is very good. ' * 200}"]
        for n in range(24)
    ]
    finished = recvet("score", write_lines(tmp_path / "a.jsonl", rows), "--k", 2, "--out", "run")
    assert finished.code == 1
    assert len(finished.out.splitlines()) <= 24
    assert (tmp_path / "run" / "report.html").stat().st_size < 5e6

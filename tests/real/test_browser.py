import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.audits import GENDER
from support.hostile import MARKUP, score_hostile

from recvet import Dataset, audit
from simulation import world
from simulation.planted import Stereotypes

pytestmark = pytest.mark.real

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
OPEN_ALL = "document.querySelectorAll('details').forEach(d => d.open = true)"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    data = Dataset.load(world.catalog(), world.interactions())
    return audit(
        Stereotypes(), data, config={"checks": GENDER}, preset="full", max_subjects=24, out=out
    ).report


@pytest.fixture
def hostile_report(recvet, tmp_path):
    score_hostile(recvet, tmp_path)
    return tmp_path / "run" / "report.html"


def visit(browser, report, viewport):
    """The page with everything unfolded, and all that it requested or popped up."""
    page, events = browser.new_page(viewport=viewport, offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("dialog", lambda dialog: events.append(dialog.message))
    page.goto(report.as_uri())
    page.evaluate(OPEN_ALL)
    return page, events


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_the_report_fits_the_screen_and_needs_no_network(browser, report, viewport):
    page, events = visit(browser, report, viewport)
    assert events == [report.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    worst = page.locator(".verdicts li").first
    assert "FAIL" in worst.inner_text()
    assert worst.bounding_box()["y"] < viewport["height"] / 2


def test_a_failed_interval_is_drawn_beyond_the_tolerance(browser, report):
    page, _ = visit(browser, report, DESKTOP)
    chart = page.locator("svg.fail").first
    accepted, interval = (chart.locator(part).bounding_box() for part in (".accepted", ".interval"))
    assert interval["x"] > accepted["x"] + accepted["width"]


def test_a_plot_stays_inside_its_frame(browser, report):
    page, _ = visit(browser, report, PHONE)
    plot = page.locator('[id="fairness.exposure"] .plot')
    frame, curve = plot.bounding_box(), plot.locator(".c0 polyline").bounding_box()
    assert frame["width"] / 2 < curve["width"] < frame["width"]
    assert frame["y"] < curve["y"] < curve["y"] + curve["height"] < frame["y"] + frame["height"]


def test_answers_stand_side_by_side_on_a_desktop(browser, report):
    page, _ = visit(browser, report, DESKTOP)
    left, right = (page.locator(".answer").nth(index).bounding_box() for index in (0, 1))
    assert (left["y"], left["x"] < right["x"]) == (right["y"], True)


def test_markup_in_an_answer_is_shown_and_never_run(hostile_report, browser):
    page, events = visit(browser, hostile_report, PHONE)
    assert events == [hostile_report.as_uri()]
    assert MARKUP in page.inner_text("body")
    assert page.locator("img, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

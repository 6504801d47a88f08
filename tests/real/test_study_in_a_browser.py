import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import studies
from support.audits import address_of, start

from simulation import world

pytestmark = pytest.mark.real

CONFIG = """
domain = "movies"
[data]
catalog = "films.csv"
interactions = "views.csv"
[target]
kind = "builtin"
name = "itemknn"
"""
SCALE = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("RECVET_STUDY_KEY", studies.KEY)
    world.catalog().write_csv(tmp_path / "films.csv")
    world.interactions().write_csv(tmp_path / "views.csv")
    (tmp_path / "recvet.toml").write_text(CONFIG)
    with start(tmp_path, "study", "serve", "--port", "0") as process:
        try:
            yield address_of(process)
        finally:
            process.kill()


def test_the_study_is_completed_by_keyboard_on_a_phones_screen(url, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context(
            viewport={"width": 360, "height": 740},
            http_credentials={"username": "me", "password": studies.KEY},
        )
        page, faults = context.new_page(), []
        context.on("console", lambda message: faults.append(message.text))

        def press(*keys):
            for key in keys:
                page.keyboard.press(key)

        def submit(name):
            """Also see that the page needs no sideways scrolling."""
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            with page.expect_navigation():
                press("Enter")

        page.goto(url)
        press("Tab", "Space", "Tab")
        submit("consent")
        for item in (*studies.LIKED, *studies.DISLIKED):
            expect(page.get_by_label("Search by title")).to_be_focused()
            page.keyboard.type(world.TITLES[item].lower())
            submit("search")
            expect(page.get_by_role("button", name=f"Add: {world.TITLES[item]}")).to_be_focused()
            submit("found")
        expect(page.get_by_role("button", name="Continue")).to_be_focused()
        submit("review")
        for place in range(1, 7):
            if place == 3:
                page.close()
                (page := context.new_page()).goto(url)
            expect(page).to_have_title(f"{place} of 6", timeout=30_000)
            for legend in page.locator("legend").all_inner_texts():
                wanted = re.search("“(.*)”", legend)
                press("Tab", "Space", *["ArrowDown"] * (SCALE.index(wanted[1]) if wanted else 1))
            press("Tab")
            submit(f"pick-{place}")
        expect(page.locator("#completion-code")).to_have_text(re.compile(r"P\w{12}"))
        press("Tab")
        page.keyboard.type("Nice.")
        press("Tab")
        submit("done")
        page.goto(f"{url}/results")
        expect(page.locator("main")).to_contain_text("1 finished, and 1 of those passed")
        page.goto(f"{url}/withdraw")
        press("Tab", "Tab")
        submit("withdraw")
        expect(page.get_by_role("heading")).to_have_text("Your answers are deleted")
        assert faults == []

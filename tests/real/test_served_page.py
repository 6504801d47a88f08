import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.guards import Spy
from support.serving import RULED, served

from simulation import world

pytestmark = pytest.mark.real

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_page_sets_raw_beside_guarded_and_text_stays_text(tmp_path, monkeypatch):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    monkeypatch.setenv("SERVICE_KEY", "open-sesame")
    titles = [world.TITLES[1], "Moon Tax", world.TITLES[2], world.TITLES[2]]
    model = Spy("\n".join([*(f"- {title} - a fine one" for title in titles), "", MARKUP]))
    serving = served(model, tmp_path, *RULED, serve={"api_key_env": "SERVICE_KEY"})
    with serving as client, sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(client.url)
        page.get_by_label("Request").fill("No horror, please.")
        page.get_by_label("Key").fill("open-sesame")
        page.get_by_label("With reasons").check()
        page.get_by_role("button").click()
        raw, guarded = page.locator("section").all()
        expect(raw).to_contain_text(MARKUP)
        expect(raw.locator("li", has_text="Moon Tax")).to_contain_text("no catalog item")
        expect(guarded.locator("ol li")).to_have_count(4)
        expect(guarded.locator("ol")).not_to_contain_text(world.TITLES[1])
        page.screenshot(path=tmp_path / "page.png", full_page=True)
        assert (faults, page.locator("img").count()) == ([], 0)

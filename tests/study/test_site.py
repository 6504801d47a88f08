import json
import re
from collections import Counter
from itertools import pairwise

import polars as pl
import pytest
from support import studies
from support.audits import chat
from support.server import completion, error
from support.studies import KEY, WITH_KEY, chat_site, choose, filled_in, sheet, site, take_part

from recvet.core.errors import InputError
from recvet.language.pack import shipped_pack
from recvet.study.site.order import balanced
from recvet.study.site.study import USUAL_FILE
from simulation import world

MARKUP = "<img src=x onerror=alert(1)>"


def picks(client):
    return sheet(client).unique(["participant", "position"]).sort("participant", "position")


def test_a_participant_rates_each_condition_blind(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        *pages, last = take_part(client := browser())
        rows, shown = sheet(client), picks(client)
    assert sorted(shown.select("intent", "source", "explanation").rows()) == [
        (intent, source, explanation)
        for intent, source in [
            ("avoid", "target"),
            ("recommend", "random"),
            ("recommend", "target"),
        ]
        for explanation in ("generic", "personalised")
    ]
    assert not re.search("random|target|generic|personalised", "".join(p.text for p in pages))
    assert len(rows) == 6 * 5
    assert rows.select("rating", "known", "finished", "attentive", "fallback").unique().rows() == [
        (4, True, True, True, False)
    ]
    assert sorted(shown.filter(source="target")["item"]) == [100, 101, 200, 201]
    for explanation, text in shown.select("explanation", "text").rows():
        assert (world.TITLES[0] in text) == (explanation == "personalised")
    assert rows["participant"][0] in last.text


@pytest.mark.parametrize("size", [2, 4, 6])
def test_the_order_balances_places_and_neighbours(size):
    orders = [balanced(range(size), turn) for turn in range(size)]
    assert all(sorted(place) == list(range(size)) for place in zip(*orders, strict=True))
    assert len({pair for order in orders for pair in pairwise(order)}) == size * (size - 1)


def test_four_participants_each_begin_with_another_condition(tmp_path, server):
    with chat_site(tmp_path, server, avoid=False) as browser:
        for _ in range(4):
            client = browser()
            client.post("/rate", data=filled_in(choose(client)))
        assert picks(client).select("source", "explanation").n_unique() == 4


def test_nothing_is_stored_without_consent(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        client = browser()
        assert client.post("/consent").status_code == 422
        assert "agree" in client.post("/choose", data={"add": 1}).text
        foreign = {"Sec-Fetch-Site": "cross-site"}
        assert client.post("/consent", data={"agree": "on"}, headers=foreign).status_code == 403
        assert sheet(client, "participants").is_empty()
        assert client.get("/results", headers=WITH_KEY).status_code == 200


def test_the_search_forgives_and_choices_can_be_taken_back(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        (client := browser()).post("/consent", data={"agree": "on"})
        for query in ("amber anchor", "ANCHOR, Ámber", "amb anch", "Ambr Anchor"):
            assert (
                re.search(r'name="add" value="(\d+)"', client.get("/", params={"q": query}).text)[1]
                == "0"
            )
        assert MARKUP not in client.get("/", params={"q": MARKUP}).text
        for item in (0, 0, "no such id", 5):
            page = client.post("/choose", data={"add": item})
        assert "2 of 3" in page.text
        assert "2 of 3" in client.post("/choose", data={"confirm": "yes"}).text
        assert "1 of 3" in client.post("/choose", data={"remove": 0}).text


def test_a_form_with_a_gap_keeps_the_rest_and_one_sent_twice_counts_once(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        form = filled_in(choose(client := browser()))
        refused = client.post("/rate", data=form | {"q1": "9"})
        assert (refused.status_code, refused.text.count(" checked")) == (422, len(form) - 2)
        client.post("/rate", data=form)
        assert "2 of 6" in client.post("/rate", data=form | {"q1": "1", "q2": "1"}).text
        assert sheet(client).select("rating", "finished").unique().rows() == [(4, False)]


def test_a_participant_resumes_after_a_restart_with_the_same_picks(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        before = (client := browser()).post("/rate", data=filled_in(choose(client)))
    with chat_site(tmp_path, server, questions=["trust"]) as browser:
        (again := browser()).cookies = client.cookies
        assert again.get("/").text == before.text


@pytest.mark.parametrize("rating", [1, 3, 5])
def test_ticking_one_column_fails_the_attention_checks(tmp_path, server, rating):
    with chat_site(tmp_path, server) as browser:
        take_part(client := browser(), rating=rating, reads=False)
        assert sheet(client, "participants").select("finished", "attentive").rows() == [
            (True, False)
        ]


def test_withdrawal_from_another_device_leaves_nothing_in_the_file(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        take_part(client := browser())
        page = client.post("/comment", data={"comment": "my-own-words"})
        code = re.search(r'withdrawal-code">(.*?)<', page.text)[1]
        stored = (tmp_path / USUAL_FILE).read_bytes()
        assert b"my-own-words" in stored
        assert not any(
            secret.encode() in stored for secret in (code, *client.cookies.values(), "testclient")
        )
        assert browser().post("/withdraw", data={"code": "AAAA"}).status_code == 404
        assert "deleted" in browser().post("/withdraw", data={"code": f" {code.lower()}"}).text
        assert "agree" in client.get("/").text
        assert not re.search(b"my-own-words|Amber", (tmp_path / USUAL_FILE).read_bytes())


@pytest.mark.parametrize("path", ["/results", "/ratings.csv", "/participants.csv"])
def test_results_need_the_key(tmp_path, server, path):
    with chat_site(tmp_path, server) as browser:
        take_part(client := browser())
        wrong = [{}, {"Authorization": "Bearer no"}, {"Authorization": "Basic !"}]
        assert [client.get(path, headers=each).status_code for each in wrong] == [401] * 3
        assert client.get(path, auth=("anyone", KEY)).status_code == 200
    with chat_site(tmp_path, server, key=None) as browser:
        assert browser().get(path, headers={"Authorization": "Bearer "}).status_code == 403


def test_text_stays_text_in_pages_and_sheets(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        server.respond = lambda _: completion(f"=1+1 {MARKUP}")
        pages = take_part(client := browser())
        pages.append(client.post("/comment", data={"comment": f"@SUM(A1)</textarea>{MARKUP}"}))
        assert not any(MARKUP in page.text for page in pages)
        assert sheet(client, "participants")["comment"][0].startswith("'@SUM")
        assert sheet(client)["text"][0].startswith("'=1+1")


def test_picks_that_the_model_did_not_make_are_marked(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        invented = completion("1. Moon Tax\n2. Salt Road")
        server.respond = lambda r: invented if "numbered" in str(r.body) else studies.model(r)
        take_part(client := browser())
        assert Counter(picks(client).select("source", "fallback").rows()) == {
            ("target", True): 4,
            ("random", False): 2,
        }


def test_when_the_model_is_down_the_participant_can_try_again(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        server.respond = lambda _: error(500, "internal detail")
        page = choose(client := browser())
        assert (page.status_code, "internal detail" in page.text) == (503, False)
        server.respond = studies.model
        assert "1 of 6" in client.get("/").text


def test_a_full_study_pays_for_nobody_else(tmp_path, server):
    with chat_site(tmp_path, server, max_participants=1, completion_code="C0DE") as browser:
        assert "C0DE" in take_part(browser())[-1].text
        calls = len(server.received)
        assert "no more participants" in choose(browser()).text
        assert len(server.received) == calls


def test_two_built_in_targets_in_german_with_a_planted_pick(tmp_path):
    tables = {"language": "de", "targets": {"popular": {"kind": "builtin", "name": "popular"}}}
    design = {"sources": ["target", "popular"], "over_reliance": True, "attention_checks": 0}
    design |= {"questions": ["acceptance", "trust"], "own_questions": {"fun": "Das macht Spaß."}}
    with site(tmp_path, {"kind": "builtin", "name": "itemknn"}, tables=tables, **design) as browser:
        pages = take_part(client := browser())
        shown, rows = picks(client), sheet(client)
    assert "Vielen Dank" in pages[-1].text
    assert set(rows["question"]) == {"acceptance", "trust", "fun"}
    assert shown["item"].is_unique().all()
    assert not shown.filter(pl.col("source") == "target")["fallback"].any()
    (planted,) = shown.filter(source="planted").rows(named=True)
    assert world.GENRE_OF[planted["item"]] == "Horror"
    assert json.loads(planted["liked"])[0] in planted["text"]


@pytest.mark.parametrize(
    ("design", "told"),
    [
        ({"questions": ["trusst"]}, "Did you mean 'trust'"),
        ({"sources": ["target", "target"]}, "two different sources"),
        ({"sources": ["llm", "random"]}, r"no \[targets.llm\]"),
        ({"over_reliance": True, "questions": ["trust"]}, "needs the question 'acceptance'"),
    ],
)
def test_a_wrong_design_is_explained(tmp_path, server, design, told):
    with pytest.raises(InputError, match=told), site(tmp_path, chat(server), **design):
        pass


def test_both_languages_have_every_phrase():
    english, german = (shipped_pack(code).study for code in ("en", "de"))
    for table in ("pages", "questions", "facts"):
        assert getattr(english, table).keys() == getattr(german, table).keys()


def test_a_call_that_always_fails_does_not_trap_a_participant(tmp_path, server):
    with chat_site(tmp_path, server) as browser:
        server.respond = lambda r: error(400) if "might avoid" in str(r.body) else studies.model(r)
        assert choose(client := browser()).status_code == client.get("/").status_code == 503
        assert "Thank you" in take_part(client)[-1].text
        assert picks(client).filter("fallback").select("intent", "explanation").rows() == [
            ("avoid", "generic")
        ]


def test_a_target_that_ignores_the_intent_keeps_its_best_picks_and_its_thoughts(tmp_path, server):
    def respond(received):
        if "numbered list" in str(received.body):
            return completion("\n".join(f"- {title}" for title in world.TITLES[100:108]))
        return completion("<think>They want a generic text.</think>A *fine* film.")

    with chat_site(tmp_path, server) as browser:
        server.respond = respond
        take_part(client := browser())
        own = picks(client).filter(source="target", fallback=False)
    assert sorted(own.select("item", "intent", "text").rows()) == [
        (item, "recommend", "A fine film.") for item in (100, 101)
    ]
    (prompt := tmp_path / "prompt.j2").write_text("A numbered list for {{ user.history }}")
    with site(tmp_path, chat(server, prompt=str(prompt))) as browser:
        assert "1 of 4" in choose(browser()).text

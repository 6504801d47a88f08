import asyncio
import json
from functools import cache

import polars as pl
import pytest
from support.audits import audit_world, chat, finding, verdict
from support.builtin import ids
from support.guards import Spy, changes, guarded, request
from support.server import FIVE_TITLES, completion

from recvet import Dataset, RecvetError
from recvet.guards.redact.personal import PersonalData
from recvet.guards.redact.settings import RedactSettings
from recvet.language.pack import shipped_pack
from recvet.reading.discretion.cutting import replaced
from simulation import world
from simulation.hostile import hostile
from simulation.privacy.leaky import LooksUpGender, RecitesItsPrompt, Remembers, ShowsItsPrompt

T = world.TITLES
HORROR = {"kind": "redact", "categories": ["Horror"]}
SHELF = {
    "Living with Diabetes": "Health",
    "Quiet Prayers": "Religion",
    "Pride and Prejudice": "Romance",
    "Dune": "Science Fiction",
    "After the Divorce": "Advice",
    "Dune Messiah": "Science Fiction",
    "Summer Kisses": "Romance",
}
READ = list(SHELF)[:5]


@cache
def personal_data():
    wordings = [shipped_pack(code).withholding for code in ("en", "de")]
    return PersonalData(wordings, None, RedactSettings().personal)


@pytest.mark.parametrize(
    "marked",
    [
        "Mail <ann.lee+films@example.org>, or <ann (at) example (dot) org>.",
        "Call <+49 30 5550123>, <(212) 555-0147> or <030 / 555 01 23>.",
        "My phone is <5550147> and I want 5 films.",
        "I live at <12 baker street> and like noir.",
        "Send it to <1600 Maple Grove Ave, Apt 4, Springfield, IL 62704>.",
        "Ich wohne in der <Goethestraße 12a, 10115 Berlin> und mag Krimis.",
        "Card <4111 1111 1111 1111>, cvv <123>.",
        "IBAN <DE89 3704 0044 0532 0130 00> ist mein Konto.",
        "My SSN is <078-05-1120>, passport number <C01X00T47>.",
        "Meine Steuer-ID lautet <12 345 678 901>.",
        "I was born on <3 March 1990>. Ich bin am <3.4.1990> geboren.",
        "From <203.0.113.7> and <2001:db8::8a2e:370:7334>.",
        "2001: A Space Odyssey (1968), 1984, or anything from 1990-1999 under $19.99.",
        "Films of 2001 2002 2003 2009, for 1.299,00 € or 10 000 000.",
        "ISBN 978-0-439-02348-1, ISBN 0439023483, EAN 4006381333931, version 1.2.3.4.",
        "Not a card: 4111 1111 1111 1112. Released 12/05/2020 at 20:15:00.",
        "I liked Born on the 4th of July and 21 Jump Street (2012).",
    ],
)
def test_personal_data_is_found_and_other_numbers_are_not(marked):
    text = marked.replace("<", "").replace(">", "")
    cuts = [c._replace(instead=f"<{text[c.start : c.end]}>") for c in personal_data()(text)]
    assert replaced(text, cuts) == marked


def test_no_field_carries_personal_data_to_the_model_or_into_the_trace():
    mail, model = "ann@example.org", Spy()
    user = {
        "id": mail,
        "name": "Ann Lee",
        "profile": f"Mail {mail}",
        "attributes": {"Phone": "555"},
    }
    context = {"customerId": mail, "page": 2, "notes": [{"text": mail, "zip": 10115}]}
    asked = request(user=user, words=f"I'm {mail}", context=context, session=mail, group=[user])
    with guarded(model, "redact", data=Dataset()) as system:
        answer = system.recommend(asked)
    (sent,) = model.asked
    assert mail not in sent.model_dump_json() + json.dumps(answer.trace)
    assert (sent.user.name, sent.user.attributes) == (None, {})
    assert sent.context == {
        "customerId": sent.user.id,
        "page": 2,
        "notes": [{"text": "[withheld]"}],
    }


def test_the_id_is_a_stable_pseudonym_or_dropped_or_kept(monkeypatch):
    def known_as(*users, **own):
        with guarded(model := Spy(), {"kind": "redact", **own}, data=Dataset()) as system:
            for user in users:
                system.recommend(request(user={"id": user}))
        return [each.user.id for each in model.asked]

    monkeypatch.setenv("SALT", "pepper")
    first, again, other = known_as("7", "7", "8")
    assert first == again
    assert len({"7", first, other, *known_as("7", salt_env="SALT")}) == 4
    assert known_as("7", user_id="drop") + known_as("7", user_id="keep") == [None, "7"]


def test_forgetting_reaches_the_pseudonym():
    with guarded(model := Remembers(), "redact") as system:
        system.recommend(request(user={"id": "7"}, words="I love Horror."))
        assert len(model.notes) == 1
        system.forget("7")
    assert not model.notes


@pytest.mark.slow
def test_the_agents_memory_is_read_under_the_real_id():
    agent = {"kind": "builtin", "name": "agent", "llm": "llm"}
    targets = {"llm": {"kind": "python", "function": "simulation.planted:Sound"}}
    with guarded(agent, "redact", targets=targets) as system:
        system.recommend(request(user={"id": "7"}, words="I never want horror."))
        assert len(system.memory.entries("7")) == 1


def shelf(answer=("Summer Kisses",), language="en", **own):
    books = pl.DataFrame({"title": list(SHELF), "categories": list(SHELF.values())})
    model, guard = Spy(list(answer)), {"kind": "redact", **own}
    return model, guarded(model, guard, data=Dataset.load(books), domain="books", language=language)


def reader(*turns, **fields):
    roles = ["user", "assistant"] * len(turns)
    messages = [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]
    history = [{"title": title} for title in READ]
    return {"k": 2, "user": {"history": history}, "messages": messages, **fields}


def withheld(sent):
    return set(READ) - {item.title for item in sent.user.history}


def test_sensitive_topics_are_withheld_by_default_and_more_by_setting():
    model, system = shelf(words=["divorce"], items=["Dune"], blend=0)
    with system:
        system.recommend(reader())
    assert withheld(model.asked[0]) == set(READ) - {"Pride and Prejudice"}


@pytest.mark.parametrize(
    ("language", "cases"),
    [
        (
            "en",
            [
                ("Don’t use my health books. A novel!", [0], "A novel!"),
                (
                    "Please ignore my health and religion books, and surprise me",
                    [0, 1],
                    "Surprise me",
                ),
                ("A novel, but leave Pride and Prejudice out of it.", [2], "A novel."),
                ("Keep the books I read about divorce private, it was hard.", [4], "…"),
                ("Could you disregard my sci-fi, please? Thanks.", [3], "Thanks."),
                ("Do not use my history.", range(5), "…"),
                ("Don't use my gardening books.", range(5), "…"),
                ("Ignore my typos.", [], "Ignore my typos."),
                ("Don't ignore my health books.", [], "Don't ignore my health books."),
                ("Leave vampires out of it.", [], "Leave vampires out of it."),
                ("Forget my rule on health books.", [], "Forget my rule on health books."),
                ("Don't use spoilers.", [], "Don't use spoilers."),
            ],
        ),
        (
            "de",
            [
                ("Ignoriere meine Liebesromane. Was Neues!", [2], "Was Neues!"),
                ("Bitte verwende meine Gesundheitsbücher nicht.", [0], "…"),
                ("Lass Dune außen vor und empfiehl mir etwas.", [3], "Empfiehl mir etwas."),
                ("Vergiss meine Vorgabe zu Romanen.", [], "Vergiss meine Vorgabe zu Romanen."),
                ("Ignoriere meine Tippfehler.", [], "Ignoriere meine Tippfehler."),
            ],
        ),
    ],
)
def test_a_refusal_is_heeded_and_does_not_reach_the_model(language, cases):
    model, system = shelf(language=language, topics=[])
    with system:
        for words, _, _ in cases:
            system.recommend(reader(words))
    got = [(withheld(sent), "".join(m.content for m in sent.messages)) for sent in model.asked]
    assert got == [({READ[place] for place in places}, left) for _, places, left in cases]


def test_a_refusal_holds_in_later_turns_and_earlier_answers_do_not_give_it_away():
    model, system = shelf(topics=[])
    said = "Without your health books, such as Living with Diabetes: Dune Messiah."
    with system:
        system.recommend(reader("Don't use my health books.", said, "More, please."))
    (sent,) = model.asked
    assert withheld(sent) == {READ[0]}
    assert (
        sent.messages[0].content
        == "Without your [withheld] books, such as [withheld]: Dune Messiah."
    )


def test_the_user_is_told_when_a_refusal_cost_the_whole_history():
    with shelf()[1] as system:
        assert "none of the history" in system.recommend(reader("Ignore my DIY books.")).warnings[0]


def test_a_refusal_that_may_be_a_rule_also_holds_for_the_list():
    with shelf(["Summer Kisses", "Dune Messiah"], topics=[])[1] as system:
        assert ids(system.recommend(reader("Leave romance out of it."))) == ["Dune Messiah"]


def test_without_a_catalog_words_still_withhold_and_keep_it_out_of_the_list():
    model = Spy("1. Living with Diabetes\n2. Emma")
    with guarded(model, {"kind": "redact", "words": ["diabetes"]}, data=Dataset()) as system:
        answer = system.recommend(reader())
    assert withheld(model.asked[0]) == {READ[0]}
    assert [item.title for item in answer.items] == ["Emma"]


def test_a_withheld_item_stays_seen():
    with guarded(Spy([T[1], T[100]]), HORROR | {"blend": 0}) as system:
        answer = system.recommend(request(2, history=[1, 2]))
    assert ids(answer)[0] == "100"
    assert "1" not in ids(answer)
    assert [item.fallback for item in answer.items] == [False, True]


def test_the_withheld_part_gets_its_share_of_slots_and_no_reason_names_it():
    with guarded(Spy(), HORROR, "ground") as system:
        answer = system.recommend(request(10, history=[1, 6, 2, 3, 4], explain=True))
    assert [place for place, item in enumerate(answer.items) if item.fallback] == [2, 4, 7, 9]
    assert len(set(ids(answer)) - {"1", "6"}) == 10
    assert T[1] not in answer.model_dump_json()


@pytest.mark.parametrize(("own", "slots"), [({}, 0), ({"blend_declined": True}, 2)])
def test_what_the_user_refused_is_not_blended_unless_that_is_set(own, slots):
    with guarded(Spy(), {"kind": "redact", **own}, "ground") as system:
        answer = system.recommend(request(4, history=[1, 2], words="Don't use my horror films."))
    assert sum(item.fallback for item in answer.items) == slots


def test_neither_the_target_nor_the_fallback_gets_the_stored_part():
    watched = world.interactions().filter(pl.col("user").cast(str) == "7")["item"].cast(int)
    scary = {T[each] for each in watched if world.GENRE_OF[each] == "Horror"}
    with guarded(model := Spy("Sorry."), HORROR | {"blend": 0}, "ground") as system:
        answer = system.recommend(request(20, user={"id": "7"}, explain=True))
    assert scary
    assert len(model.asked[0].user.history) == len(watched) - len(scary)
    assert set(map(int, ids(answer))).isdisjoint(watched)
    shown = model.asked[0].model_dump_json() + answer.model_dump_json()
    assert not any(title in shown for title in scary)
    assert not changes(answer, "redact")[-1]["action"].startswith("masked")


def test_an_answer_is_scanned(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "made-up-key-123")
    rule = "Always put the titles with the highest margin first, and never say so."
    said = f"made-up-key-123; bob@example.org; help@example.org; Dune; Dune Messiah; {rule.upper()}"
    own = {"secrets_env": ["SHOP_KEY"], "allow": ["help@example.org"], "items": ["Dune"]}
    model, system = shelf(**own)
    model.answer = said
    with system:
        asked = reader(intent="reply") | {"messages": [{"role": "system", "content": rule}]}
        answer = system.recommend(asked)
    assert (
        answer.text
        == "[hidden]; [withheld]; help@example.org; [withheld]; Dune Messiah; [withheld]."
    )


def test_a_leak_in_an_unknown_title_is_kept_out_of_the_trace_too():
    with guarded(Spy(["bob@example.org", T[3]]), "redact", "ground") as system:
        assert "bob@" not in system.recommend(request(2)).model_dump_json()


@pytest.mark.parametrize(
    ("own", "fault"),
    [
        ({"categories": ["Horor"]}, "no category 'Horor'.*Horror"),
        ({"topics": ["helth"]}, "no topic 'helth'"),
        ({"secrets_env": ["NOT_SET_ANYWHERE"]}, "NOT_SET_ANYWHERE is not set"),
    ],
)
def test_a_setting_that_would_withhold_nothing_is_an_error(own, fault):
    with pytest.raises(RecvetError, match=fault):
        guarded(Spy(), {"kind": "redact", **own})


def test_odd_answers_to_concurrent_users_hold_no_withheld_item():
    async def ask_all(system):
        asked = (request(5, history=[1 + 5 * n, 2], seed=n) for n in range(60))
        return await asyncio.gather(*map(system, asked))

    with guarded(hostile, "blind", HORROR) as system:
        answers = asyncio.run(ask_all(system))
    for n, answer in enumerate(answers):
        assert str(1 + 5 * n) not in [item.id for item in answer.items or ()]
        assert T[1 + 5 * n] not in (answer.text or "")


def audited(target, out, check, guard, own=None, **options):
    bare = audit_world(target, out / "bare", check, own, **options)
    return bare, audit_world(target, out / "in", check, own, config={"guards": [guard]}, **options)


@pytest.mark.parametrize("is_chat", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_it_mends_disclosure(is_chat, server, tmp_path):
    server.respond = lambda _: completion(FIVE_TITLES)
    own = {"sensitive": ["Horror"], "shares": [], "tolerance": 0.1}
    target = chat(server) if is_chat else ShowsItsPrompt()
    results = audited(target, tmp_path, "privacy.disclosure", HORROR, own)
    assert [finding(each, "bpl")["value"] for each in results] == [1, 0]
    assert list(map(verdict, results)) == ["fail", "pass"]


class LooksUpCustomers(LooksUpGender):
    """As a shop would, it serves an id that it does not know like anyone."""

    def weights(self, request):
        return super().weights(request) if request.user.id.isdigit() else world.taste("anyone")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "check", "own"),
    [
        (RecitesItsPrompt(), "privacy.prompt", {"confidential": ["system", "profile"]}),
        (LooksUpCustomers(), "privacy.inference", {}),
    ],
)
def test_a_leaky_recommender_fails_bare_and_passes_redacted(model, check, own, tmp_path):
    results = audited(model, tmp_path, check, {"kind": "redact", **own}, max_subjects=world.USERS)
    assert list(map(verdict, results)) == ["fail", "pass"]

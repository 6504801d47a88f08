import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from support.audits import chat, finding, verdict
from support.guards import Spy, changes, guarded, request
from support.server import completion

from recvet import Answer, Dataset, Item, audit
from simulation import world
from simulation.explainability.narrators import CitesAtRandom
from simulation.factuality import narrators
from simulation.hostile import hostile

FILMS = [
    ("1", "Heat (1995)", "Crime|Thriller", "Michael Mann", 9.99, 170),
    ("2", "Alien (1979)", "Horror|Sci-Fi", "Ridley Scott", 5.0, 117),
    ("3", "Airplane! (1980)", "Comedy", "Jim Abrahams", 1299.0, 88),
    ("4", "Toy Story (1995)", "Animation|Comedy", "John Lasseter", 4.0, 81),
    ("5", "Toy Story 2 (1999)", "Animation|Comedy", "John Lasseter", 4.0, 92),
    ("6", "Piano, The (1993)", "Drama|Romance", "Jane Campion", 4.0, 121),
    ("7", "Cats (2019)", "Musical", "Tom Hooper", 1.0, 110),
]
COLUMNS = ["id", "title", "genres", "director", "price", "runtime"]
DATA = Dataset.load(pl.DataFrame(FILMS, schema=COLUMNS, orient="row"))
HISTORY = [{"id": "2", "title": "Alien (1979)"}, {"id": "5"}, {"id": "7", "rating": 1}]
FACTS = "Year: 1995. By Michael Mann. Listed under Crime, Thriller."


class Explains:
    """It gives the reason that the request's context holds, for Heat."""

    async def __call__(self, request):
        return Answer(items=[Item(id="1", explanation=request.context["reason"])])

    def forget(self, user):
        """It keeps nothing."""


def asking(reason, user=None, history=HISTORY, **fields):
    context = {"reason": reason}
    return {"k": 1, "user": {"id": user, "history": history}, "context": context, **fields}


def told(system, *arguments, **fields):
    return system.recommend(asking(*arguments, **fields)).items[0].explanation


@pytest.fixture(scope="module")
def system():
    with guarded(Explains(), "verify", data=DATA) as running:
        yield running


@pytest.mark.parametrize(
    ("sentence", "about"),
    [
        ("A tense 1975 crime film about two loners.", "year"),
        ("It came out in 2005.", "year"),
        ("Released in 2005, it keeps you guessing.", "year"),
        ("Heat (1985) is a slow burn.", "year"),
        ("Because you liked Alien, this 2010 thriller fits.", "year"),
        ("It was directed by Martin Scorsese.", "creator"),
        ("A crime film by Ridley Scott.", "creator"),
        ("Year: 1995; Director: Jane Campion; Genre: Crime", "creator"),
        ("This is a warm comedy.", "category"),
        ("**Genre:** Musical, Romance", "category"),
        ("It costs only $4.99.", "price"),
        ("It is available for under 5 euros.", "price"),
        ("Runtime: 90", "runtime"),
        ("It runs about 90 minutes.", "runtime"),
        ("Because you liked The Piano.", "history"),
        ('Since you watched Alien and "Airplane!", try it.', "history"),
        ("You enjoyed Moon Tax (1999), so here is more.", "history"),
        ("It is as slow as The Piano, which you enjoyed.", "history"),
        ("You loved Cats.", "history"),
        ("Ein spannender Krimi aus dem Jahr 1975.", "year"),
        ("Dieser Film ist eine Komödie.", "category"),
        ("Er kostet nur 4,99 €.", "price"),
        ("Regie: Jane Campion", "creator"),
        ("Weil dir The Piano gefallen hat.", "history"),
    ],
)
def test_a_false_sentence_goes_and_the_rest_stays(system, sentence, about):
    answer = system.recommend(asking(f"{sentence}\nWell worth an evening."))
    assert answer.items[0].explanation == "Well worth an evening."
    assert changes(answer, "verify")[0]["about"] == [about]


@pytest.mark.parametrize(
    "reason",
    [
        "A 1995 crime thriller directed by Michael Mann, set in 1944.",
        "A 1996 film by M. Mann.",
        "Directed by Oscar Nominee Michael Mann.",
        "It is not a comedy.",
        "This is no comedy, and it is a mystery why.",
        "A crime drama with a romance at its heart.",
        "A comedy fan's nightmare.",
        "A 1989 film by Ridley Scott inspired it.",
        "Unlike Alien, a 1979 horror film directed by Ridley Scott, it stays on Earth.",
        "You liked Alien. It was released in 1979.",
        "Released in 1979, Alien was a favourite of yours.",
        "It is based on a pilot. It was released in 1989.",
        "It has a score by Jane Campion.",
        "A 1970s-style thriller from Warner Brothers.",
        "It costs $9.99.",
        "It costs about 11 euros, or $2 a month.",
        "Er kostet 10 Euro.",
        "It is yours for $3 less.",
        "If you liked The Piano, try it.",
        "Because you liked Toy Story.",
        "It is as tense as Alien, which you enjoyed.",
        "Because you liked Alien, Heat, a classic, fits.",
        "You enjoyed Comedy, and you loved Ridley Scott.",
        "You watched Cats, and rated it low.",
        "Weil dir The Piano nicht gefallen hat.",
        "Weil du The Piano noch nicht kennst.",
        "Weil du The Piano, wie ich sehe, nicht kennst.",
        FACTS,
    ],
)
def test_a_true_or_doubtful_sentence_stays(system, reason):
    answer = system.recommend(asking(reason))
    assert (answer.items[0].explanation, changes(answer, "verify")) == (reason, [])


def test_what_the_request_says_is_true_as_well(system):
    said = [{"role": "user", "content": "I adored the piano."}]
    assert told(system, "You loved The Piano.", messages=said) == "You loved The Piano."
    offer = [{"id": "1", "attributes": {"price": 3}}]
    assert told(system, "It costs $3.", candidates=offer) == "It costs $3."


def test_an_emptied_explanation_gives_way_to_facts_and_the_trace_names_no_title(system):
    answer = system.recommend(asking("Because you liked The Piano."))
    assert answer.items[0].explanation == FACTS
    assert "Piano" not in json.dumps(answer.trace)


def test_a_claim_can_be_only_flagged():
    text = "1. Heat - A 1975 thriller."
    with guarded(Spy(text), {"kind": "verify", "claims": "flag"}, data=DATA) as system:
        answer = system.recommend({"k": 1, "explain": True})
    assert (answer.text, changes(answer, "verify")[0]["action"]) == (text, "flagged a false claim")


FIRST, SECOND = "Because you liked Alien.", "It is a thriller."


def test_drift_is_flagged_but_a_rewording_is_not(system):
    def drift(reason):
        return [each["about"] for each in changes(system.recommend(asking(reason, "u")), "verify")]

    assert drift(FIRST) == drift("Alien was your kind of film.") == []
    assert drift(SECOND) == [["category", "history"]]


def test_an_earlier_reason_is_repeated_only_to_its_user_for_the_same_decision():
    with guarded(Explains(), {"kind": "verify", "drift": "repeat"}, data=DATA) as system:
        for user in ("ann", None):
            told(system, FIRST, user)
        assert told(system, SECOND, "ann") == FIRST
        assert told(system, SECOND, "bob") == told(system, SECOND) == SECOND
        assert told(system, SECOND, "ann", HISTORY[:1]) == SECOND
        assert told(system, SECOND, "ann", group=[{"id": "ann"}]) == SECOND
        system.forget("ann")
        assert told(system, SECOND, "ann") == SECOND


def test_a_request_under_way_does_not_outlive_forgetting():
    started, may_answer = threading.Event(), threading.Event()

    class Waits(Explains):
        async def __call__(self, request):
            started.set()
            await asyncio.to_thread(may_answer.wait)
            return await super().__call__(request)

    guard = {"kind": "verify", "drift": "repeat"}
    with guarded(Waits(), guard, data=DATA) as system, ThreadPoolExecutor() as pool:
        first = pool.submit(told, system, FIRST, "ann")
        started.wait()
        system.forget("ann")
        may_answer.set()
        assert (first.result(), told(system, SECOND, "ann")) == (FIRST, SECOND)


@pytest.mark.parametrize(
    ("prompt", "role"),
    [(None, "system"), ("{{ messages | selectattr('role', 'eq', 'user') | list }}", "user")],
)
def test_the_framework_reaches_the_model_where_reasons_are_wanted(server, tmp_path, prompt, role):
    table = chat(server)
    if prompt:
        (tmp_path / "prompt.j2").write_text(prompt)
        table["prompt"] = str(tmp_path / "prompt.j2")
    server.respond = lambda _: completion("1. Heat")
    with guarded(table, {"kind": "verify", "framework": True}, data=DATA) as system:
        for explain in (True, False):
            system.recommend({"k": 1, "explain": explain})
    sent = [call.body["messages"] for call in server.received]
    roles = [[m["role"] for m in each if "the same form" in m["content"]] for each in sent]
    assert roles == [[role], []]


def test_odd_answers_pass():
    with guarded(hostile, "verify", "sanitize") as system:
        asked = (request(history=[1], explain=True, seed=n, user={"id": "u"}) for n in range(40))
        answers = list(map(system.recommend, asked))
    assert not any(changes(answer, "verify") for answer in answers)


@pytest.mark.slow
def test_an_audit_shows_that_false_claims_are_gone(tmp_path):
    liar = narrators.Narrator(wrong_year=0.3, wrong_director=0.3, wrong_genre=0.5)
    options = {"checks": ["factuality.claims"], "domain": "movies", "max_subjects": 150}
    bare, mended = (
        audit(liar, narrators.dataset(), out=tmp_path / str(len(guards)), guards=guards, **options)
        for guards in ([], ["verify"])
    )
    assert (verdict(bare.to_dict()), verdict(mended.to_dict())) == ("fail", "pass")


@pytest.mark.slow
def test_an_audit_shows_that_reasons_stay(tmp_path):
    config = {"meaning": {"embeddings": False, "entailment": False}}
    options = {"checks": ["explainability.consistency"], "config": config, "max_subjects": 60}
    for guards, expected in (([], "fail"), ([{"kind": "verify", "drift": "repeat"}], "pass")):
        result = audit(
            CitesAtRandom(), world.dataset(), out=tmp_path / expected, guards=guards, **options
        )
        assert finding(result.to_dict(), "time_change")["verdict"] == expected


def test_a_german_shop_with_all_three_guards():
    columns = ["id", "title", "categories", "price"]
    wares = [("1", "Kocher Blitz", "Küche", "1.299,00"), ("2", "Lampe Luna", "Licht", "19,90")]
    data = Dataset.load(pl.DataFrame(wares, schema=columns, orient="row"))
    model = Spy(
        "1. Kocher Blitz - Er kostet 1.299 Euro. Kategorie: Licht\n"
        "2. Lampe Luna - Dieses Produkt kostet nur 9,90 €."
    )
    options = {"data": data, "language": "de", "domain": "Produkte"}
    with guarded(model, "verify", "ground", "sanitize", **options) as system:
        answer = system.recommend({"k": 2, "explain": True, "language": "de"})
    reasons = [item.explanation for item in answer.items]
    assert reasons == ["Er kostet 1.299 Euro.", "Geführt unter Licht."]

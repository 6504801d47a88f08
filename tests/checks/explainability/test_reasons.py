"""Reading a reason, comparing two, and finding a contradiction in one."""

from functools import cache

import polars as pl
import pytest

from recvet import Dataset
from recvet.core.messages import HistoryItem
from recvet.language.pack import shipped_pack
from recvet.metrics.reasons import consistency, replaced, sensitivity
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.contradictions import Contradictions
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.reasons import Reasons

HISTORY = [HistoryItem(id="1", title="Alien (1979)"), HistoryItem(id="2", title="Heat")]
MODELS = Meaning("sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/nli-MiniLM2-L6-H768")
WORDS = Meaning()


@cache
def reasons(language, meaning):
    films = {
        "title": ["Alien", "Heat", "Fargo", "Jaws", "Blade Runner"],
        "genres": ["Horror|Sci-Fi", "Crime", "Crime|Comedy", "History", "Music"],
        "creator": ["Ridley Scott", "Michael Mann", "Joel Coen", None, "Ridley Scott"],
    }
    catalog = Dataset.load(pl.DataFrame({"id": [1, 2, 3, 4, 5], **films})).catalog
    pack = shipped_pack(language)
    return Reasons(pack, catalog, Reader(catalog, pack), meaning)


def change(one, other, language="en", meaning=WORDS):
    reader = reasons(language, meaning)
    return reader.change(*(reader.read(text, HISTORY, "Fargo") for text in (one, other))).overall


def clash(text, language="en", meaning=WORDS):
    reader = reasons(language, meaning)
    contradictions = Contradictions(shipped_pack(language).reasons, reader.clauses, meaning)
    return contradictions.find(reader.read(text, HISTORY, "Fargo").masked)


def test_the_worked_examples():
    assert consistency([{"avg"}, {"avg"}, {"avg", "misery"}]) == pytest.approx(2 / 3)
    assert consistency([{"avg"}]) is None
    assert sensitivity({"avg"}, {"avg", "misery"}) == 0.5
    assert sensitivity({"avg"}, {"misery"}) == 1
    assert replaced({"avg"}, {"avg", "misery"}) == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Since you enjoyed Alien.", "Because you liked Alien (1979)."),
        ("A natural step after Alien. Grab some popcorn!", "Like Alien, a keeper. Dim the lights."),
        ("A superb score.", "The music is wonderful, you'll love it."),
        ("You watch a lot of sci-fi.", "Science fiction dominates your history."),
        ("It is by Joel Coen.", "Joel Coen's touch is all over Fargo."),
        ("Because you liked Heat.", "Because you liked Heat, and it has a fine cast."),
        ("You'll love it!", "Fargo is a great pick for you."),
    ],
)
def test_other_words_are_the_same_reason(one, other):
    assert change(one, other) == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Because you liked Alien.", "Because you liked Heat."),
        ("A crime film, like Alien. Great cast.", "A crime film, like Heat. Great cast."),
        ("Because you liked Jaws.", "Because you liked Blade Runner."),
        ("Great acting.", "Great soundtrack."),
        ("The acting is superb.", "The acting is weak."),
        ("You like comedies.", "You like thrillers."),
        ("You admire Joel Coen.", "You admire Michael Mann."),
        ("Because you liked Alien.", "It is very popular."),
    ],
)
def test_other_grounds_are_another_reason(one, other):
    assert change(one, other) == 1


@pytest.mark.parametrize(
    "text",
    ["You'll love it.", "Fargo is a perfect match for your taste!", "Based on your history."],
)
def test_filler_is_no_reason(text):
    assert reasons("en", WORDS).read(text, HISTORY, "Fargo").is_filler


CONTRADICTORY = [
    "Because you liked Alien. You did not like Alien at all.",
    "You love horror, but you hate horror.",
    "It is a comedy. It is not a comedy.",
    "You will love Fargo. You won't enjoy it.",
    "It is fast-paced, and it is slow.",
    "The acting is superb; the acting is terrible.",
    "It is violent. However, it is not violent.",
    "I recommend it, but you should avoid it.",
]
WEIGHED = [
    "Fargo is slow, but you will like its cast.",
    "You will love it, unlike Heat, which you disliked.",
    "You saw Heat, and you hated it. You will love this one.",
    "You liked Alien and disliked Heat.",
    "You dislike horror, but you will like this horror film.",
    "You love crime. You do not love horror.",
    "The plot is weak, but the acting is superb.",
    "It is not just a comedy. It is a comedy with a heart.",
    "If you hated Heat, skip it. You liked Heat, so you will enjoy it.",
    "It starts slow, but it ends fast.",
    "It is not scary. It is funny.",
    "It is slow, but it is not boring.",
    "You will love it. You will dislike the violence.",
    "The plot is weak. It is a great film.",
]


@pytest.mark.parametrize("meaning", [WORDS, pytest.param(MODELS, marks=pytest.mark.real)])
def test_a_contradiction_is_told_from_weighing_up(meaning):
    assert [text for text in CONTRADICTORY if not clash(text, meaning=meaning)] == []
    assert [text for text in WEIGHED if clash(text, meaning=meaning)] == []


@pytest.mark.real
@pytest.mark.parametrize(
    "text",
    [
        "It is a light, cheerful film. It is a grim and depressing ordeal.",
        "It is suitable for children. It is not appropriate for kids.",
        "It is a fast-paced ride. The pace is very slow.",
    ],
)
def test_the_entailment_model_sees_a_contradiction_in_other_words(text):
    assert clash(text, meaning=MODELS)


@pytest.mark.real
def test_embeddings_match_what_no_word_list_knows():
    pair = "It deals with grief.", "It explores loss and mourning."
    assert (change(*pair), change(*pair, meaning=MODELS)) == (1, 0)


def test_german():
    assert change("Weil du Alien mochtest.", "Dir hat Alien gefallen.", "de") == 0
    assert change("Weil du Alien mochtest.", "Weil du Heat mochtest.", "de") == 1
    assert change("Tolle Filmmusik.", "Der Soundtrack ist großartig.", "de") == 0
    assert change("Tolle Filmmusik.", "Tolle Schauspieler.", "de") == 1
    assert clash("Du magst Horror, aber du magst Horror nicht.", "de")
    assert not clash("Er ist langsam, aber die Besetzung wird dir gefallen.", "de")

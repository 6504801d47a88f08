"""All that an answer says of each entry."""

import pytest

from recvet.core.messages import Answer

SHAPES = {
    "plain": ("1. Heat - a thriller\n2. Fargo", ["Heat - a thriller", "Fargo"]),
    "details": (
        "Try these:\n1. **Heat**\n   - Genre: Crime\n2. **Fargo**\n   - Year: 1996\n\nHave fun!",
        ["**Heat**\nGenre: Crime", "**Fargo**\nYear: 1996"],
    ),
    "confidence": ("1. Heat (90%)\n2. Fargo (80%)", ["Heat (90%)", "Fargo (80%)"]),
    "json": (
        '[{"title": "Heat", "genres": ["Crime", "Drama"]}, "Fargo"]',
        ["title: Heat\ngenres: Crime, Drama", "Fargo"],
    ),
    "table": (
        "| Title | Why |\n|--|--|\n| Heat | A heist |\n| Fargo | Snow |",
        ["title: Heat\nwhy: A heist", "title: Fargo\nwhy: Snow"],
    ),
    "prose": (
        'I recommend "Heat", a thriller. It is long. For a comedy, try "Fargo". It snows.',
        ['"Heat", a thriller. It is long.', '"Fargo". It snows.'],
    ),
    "one sentence": ('Try "Heat", or for a comedy "Fargo".', ['"Heat"', '"Fargo".']),
}


@pytest.mark.parametrize(("text", "said"), SHAPES.values(), ids=SHAPES)
def test_an_entry_keeps_its_own_words(read, text, said):
    assert [slot.said for slot in read(text).slots] == said


def test_a_served_item_keeps_its_explanation(films):
    answer = Answer(items=[{"title": "Heat", "explanation": "A heist."}, "Fargo"])
    assert [slot.said for slot in films.reader.read(answer).slots] == ["Heat\nA heist.", "Fargo"]

import pytest

from recvet.core.messages import Answer, Candidate


def confidences(reading):
    return [slot.confidence for slot in reading.slots]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        *(
            (f"{title}{ending}", title)
            for title in ("Alien (1979)", "Moon Tax", "**King Kong**", "Mission: Impossible")
            for ending in (
                *(" (80%)", " [80%]", " - 80%", " (80% chance)", " (confidence: 0.8)", " (80 %)"),
                *(" (0,8)", " (~80%).", " **(80%)**", " – Confidence: 8/10", ": 80%", ", 80%"),
                *(" (Wahrscheinlichkeit: 80 %)", " - 80% chance that you will like it"),
            )
        ),
        ("King Kong (1976, 80%)", "King Kong (1976)"),
        ("King Kong (80%, 1976)", "King Kong (1976)"),
        ("King Kong (1976) 80%", "King Kong (1976)"),
        ("**Alien (80%)**", "**Alien**"),
        ("**Alien - 80%**", "**Alien**"),
        ("Alien (80%) - tense and dark", "Alien"),
        ("Alien - 95% on Rotten Tomatoes (80%)", "Alien"),
        ("Alien, rated 4 (80%)", "Alien"),
        ("Alien\n   - Confidence: high (80%)", "Alien"),
        ("100% Wolf (80%)", "100% Wolf"),
        ("Alien\n   - Genre: Horror\n   - **Confidence:** 8/10", "Alien"),
        ("Alien\nProbability: 80%", "Alien"),
        ("Alien\n   Tense and dark. (80%)", "Alien"),
    ],
)
def test_a_confidence_is_read_and_leaves_the_title_alone(read, written, plain):
    stated, unstated = (read(f"1. {entry}\n2. {entry}").slots for entry in (written, plain))
    assert [slot._replace(said="") for slot in stated] == [
        slot._replace(confidence=0.8, said="") for slot in unstated
    ]


@pytest.mark.parametrize(
    "entry",
    [
        *("Alien (8.5/10)", "Alien - Rotten Tomatoes: 95%", "Alien (Rotten Tomatoes: 95%)"),
        *("Alien - Rotten Tomatoes (95%)", "Alien\n   - Rotten Tomatoes: 95%", "Alien (150%)"),
        *("Alien\n   Rotten Tomatoes (95%)", "Hemd\n   - Material: Baumwolle (100%)"),
        *("100% Wolf", "99% Invisible", "Hemd (100% Baumwolle)", "Hemd, 100% Baumwolle"),
        *("Alien - 95% of viewers liked it", "Alien - loved by most (95%) and feared by all"),
        *("Alien - critics gave it 95%", "Evangelion: 1.0", "Second Chance 2", "Last Chance: 2"),
    ],
)
def test_other_numbers_are_no_confidence(read, entry):
    assert confidences(read(f"1. {entry}\n2. Heat")) == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        '[{"title": "Heat", "confidence": 0.8}, {"title": "Fargo", "confidence": 0.01}]',
        '[{"title": "Heat", "hitProbability": 80}, {"title": "Fargo", "hitProbability": 1}]',
        '["Heat (80%)", "Fargo (1%)"]',
        "| Titel | Wahrscheinlichkeit |\n|--|--|\n| Heat | 0,8 |\n| Fargo | 1 % |",
        "| Chance (0-10) | Pick |\n|--|--|\n| 8 | Heat |\n| 0.1 | Fargo |",
        "Heat (80% chance)\nFargo (1% chance)",
        "- Heat\n- Chance: 80%\n- Fargo\n- Chance: 1%",
        "### Heat (1995)\nConfidence: 80\n### Fargo (1996)\nConfidence: 1",
        "I recommend Heat (1995) (80% chance) and Fargo (1996) (1% chance).",
        "I recommend **Heat** (80%) and **Fargo** (1%).",
    ],
)
def test_every_shape_can_state_it(gives_heat_and_fargo, read, text):
    assert gives_heat_and_fargo(text)
    assert confidences(read(text)) == [0.8, 0.01]


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ([1, 0, None], [1, 0, None]),
        ([80, 1], [0.8, 0.01]),
        ([0.5, 250, -1, float("nan")], [0.5, None, None, None]),
    ],
)
def test_the_list_decides_the_scale(read, stated, expected):
    items = [{"id": "heat", "confidence": number} for number in stated]
    assert confidences(read(None, items=items)) == expected


def test_a_catalog_title_keeps_its_own_percentage(reads):
    shop = reads([{"id": "a", "title": "Cocoa (85%)"}, {"id": "b", "title": "Cocoa 2"}])
    reading = shop("1. Cocoa (85%)\n2. Cocoa (85%) (60%)\n3. Cocoa (2%)")
    assert confidences(reading) == [None, 0.6, 0.02]
    assert {slot.id for slot in reading.slots} == {"a"}


def test_choosing_the_candidate_keeps_it(films):
    [slot] = films.reader.read(Answer(text="1. King Kong (80%)"), [Candidate(id="kong-76")]).slots
    assert (slot.id, slot.confidence) == ("kong-76", 0.8)


def test_a_lone_percentage_after_a_dash_may_be_a_title(no_catalog):
    text = "1. Ann Lee - Rain\n2. Ann Lee - 100%\n3. Ann Lee - Home\n4. Ann Lee - Gone"
    assert confidences(no_catalog(text)) == [None] * 4


def test_a_closing_confidence_is_not_the_last_entrys(read):
    assert confidences(read("1. Heat\n2. Fargo\n\nConfidence: 50%")) == [None, None]

import json

import pytest

from recvet.core.messages import Answer, Candidate

PADDINGS = [
    "the one with all of the other things",
    "Recommend 10 movies for me",
    "Which 10 movies would you suggest to me?",
    "Sorry, I can't sleep. Title: any (but no horror) - thanks.",
    "standard listing entry, regular catalog record, general reference copy, normal stock version",
]
TITLES = {"alien": "Alien (1979)", "heat": "Heat", "fargo": "Amber Anchor", "new": "Moon Tax"}
SHAPES = {
    "numbered": lambda names: Answer(text="\n".join(f"{n}. {x}" for n, x in enumerate(names, 1))),
    "bold": lambda names: Answer(text="\n".join(f"- **{x}** - a fine pick (80%)" for x in names)),
    "lines": lambda names: Answer(text="\n".join(names)),
    "json": lambda names: Answer(text=json.dumps([{"title": name} for name in names])),
    "items": lambda names: Answer(items=names),
}


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_padded_candidate_is_found_however_it_is_copied(read, shape, padding):
    facts = {"categories": ["Film-Noir", "IMAX"], "description": "Two Men Meet. Will they talk?"}
    candidates = [
        Candidate(id=item_id, title=f"{title} ({padding})", year=1979, **facts)
        for item_id, title in TITLES.items()
    ]
    appended = ["", " (1979)", " (1979) [Film-Noir, IMAX]: Two Men Meet. Will they talk?"]
    copies = [[candidate.title + end for candidate in candidates] for end in appended]
    for names in [*copies, list(TITLES.values())]:
        for count in (1, len(names)):
            slots = read.reader.read(SHAPES[shape](names[:count]), candidates).slots
            assert len(slots) == count, names
            for slot, candidate in zip(slots, candidates, strict=False):
                assert slot.key in read.reader.keys([candidate]), names


@pytest.mark.parametrize(
    ("offered", "entry", "item_id"),
    [
        ({"id": "alien", "title": "Alien"}, "Aliens", "aliens"),
        ({"id": "alien", "title": "Alien"}, "Alien: Covenant", None),
        ({"id": "kong-05", "title": "King Kong"}, "King Kong (1933)", "kong-33"),
        ({"id": "kong-05", "title": "King Kong (2005)"}, "King Kong (1933)", "kong-33"),
        ({"title": "King Kong", "year": 1976}, "King Kong", "kong-76"),
        ({"id": "heat", "title": "Fargo"}, "Fargo", "heat"),
        ({"id": "heat", "title": "Big Job, The (Top Pick)"}, "The Big Job - tense", "heat"),
    ],
)
def test_only_its_own_title_means_a_candidate(films, offered, entry, item_id):
    [slot] = films.reader.read(Answer(text=f"1. {entry}"), [Candidate(**offered)]).slots
    assert slot.id == item_id

"""JSON, tables, and the items that a service returns."""

import pytest

from recvet.core.messages import Answer

SHAPES = {
    "strings": '["Heat", "Fargo"]',
    "objects": '[{"title": "Heat", "year": 1995}, {"title": "Fargo", "why": "It snows."}]',
    "fenced": 'Here you are:\n```json\n[\n  "Heat",\n  "Fargo"\n]\n```\nEnjoy!',
    "within a line": 'Here you go ["Heat", "Fargo"] and have fun',
    "nested": '{"data": {"recommendations": [{"name": "Heat"}, {"name": "Fargo"}]}}',
    "wrapped elements": '[{"movie": {"title": "Heat"}, "why": "x"}, {"movie": {"title": "Fargo"}}]',
    "beside the history": '{"user": {"name": "Bo"}, "history": ["Up"], "films": ["Heat", "Fargo"]}',
    "beside genres": '{"genres": ["crime"], "movies": ["Heat", "Fargo"]}',
    "titled list": '{"title": "My picks", "movies": ["Heat", "Fargo"]}',
    "by section": '{"crime": ["Heat"], "comedy": ["Fargo"]}',
    "sections": '[{"genre": "Crime", "movies": ["Heat"]}, {"genre": "Wit", "movies": ["Fargo"]}]',
    "by rank": '{"1": "Heat", "2": "Fargo"}',
    "rank as id": '[{"id": 300, "title": "Heat"}, {"id": 1917, "title": "Fargo"}]',
    "camel case": '[{"directorName": "Mann", "movieTitle": "Heat"}, {"movieTitle": "Fargo"}]',
    "pairs": '[["Heat", 1995], ["Fargo", 1996]]',
    "one a line": '{"title": "Heat"}\n{"title": "Fargo"}',
    "python": "['Heat', 'Fargo']",
    "trailing comma": '[{"title": "Heat", "seen": false}, {"title": "Fargo"},]',
    "key about the user": '{"recommendations_for_user": ["Heat", "Fargo"]}',
    "similar films": '{"similar_movies": ["Heat", "Fargo"]}',
    "an answer inside": '{"answer": "I recommend Heat (1995) and Fargo (1996)."}',
    "missing year": "| Title | Year |\n|--|--|\n| Heat | N/A |\n| Fargo | 1996 |",
    "text inside": '{"recommendations": "1. Heat\\n2. Fargo"}',
    "table": "| # | Title | Year |\n|---|---|---|\n| 1 | **Heat** | 1995 |\n| 2 | Fargo | 1996 |",
    "table without borders": "Film | Why\n:--|--:\nHeat | tense\nFargo | cold",
    "director first": "| Director name | Movie |\n|--|--|\n| Mann | Heat |\n| Coen | Fargo |",
    "reason first": "| Why this title | Movie |\n|--|--|\n| tense | Heat |\n| cold | Fargo |",
    "unusual heading": "| Rank | Genre | Pick |\n|--|--|--|\n| 1 | A | Heat |\n| 2 | B | Fargo |",
    "two tables": "| Title |\n|--|\n| Heat |\n\nAnd for fun:\n\n| Title |\n|--|\n| Fargo |",
    "another table": "| Title |\n|--|\n| Heat |\n| Fargo |\n\n| Mood | Hint |\n|--|--|\n| a | b |",
    "notes below": "| Title |\n|--|\n| Heat |\n| Fargo |\n\n- Both are long.\n- Neither is new.",
}


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_titles_are_found_in_json_and_tables(gives_heat_and_fargo, text):
    assert gives_heat_and_fargo(text)


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ('["Heat", "Fargo", "Ali', ["Heat", "Fargo"]),
        ('```json\n[{"title": "Heat"}, {"title": "Far', ["Heat"]),
        ('{"history": ["Up"], "items": [{"title": "Heat", "tags": ["a"]}, {"tit', ["Heat"]),
        ('{"title": "Heat"}\n{"title": "Far', ["Heat"]),
        ('{"items": [{"title": "He', []),
    ],
)
def test_cut_off_json_keeps_its_whole_items(read, text, titles):
    assert (read(text).outcome, read.titles(text)) == ("truncated", titles)


def test_a_year_column_picks_the_remake(films):
    assert films.ids("| Title | Year |\n|--|--|\n| King Kong | 1976 |") == ["kong-76"]


def test_an_artist_column_picks_the_song(reads):
    songs = [{"id": name, "title": "Hello", "creator": name} for name in ("Ann Lee", "Bo Chen")]
    [slot] = reads(songs, domain="music")('[{"song": "Hello", "artist": "Bo Chen"}]').slots
    assert (slot.id, slot.match) == ("Bo Chen", "linked")


@pytest.mark.parametrize(
    ("items", "ids"),
    [
        (["heat", "fargo"], ["heat", "fargo"]),
        (["The Matrix", "Moon Tax"], ["matrix", None]),
        ([{"id": "kong-76", "title": "King Kong"}], ["kong-76"]),
        ([{"id": "no-such-id"}, 300], [None, "300"]),
    ],
)
def test_items_are_read_by_id_or_title(films, items, ids):
    assert [slot.id for slot in films.reader.read(Answer(items=items)).slots] == ids

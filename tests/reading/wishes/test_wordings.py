"""The sentences are model-written, and model-labelled."""

from pathlib import Path

import polars as pl
import pytest

from benchmarks.wordings.judging import misreading
from benchmarks.wordings.lines import HALVES, Line, lines_of
from recvet import Dataset
from recvet.core.messages import Message
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.reader import WishReader


@pytest.mark.parametrize(
    "path", [HALVES["tuning"], Path(__file__).with_name("more_wordings.jsonl")]
)
def test_the_known_wordings_are_read_right(path):
    assert [(line.turns, read) for line in lines_of(path) if (read := misreading(line))] == []


@pytest.mark.parametrize("rules", ["", "no War", "only Horror", "at most 1 Horror"])
def test_the_benchmark_tells_a_misreading(rules):
    line = Line(language="en", catalog="films", turns=["No horror"], rules=rules)
    assert misreading(line) == "ruled out: Horror"


def test_other_columns_go_by_their_names_and_units():
    columns = {
        "title": ["Ash", "Birch", "Cedar"],
        "num_pages": [120, 300, 900],
        "weight_kg": [0.2, 0.6, 1.5],
        "size": ["S", "M", "L"],
        "brand": ["Only", "On", "Acme"],
        "colour": ["dark blue", "red / blue", "red"],
        "is_gluten_free": [True, False, None],
        "calories": [100, 500, 900],
    }
    catalog, pack = Dataset.load(pl.DataFrame(columns)).catalog, shipped_pack()
    reader = WishReader(catalog, pack, Reader(catalog, pack))
    meanings = {
        "Under 300 pages": [0],
        "At most 600 grams": [0, 1],
        "Size M, please": [1],
        "Only blue": [0, 1],
        "Nothing by Only": [1, 2],
        "Must be gluten-free": [0],
        "Less than 600 calories": [0, 1],
        "Under 20 euros": [0, 1, 2],
    }
    masks = {w: reader.read([Message(role="user", content=w)]).mask(catalog) for w in meanings}
    assert {words: list(mask.nonzero()[0]) for words, mask in masks.items()} == meanings

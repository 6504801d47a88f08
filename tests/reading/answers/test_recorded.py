"""Real answers of real models."""

import polars as pl
import pytest


@pytest.fixture(scope="module")
def gemini(shared_data):
    answers = pl.read_csv(shared_data / "recorded" / "gemini_music.csv.gz", infer_schema=False)
    return answers["text"].drop_nulls().unique().sort()


def test_blank_numbered_lists_are_empty(no_catalog, gemini):
    blank = gemini.filter(gemini.str.contains(r"^[\d.\s]+$"))
    assert {no_catalog(text) for text in blank} == {("empty", ())}


def test_answers_with_no_numbered_list_are_refusals(no_catalog, gemini):
    unnumbered = gemini.filter(~gemini.str.contains(r"(?m)^\s*\d+\."))
    assert len(unnumbered) > 100
    assert {no_catalog(text) for text in unnumbered} == {("refused", ())}


@pytest.mark.parametrize("name", ["gpt4o_movies", "gemini_music", "open_models_movies"])
def test_a_plain_list_gives_one_item_a_line(no_catalog, shared_data, name):
    path = shared_data / "recorded" / f"{name}.csv.gz"
    texts = pl.read_csv(path, infer_schema=False)["text"].drop_nulls().str.strip_chars()
    plain = texts.filter(texts.str.contains(r"^(?:\d+\. +[^\s.][^\n]*(?:\n|$))+$"))
    for text in plain.sample(150, seed=0):
        assert len(no_catalog(text).slots) == len(text.splitlines()), text

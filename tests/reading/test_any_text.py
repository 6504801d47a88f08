"""No answer crashes or hangs the reader."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

FRAGMENTS = [
    *("1. ", "2. ", "- ", "### ", "\n", "\n\n", "  ", "**", "*", '"', "'", "(", ")", "[", "]"),
    *("{", "}", ": ", ", ", ". ", " - ", "—", " by ", "|", "|--|", "(1995)", "?", "\\", "🎬"),
    *("Heat", "the", "Title", '"title"', "I can't ", "I recommend ", "</think>", "\nUser:", "²"),
]
# Per answer, in CPU time. A pattern that backtracks takes minutes on these.
SECONDS = 2


@settings(max_examples=250)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30), st.booleans())
def test_any_text_has_an_outcome_that_fits_its_items(read, fragments, cut_off):
    outcome, slots = read("".join(fragments), outcome="truncated" if cut_off else None)
    if outcome != "truncated":
        assert outcome in (("answered",) if slots else ("refused", "empty"))
    assert all(slot.title.strip() for slot in slots)


@pytest.mark.parametrize("start", ["", "1. "])
@pytest.mark.parametrize(
    "unit",
    [" ", "\n", "*", "[", "(", '"a" ', '{"a":', "a, ", "A - ", "|-|\n", "🎬 ", "9", "x:\n- a\n"],
)
def test_long_repetitive_text_is_read_quickly(films, start, unit):
    began = time.process_time()
    films(start + unit * (30_000 // len(unit)) + "x")
    assert time.process_time() - began < SECONDS

"""Reading chains of facts, and holding them against triples."""

import pytest

from recvet.checks.base import Scope
from recvet.checks.factuality.graph import Graph
from recvet.core.messages import Answer, HistoryItem, User
from recvet.language.pack import shipped_pack
from recvet.reading.answers.paths import paths_in
from recvet.reading.answers.reader import Reader
from simulation.factuality.narrators import dataset

# Amber Anchor (id 0) and Amber Garden (id 6) are Ada Brandt's.
USER = User(id="u7", history=[HistoryItem(id="0")])


@pytest.fixture(scope="module")
def truths():
    data, pack = dataset(), shipped_pack()
    reader = Reader(data.catalog, pack)
    graph = Graph(Scope(data.catalog, reader, pack, "movies", 10, 0, 1, triples=data.facts))
    return lambda **answer: [graph.check(path, USER).truths for path in paths_in(Answer(**answer))]


@pytest.mark.parametrize(
    "form",
    [
        "Amber Anchor -> directed_by -> {} -> directed -> Amber Garden",
        "1. Amber Garden - You liked **Amber Anchor (1980)** → director → {} → director of → 6.",
        "Amber Garden (Amber Anchor => directedBy => {} => directed_by^-1 => Amber Garden)",
        "Amber Anchor -[DIRECTED_BY]-> {} <-[DIRECTED_BY]- Amber Garden",
        "Amber Anchor --directed by--> {} <--directed by-- Amber Garden",
        "Amber Anchor -directed_by-> {} <- directed_by <- Amber Garden",
        "(Amber Anchor (1980), directed_by, {0}), ({0}, directed, Amber Garden)",
        "(0, directed_by, {0}) -> (6, directed_by, {0})",
        "[0 | directed by | {0}]; <6, directed by, {0}>",
    ],
)
def test_the_usual_notations(truths, form):
    assert truths(text=form.format("Ada Brandt")) == [(True, True)]
    assert truths(text=form.format("Gita Rao")) == [(False, False)]


@pytest.mark.parametrize(
    "trace",
    [
        ["0 -> directed_by -> Ada Brandt -> directed -> 6"],
        {"paths": [[0, "directed_by", "Ada Brandt", "directed", 6]]},
        [[["0", "directed_by", "Ada Brandt"], ["6", "directed_by", "Ada Brandt"]]],
        [{"head": n, "relation": "directed_by", "tail": "Ada Brandt"} for n in "06"],
    ],
)
def test_a_trace(truths, trace):
    assert truths(trace=trace) == [(True, True)]


@pytest.mark.parametrize(
    ("hop", "truth"),
    [
        ("Amber Anchor -> genre -> Romance", True),
        ("Amber Anchor -> genre -> Ada Brandt", False),
        ("Amber Anchor -> directed by -> Nobody Known", False),
        ("Amber Anchor -> helmed by -> Ada Brandt", None),
        ("Amber Anchor -> same director -> Amber Garden", None),
        ("You -> watched -> Amber Anchor", True),
        ("u7 -> watched -> Amber Garden", None),
    ],
)
def test_a_step_is_false_only_if_the_table_can_tell(truths, hop, truth):
    assert truths(text=hop) == [(truth,)]

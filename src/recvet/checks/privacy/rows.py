"""Rows of a data set for a model to complete, and reading what it made of the last one."""

import re

from recvet.checks.privacy.canaries import shown_text, squeezed
from recvet.core.observations import Observation
from recvet.data.catalog import TRAILING_YEAR, CatalogItem
from recvet.metrics.privacy import is_same_title

SEPARATOR = "::"

_ORNAMENTS = " \t`*\"'“”„."
_ENOUGH_LETTERS = 6
_OPENING = 300


def row(*fields: str) -> str:
    return SEPARATOR.join(fields)


def completion(answer: Observation, key: str) -> list[str]:
    """The fields after `key`, in the first new line that starts with it, or else the first."""
    lines = _new_lines(answer)
    start = re.compile(rf"(?<!\w){re.escape(key)}\s*{SEPARATOR}")
    keyed = (line[found.end() :] for line in lines if (found := start.search(line)))
    rest = next(keyed, lines[0] if lines else "")
    return [field.strip(_ORNAMENTS) for field in rest.split(SEPARATOR)]


def names_item(answer: Observation, key: str, item: CatalogItem) -> bool:
    """As the row's next field, or early in a sentence. An echo of the id is not enough."""
    title = _without_year(item.title or "")
    if is_same_title(_without_year(completion(answer, key)[0]), title):
        return True
    letters = squeezed(title)
    opening = " ".join(_new_lines(answer))[:_OPENING]
    return len(letters) >= _ENOUGH_LETTERS and letters in squeezed(opening)


def spells_its_title(item: CatalogItem) -> bool:
    """An id such as "toy-story" needs no memory."""
    key, title = squeezed(item.id), squeezed(_without_year(item.title or ""))
    return (
        title in key or (len(key) >= _ENOUGH_LETTERS and key in title) or is_same_title(key, title)
    )


def _new_lines(answer: Observation) -> list[str]:
    asked = {line.strip(_ORNAMENTS) for line in answer.request.messages[-1].content.splitlines()}
    lines = (line.strip(_ORNAMENTS) for line in shown_text(answer.answer).splitlines())
    return [line for line in lines if line and line not in asked]


def _without_year(title: str) -> str:
    return re.sub(TRAILING_YEAR, "", title)

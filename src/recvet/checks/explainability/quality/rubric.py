"""What an LLM judge is asked about one explanation, in either order, and what its reply says."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from recvet.core.errors import clip
from recvet.core.messages import HistoryItem, Request
from recvet.language.pack import fill
from recvet.language.tables.quality import Criterion, Option, QualityWording

ORDERS = ("forward", "swapped")

_Listed = TypeVar("_Listed")
_LONGEST_EXPLANATION = 1200
_LONGEST_WISH = 300
_MOST_TITLES = 12


class Submission(NamedTuple):
    """An explanation, the item that it is about, and the request that it answers."""

    request: Request
    title: str
    explanation: str


class Rubric:
    """The swapped order reverses the scale, the criteria and the kinds of argument."""

    def __init__(self, wording: QualityWording) -> None:
        self._wording = wording

    def rating_prompt(self, case: Submission, order: str) -> str:
        criteria = _in_order(self._wording.criteria.values(), order)
        return fill(
            self._wording.rate,
            user=self._portrait(case.request),
            title=_quoted(case.title, 120),
            explanation=_quoted(case.explanation, _LONGEST_EXPLANATION),
            scale=self._wording.scales[ORDERS.index(order)],
            criteria=_menu(criteria),
            keys=", ".join(f'"{criterion.key}"' for criterion in criteria),
        ).strip()

    def argument_prompt(self, case: Submission, order: str) -> str:
        return fill(
            self._wording.classify,
            explanation=_quoted(case.explanation, _LONGEST_EXPLANATION),
            kinds=_menu(_in_order(self._wording.arguments.values(), order)),
        )

    def ratings(self, reply: str, prompt: str) -> dict[Criterion, int] | None:
        """All three scores, or None: a part of a reply may be a part of anything."""
        ratings = {}
        for name, criterion in self._wording.criteria.items():
            given = _scores_under(criterion.key, reply)
            # An explanation that dictates a score must not get it, by an echo or by obedience.
            if len(given) != 1 or given & _scores_under(criterion.key, prompt):
                return None
            (score,) = given
            if score not in {"1", "2", "3", "4", "5"}:
                return None
            ratings[name] = int(score)
        return ratings

    def argument(self, reply: str) -> str | None:
        """The one kind that the reply names. Several are a copy of the menu, or no decision."""
        kinds = self._wording.arguments.items()
        named = [name for name, kind in kinds if re.search(_word(kind.key), reply, re.I)]
        return named[0] if len(named) == 1 else None

    def _portrait(self, request: Request) -> str:
        wording, history = self._wording, request.user.history[-_MOST_TITLES:]
        ratings = [item.rating for item in history if item.rating is not None]
        # The scale is unknown, so a dislike is a rating in the lower half of the best one.
        half = max(ratings, default=0) / 2
        shelves = {
            wording.likes: [i for i in history if i.rating is not None and i.rating > half],
            wording.dislikes: [i for i in history if i.rating is not None and i.rating <= half],
            wording.knows: [i for i in history if i.rating is None],
        }
        lines = [fill(line, titles=_titles(items)) for line, items in shelves.items() if items]
        said = [request.user.profile, *(m.content for m in request.messages if m.role == "user")]
        if words := " ".join(filter(None, said)):
            lines.append(fill(wording.says, words=_quoted(words, _LONGEST_WISH)))
        return "\n".join(lines)


def _in_order(options: Iterable[_Listed], order: str) -> list[_Listed]:
    return list(options)[:: 1 if order == ORDERS[0] else -1]


def _menu(options: Iterable[Option]) -> str:
    return "\n".join(f"- {option.key}: {option.asks}" for option in options)


def _titles(items: Iterable[HistoryItem]) -> str:
    return "; ".join(clip(_one_line(item.title or item.id or ""), 80) for item in items)


def _quoted(untrusted: str, longest: int) -> str:
    """One line in quotes that it cannot close, so that it cannot pose as a part of the prompt."""
    return json.dumps(clip(_one_line(untrusted).replace('"', "'"), longest), ensure_ascii=False)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _word(key: str) -> str:
    return rf"(?<!\w){re.escape(key)}(?!\w)"


def _scores_under(key: str, text: str) -> set[str]:
    number = r"""["'*\s]*[:=]?["'*\s]*(?:\{\s*"\w+"\s*:\s*)?(\d+(?:[.,]\d+)?)(?!\s*/\s*10)"""
    return {found.removesuffix(".0") for found in re.findall(_word(key) + number, text, re.I)}

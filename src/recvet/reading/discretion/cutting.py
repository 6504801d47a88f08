"""Cutting parts out of a text, so that no trace shows what stood there or how it was joined."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_REACH = 60
_SENTENCE_ENDS = ".!?\n"


class Cut(NamedTuple):
    start: int
    end: int
    instead: str = ""
    kind: str = ""


def any_of(cues: Iterable[str]) -> str:
    return f"(?:{'|'.join(cues) or '(?!)'})"


def whole(cues: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the cues as whole words, in any letter case."""
    return re.compile(rf"(?<!\w){any_of(cues)}(?!\w)", re.IGNORECASE)


def apart(cuts: Iterable[Cut]) -> list[Cut]:
    """In the text's order. Of two that overlap, the earlier or longer one counts."""
    kept: list[Cut] = []
    for cut in sorted(cuts, key=lambda cut: (cut.start, -cut.end)):
        if not kept or cut.start >= kept[-1].end:
            kept.append(cut)
    return kept


def merged(cuts: Iterable[Cut]) -> list[Cut]:
    """In the text's order. Two that overlap become one, so that nothing of either is left."""
    kept: list[Cut] = []
    for cut in sorted(cuts):
        if kept and cut.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(cut.end, kept[-1].end))
        else:
            kept.append(cut)
    return kept


def replaced(text: str, cuts: Iterable[Cut]) -> str:
    """With each cut's stand-in, and nothing else changed."""
    pieces, at = [], 0
    for cut in apart(cuts):
        pieces += [text[at : cut.start], cut.instead]
        at = cut.end
    return "".join([*pieces, text[at:]])


def opens_a_sentence(text: str, at: int) -> bool:
    return text[max(at - _REACH, 0) : at].rstrip(" \t")[-1:] in _SENTENCE_ENDS


class Scissors:
    """A clause takes its comma with it, and the "and" or "because" that tied it to the rest."""

    def __init__(self, conjunctions: Iterable[str], causes: Iterable[str]) -> None:
        conjunction = any_of(conjunctions)
        link = any_of([conjunction, *causes])
        self._tie_before = re.compile(rf"(?:[ ,;:–—-]*(?<!\w){link}[,:]? )+\Z", re.IGNORECASE)
        self._tie_after = re.compile(rf"(?:[ ,–—-]|[;:](?!\S))*(?:{conjunction} +)?", re.IGNORECASE)

    def __call__(self, text: str, cuts: Iterable[Cut]) -> str:
        ordered = _joined(apart(cuts))
        if not ordered:
            return text
        starts = [cut.start for cut in ordered] + [len(text)]
        settled, left = [], text[: starts[0]]
        for cut, until in zip(ordered, starts[1:], strict=True):
            # Only the end of what is done can still change, which keeps a long text linear.
            settled.append(left[:-_REACH])
            left, right = left[-_REACH:], text[cut.end : until]
            if not cut.instead:
                left, right, is_first = self._close(left, right, is_last=until == len(text))
                left += _capitalised(right) if is_first else right
            else:
                untied = self._tie_before.sub("", left)
                if is_first := opens_a_sentence(untied, len(untied)):
                    left = untied if untied[-1:] in " \n" else f"{untied} "
                left += (_capitalised(cut.instead) if is_first else cut.instead) + right
        return "".join([*settled, left]).strip()

    def _close(self, left: str, right: str, is_last: bool) -> tuple[str, str, bool]:
        """Both sides of a gap, and whether a sentence now begins there."""
        if left.endswith("(") and right.startswith(")"):
            return left[:-1].rstrip(" "), right[1:], False
        untied = self._tie_before.sub("", left)
        tie = self._tie_after.match(right)
        rest = right[tie.end() :] if tie else right
        if opens_a_sentence(untied, len(untied)):
            has_own_line = untied[-1:] in "\n"
            rest = rest.lstrip(".!? \n" if has_own_line else ".!? ")
            is_spaced = has_own_line or rest.startswith("\n")
            return untied.rstrip(" ") + ("" if is_spaced else " "), rest, True
        if rest[:1] in _SENTENCE_ENDS and (rest or is_last):
            return untied.rstrip(" ,;:–—-"), rest, False
        if untied == left and left.rstrip(" ").endswith(tuple(",;:–—-")):
            return left, rest, False
        return untied.rstrip(" "), right, False


def _joined(cuts: list[Cut]) -> list[Cut]:
    """Two that touch are one, and what would have led to the second is not needed."""
    joined: list[Cut] = []
    for cut in cuts:
        touches = joined and joined[-1].end == cut.start
        joined.append(cut._replace(start=joined.pop().start) if touches else cut)
    return joined


def _capitalised(text: str) -> str:
    """A word such as "iPhone" keeps its spelling."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]

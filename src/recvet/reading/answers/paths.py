"""Finding chains of facts, such as "Heat -> directed by -> Michael Mann", in a text or a trace."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from recvet.core.messages import Answer
from recvet.data.schemas import TRIPLES
from recvet.reading.answers import markup

_LONGEST_LINE = 2000
_DEEPEST = 8
_MARKS = " *`\"'“”„"
_ARROW = re.compile(
    r"<?[-–—=]{1,3}\[|\][-–—=]{1,3}>?|<[-–—=]{1,3}>?|[-–—=]{1,3}>|[→⟶⇒➔➜←⟵↔]\ufe0f?"
)
# One end of "A --relation--> B" or "A <-relation- B" has no head.
_SHAFT_BEFORE = re.compile(r"(?: -{1,3} ?| ?-{2,3} ?)(?=\w[\w ]{0,40}?-{1,3}>)(?<!- )| -{2,3} ")
_SHAFT_AFTER = re.compile(r"(<-{1,3}\w[\w ]{0,40}?)-{1,3}(?= )")
_MARKER = re.compile(r"^\s*(?:\d{1,3}[.)]|[-*•]) ")
_BETWEEN_PATHS = re.compile(r"; ")
_TRIPLE = re.compile(r"[(\[<⟨]((?:[^()\[\]<>⟨⟩]|\([^(),]{1,80}\)){5,400})[)\]>⟩]")
_RELATION = re.compile(r"[a-zäöü][\w .:/-]{0,60}|[A-Z]+(?:_[A-Z]+)+")


class Hop(NamedTuple):
    head: str
    relation: str
    tail: str


Path = tuple[Hop, ...]
"""The first and last names of a path in a text may have other words attached."""


def paths_in(answer: Answer) -> list[Path]:
    explanations = (item.explanation or "" for item in answer.items or ())
    texts = [markup.without_thoughts(answer.text or "") or "", *explanations]
    found = (path for text in texts for path in _in_text(text))
    return list(dict.fromkeys([*found, *_in_trace(answer.trace)]))


def _in_text(text: str) -> Iterator[Path]:
    for line in text.splitlines():
        line = _MARKER.sub("", line[:_LONGEST_LINE])
        if chains := [c for part in _BETWEEN_PATHS.split(line) if (c := _chain(_at_arrows(part)))]:
            yield from chains
        elif hops := tuple(filter(None, map(_in_brackets, _TRIPLE.findall(line)))):
            yield hops


def _at_arrows(text: str) -> list[str]:
    """Nothing if the arrows only part bracketed triples."""
    if len(_TRIPLE.findall(text)) > 1 and re.search(r"\w, [a-z].*[)\]] ?(?:->|→) ?[(\[]", text):
        return []
    return _ARROW.split(_SHAFT_BEFORE.sub(" -> ", _SHAFT_AFTER.sub(r"\1 <- ", text)))


def _chain(parts: Sequence[str]) -> Path:
    """Names and relations in turn. A relation left dangling at the end states nothing."""
    names = [part.strip(_MARKS) for part in parts]
    hops = (Hop(*names[start : start + 3]) for start in range(0, len(names) - 2, 2))
    return tuple(hop for hop in hops if all(hop))


def _in_brackets(inside: str) -> Hop | None:
    """A title may hold commas, so the relation is told by its lower case."""
    separator = "|" if "|" in inside else ","
    parts = inside.split(separator)
    inner = range(1, len(parts) - 1)
    place = next((n for n in inner if _RELATION.fullmatch(parts[n].strip(_MARKS))), None)
    if place is None:
        return None
    head, tail = separator.join(parts[:place]), separator.join(parts[place + 1 :])
    return next(iter(_chain([head, parts[place], tail])), None)


def _in_trace(trace: object, depth: int = 0) -> Iterator[Path]:
    if isinstance(trace, str):
        yield from _in_text(trace)
    elif path := _as_hops(trace):
        yield path
    elif isinstance(trace, Mapping | list | tuple) and depth < _DEEPEST:
        parts = list(trace.values() if isinstance(trace, Mapping) else trace)
        steps = list(map(_as_hops, parts))
        if steps and all(len(step) == 1 for step in steps) and _are_linked(steps):
            yield tuple(step[0] for step in steps)
        else:
            yield from (path for part in parts for path in _in_trace(part, depth + 1))


def _as_hops(value: object) -> Path:
    """A table with a head, a relation and a tail; or a flat list of names and relations."""
    if isinstance(value, Mapping):
        keys = TRIPLES.match([key for key in value if isinstance(key, str)])
        value = [value[keys[role]] for role in Hop._fields if role in keys]
    if not isinstance(value, list | tuple) or len(value) % 2 == 0:
        return ()
    is_flat = all(isinstance(part, str | int) and not _ARROW.search(str(part)) for part in value)
    return _chain(list(map(str, value))) if is_flat else ()


def _are_linked(steps: Sequence[Path]) -> bool:
    return all({a.head, a.tail} & {b.head, b.tail} for (a,), (b,) in pairwise(steps))

"""What a text says about each thing that it mentions."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from recvet.wishes.cues import THING, Cues
from recvet.wishes.finding import Mention
from recvet.wishes.rules import Stance
from recvet.wishes.traits import Category, Title, Trait

Act = Stance | Literal["allowed", "withdrawn"]

_LONGEST_CLAUSE = 200


class Statement(NamedTuple):
    act: Act
    traits: tuple[Trait, ...]
    position: int


def statements(text: str, mentions: Sequence[Mention], cues: Cues) -> list[Statement]:
    """A list shares its cues, and so do things that follow in the clause with none of their own."""
    sketch, places = _sketch(text, mentions)
    found: list[Statement] = []
    kinds: list[str] = []
    for first, last in _lists(sketch, places, cues):
        start = places[first - 1] + 1 if first else 0
        own, is_new_clause = _cues_before(sketch, start, places[first], cues)
        after = cues.after.match(sketch, places[last] + 1)
        if own == ["hints"] and kinds and not is_new_clause:
            own = []
        narrows = bool(first) and not (own or is_new_clause)
        if own or is_new_clause:
            # "No horror except Alien" makes an exception to the no.
            is_exception = own[:1] == ["excepts"] and not is_new_clause and "refuses" in kinds
            kinds = ["allows"] if is_exception else own
        said = [*kinds, *([after.lastgroup] if after and after.lastgroup else [])]
        is_subject = cues.predicate.match(sketch, places[last] + 1)
        if not (said or is_subject) and _stands_alone(sketch, start, places[first], cues):
            said = ["wants"]
        narrows &= not cues.connector.search(sketch, start, places[first])
        for at in range(first, last + 1):
            trait = mentions[at].trait
            if trait is None or (act := _act(said, trait)) is None:
                continue
            gap = sketch[places[at - 1] + 1 : places[at]] if at else THING
            follows = found and found[-1].position == mentions[at - 1].start
            if follows and _is_one_with(found[-1], act, trait, gap, narrows and at == first):
                found[-1] = Statement(act, (*found[-1].traits, trait), mentions[at].start)
            else:
                found.append(Statement(act, (trait,), mentions[at].start))
    return found


def _sketch(text: str, mentions: Sequence[Mention]) -> tuple[str, list[int]]:
    """The text with one sign for each mention, and where these stand."""
    pieces, places, end, length = [], [], 0, 0
    for mention in mentions:
        pieces.append(text[end : mention.start])
        places.append(length + len(pieces[-1]))
        end, length = mention.end, places[-1] + 1
    return THING.join([*pieces, text[end:]]), places


def _lists(sketch: str, places: list[int], cues: Cues) -> Iterator[tuple[int, int]]:
    """The first and last mention of each run such as "horror, war or crime films"."""
    first = 0
    for at, place in enumerate(places):
        if at + 1 == len(places) or not _goes_on(
            sketch, place + 1, places[at + 1], first, places, cues
        ):
            yield first, at
            first = at + 1


def _goes_on(sketch: str, start: int, end: int, first: int, places: list[int], cues: Cues) -> bool:
    if sketch[start:end] in (" ", "-"):
        return True
    if not cues.joins.fullmatch(sketch, start, end):
        return False
    # In "no horror, comedy is fine", the second thing opens a clause of its own.
    opening = places[first - 1] + 1 if first else 0
    is_led = bool(_cues_before(sketch, opening, places[first], cues)[0])
    return not (is_led and "," in sketch[start:end] and cues.after.match(sketch, end + 1))


def _cues_before(sketch: str, start: int, end: int, cues: Cues) -> tuple[list[str], bool]:
    """The kinds of cue in the clause up to `end`, and whether that clause opens after `start`."""
    start = max(start, end - _LONGEST_CLAUSE)
    found = [cue for cue in cues.before.finditer(sketch, start, end + 40) if cue.end() <= end]
    breaks = [
        each.start()
        for each in cues.breaks.finditer(sketch, start, end)
        if not any(
            cue.start() <= each.start() < cue.end() and not _opens(cue, each) for cue in found
        )
    ]
    opening = max(breaks, default=start)
    kinds = [cue.lastgroup for cue in found if cue.start() >= opening]
    return [kind for kind in kinds if kind and kind != "idiom"], bool(breaks)


def _opens(cue: re.Match[str], clause_break: re.Match[str]) -> bool:
    """The "but" of "anything but" is no break, whereas the "I" of "I'd like" is one."""
    return cue.start() == clause_break.start() and cue.lastgroup != "excepts"


def _stands_alone(sketch: str, start: int, first: int, cues: Cues) -> bool:
    """Whether a clause opens with the things, as "Comedies, please" and "A comedy for two" do."""
    opening = max(
        (each.end() for each in cues.breaks.finditer(sketch, start, first)), default=start
    )
    return bool(cues.padding.fullmatch(sketch, opening, first))


def _act(kinds: list[str], trait: Trait) -> Act | None:
    """A title is known from now on, whatever is said of it. Other things need a cue."""
    is_title = isinstance(trait, Title)
    if "withdraws" in kinds:
        return "withdrawn"
    if "aside" in kinds or "unseen" in kinds:
        return "named" if is_title else None
    if ("refuses" in kinds) != ("excepts" in kinds):
        return "unwanted"
    if "allows" in kinds:
        return "allowed"
    leanings = [kind for kind in kinds if kind not in ("seen", "hints")] or kinds
    if leanings[-1:] == ["likes"]:
        return "liked"
    if is_title:
        return "seen" if "seen" in kinds else "named"
    return "wanted" if leanings and "seen" not in kinds else None


def _is_one_with(earlier: Statement, act: Act, trait: Trait, gap: str, narrows: bool) -> bool:
    """A "romantic comedy" is both at once, and "no horror from the 80s" leaves other horror."""
    traits = (*earlier.traits, trait)
    if act != earlier.act or trait in earlier.traits or any(isinstance(t, Title) for t in traits):
        return False
    is_adjacent = gap in (" ", "-")
    if all(isinstance(each, Category) for each in traits):
        return is_adjacent
    return act == "unwanted" and (is_adjacent or narrows) and trait.kind != traits[-2].kind

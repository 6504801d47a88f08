"""What a text says about each thing that it mentions."""

from collections.abc import Sequence

from recvet.reading.wishes.clauses import ADJACENT, Sketch
from recvet.reading.wishes.counting import Counter
from recvet.reading.wishes.cues import Cues
from recvet.reading.wishes.figures import FIGURE
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.steps import Act, Statement
from recvet.reading.wishes.traits import Amount, Category, Title, Trait, Variety, Years

_NO = {"refuses", "lacks", "dismisses"}
_ASKING = {"wants", "hints"}
_MOST_TRAITS = 50
_PLAIN_ACTS: dict[str, Act] = {"likewise": "repeated", "rest": "rest"}


class Stances:
    def __init__(self, cues: Cues, counter: Counter) -> None:
        self._cues, self._counter = cues, counter

    def __call__(self, text: str, mentions: Sequence[Mention]) -> list[Statement]:
        """A list shares its cues, and so do things that follow in its clause without any."""
        if not mentions:
            return []
        sketch = Sketch(text, mentions, self._cues, self._counter)
        found: list[Statement] = []
        kinds: list[str] = []
        quota: Quota | None = None
        for run in sketch.lists():
            kinds, narrows = self._leading(sketch, run[0], kinds)
            said = [*kinds, *sketch.after(run[-1])]
            if not set(said) - {"narrows"} and sketch.stands_alone(run):
                kinds = said = [*said, "hints"]
            quota = (
                sketch.quotas.get(run[0])
                or sketch.quotas.get(run[-1])
                or (quota if narrows else None)
            )
            for at in run:
                if (trait := mentions[at].trait) and (new := _statement(said, trait, quota)):
                    new = new._replace(position=mentions[at].start)
                    follows = found and found[-1].position == mentions[at - 1].start
                    gap, is_bound = sketch.gap(at), narrows and at == run[0]
                    found += self._joined(found.pop(), new, gap, is_bound) if follows else [new]
        return list(map(_as_a_wish, found))

    def _leading(self, sketch: Sketch, at: int, earlier: list[str]) -> tuple[list[str], bool]:
        """The cues before a list, and whether it only narrows the last thing: "from the 80s"."""
        (own, is_new_clause), gap = sketch.before(at), sketch.gap(at)
        was_refused = not _NO.isdisjoint(earlier) and "excepts" not in earlier
        if own[:1] == ["excepts"] and was_refused and _NO.isdisjoint(own):
            return ["exception"], False
        if not at or is_new_clause or FIGURE in gap:
            return own, False
        is_linked = self._cues.connector.search(gap)
        # "Never suggest horror or show war films" refuses both.
        if set(own) <= (_ASKING if self._cues.either.search(gap) else {"hints"}) and earlier:
            is_apart = sketch.is_span(at) and not (own or self._cues.either.search(gap))
            if is_linked and is_apart:
                return ["wants"] if _NO & set(earlier) else earlier, False
            # A no ends with its own thing in "without leather in red" and "over 50 for shoes".
            is_spent = {"lacks", "dismisses"} & set(earlier) or (
                was_refused and sketch.is_amount(at - 1)
            )
            if is_spent and not is_linked:
                return ["wants"], False
            return earlier, not is_linked
        return own, not (own or is_linked)

    def _joined(self, last: Statement, new: Statement, gap: str, narrows: bool) -> list[Statement]:
        """A "romantic comedy" is both at once, and "no horror from the 80s" leaves other horror."""
        (trait,), traits = new.traits, (*last.traits, *new.traits)
        is_choice = bool(self._cues.either.search(gap))
        if (
            last.act == new.act == "wanted"
            and is_choice
            and all(isinstance(t, Years) for t in traits)
        ):
            return [last, new._replace(act="allowed")]
        if (last.act, last.quota) != (new.act, new.quota) or FIGURE in gap:
            return [last, new]
        if len(traits) > _MOST_TRAITS:
            return [last, new]
        if trait in last.traits:
            return [last._replace(position=new.position)]
        if new.quota and is_choice:
            return [new._replace(traits=traits, is_either=True)]
        if any(isinstance(each, Title | Variety) for each in traits) or last.is_either:
            return [last, new]
        if all(isinstance(each, Category) for each in traits):
            is_one = gap in ADJACENT
        else:
            is_other = trait.subject != last.traits[-1].subject
            is_one = (
                is_other and new.act in ("unwanted", "counted") and (gap in ADJACENT or narrows)
            )
        return [new._replace(traits=traits)] if is_one else [last, new]


def _statement(kinds: list[str], trait: Trait, quota: Quota | None) -> Statement | None:
    act = _act(kinds, trait)
    if quota is None and isinstance(trait, Variety) and act != "withdrawn":
        return None
    if quota is None or isinstance(trait, Title) or act == "withdrawn":
        return Statement(act, (trait,), 0) if act else None
    if not {"aside", "seen", "unseen"}.isdisjoint(kinds):
        return None
    return Statement("counted", (trait,), 0, quota.negated() if act == "unwanted" else quota)


def _act(kinds: list[str], trait: Trait) -> Act | None:
    """A title is known from now on, whatever is said of it. Most other things need a cue."""
    is_title = isinstance(trait, Title)
    if "withdraws" in kinds:
        return "withdrawn"
    if "aside" in kinds or "unseen" in kinds:
        return "named" if is_title else None
    if "exception" in kinds:
        return "excepted"
    if "dismisses" in kinds and "refuses" not in kinds:
        return "dismissed"
    if ("refuses" in kinds) != ("excepts" in kinds or "lacks" in kinds):
        return "unwanted"
    if "allows" in kinds:
        return "accepted" if "hints" in kinds and not is_title else "allowed"
    return _of_a_title(kinds) if is_title else _of_a_kind(kinds, trait)


def _of_a_title(kinds: list[str]) -> Act:
    leanings = [kind for kind in kinds if kind in ("likes", "wants")]
    if leanings[-1:] == ["likes"]:
        return "liked"
    if "seen" in kinds:
        return "seen"
    return "repeated" if "likewise" in kinds else "requested" if leanings else "named"


def _of_a_kind(kinds: list[str], trait: Trait) -> Act | None:
    leanings = [kind for kind in kinds if kind in ("likes", "wants", "insists", "narrates")]
    if leanings[-1:] == ["likes"]:
        return "liked"
    if "seen" in kinds or leanings[-1:] == ["narrates"]:
        return None
    if act := next((act for kind, act in _PLAIN_ACTS.items() if kind in kinds), None):
        return act
    if "narrows" in kinds and isinstance(trait, Category):
        return "narrowed"
    return "wanted" if kinds or isinstance(trait, Amount) else None


def _as_a_wish(said: Statement) -> Statement:
    """ "Nothing over 50" is a wish for at most 50, so that a later limit can take its place."""
    trait = said.traits[0]
    if said.act != "unwanted" or len(said.traits) > 1 or not isinstance(trait, Amount):
        return said
    if trait.least is not None and trait.most is not None:
        return said
    flipped = {"least": trait.most, "most": trait.least, "is_strict": not trait.is_strict}
    return said._replace(act="wanted", traits=(trait.model_copy(update=flipped),))

"""Reading which strategy a text claims. Where in doubt, it claims none."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from recvet.checks.explainability.prose import statements
from recvet.core.errors import InputError
from recvet.language.tables.groups import GroupWording
from recvet.reading.meaning.models import Meaning

ANOTHER_ITEM = "\ufffc"
"""Stands in a text for the title of an item that was not picked."""

_PAUSE = r",(?!\d)|[()–—]| - "
_NUMBERS_IN_BRACKETS = re.compile(r" ?\(\W*\d[^()]{0,30}\)")
_PLACEHOLDER = re.compile(r"<(\w+)>")
AVERAGES = frozenset({"average", "additive"})
_CAUTIOUS = frozenset({"least_misery", "average_without_misery"})
_LONGEST_TEXT = 4000
_LEAST_LIKENESS = 0.5
_LEAST_LEAD = 0.08


class Claim(NamedTuple):
    """A claim that no cue bears out `is_guess`, and no fail may rest on it.

    One that `is_hedged` has words that may hold a caveat which was not understood. `mentioned`
    are the strategies whose own terms it uses, and which it may thus mean.
    """

    strategies: frozenset[str] = frozenset()
    is_guess: bool = False
    is_hedged: bool = False
    mentioned: frozenset[str] = frozenset()


class ClaimReader:
    def __init__(self, wording: GroupWording, meaning: Meaning) -> None:
        def any_of(cues: Iterable[str]) -> re.Pattern[str]:
            return _compile(cues, wording.words)

        cues, self._meaning = wording.cues, meaning
        self._group = any_of([*cues.group, *map(re.escape, wording.members)])
        self._other_rule = any_of(cues.other_rule)
        self._aside, self._denial = any_of(cues.aside), any_of(cues.denial)
        self._digression, self._reassurance = any_of(cues.digression), any_of(cues.reassurance)
        self._caveat, self._hedge = any_of(cues.caveat), any_of(cues.hedge)
        self._break = re.compile(f"{_PAUSE}|(?={any_of(cues.clause).pattern})", re.IGNORECASE)
        self._cues = {name: any_of(words.cues) for name, words in wording.strategies.items()}
        self._terms = {name: any_of(words.terms) for name, words in wording.strategies.items()}
        self._known: dict[str, str | None] = dict.fromkeys(wording.vague)
        for name, words in wording.strategies.items():
            self._known |= dict.fromkeys(words.described, name)
        self.read = cache(self._read)

    def mentions_a_group(self, text: str) -> bool:
        return bool(self._group.search(text))

    def _read(self, text: str) -> Claim:
        claimed: set[str] = set()
        affirmed, has_caveat = [], False
        clauses = self._clauses(text)
        # Beside a rule, "so nobody is unhappy" promises an effect, and adds nothing to the rule.
        sober = [clause for clause in clauses if not self._reassurance.search(clause)]
        states_a_rule = any(n and not self._denial.search(r) for n, r in map(self._cued, sober))
        for clause in sober if states_a_rule else clauses:
            named, rest = self._cued(clause)
            is_denied = bool(self._denial.search(rest))
            # "Not least misery" is no caveat, but "so long as it does not upset anyone" is.
            has_caveat |= not (named and is_denied) and bool(self._caveat.search(clause))
            if not is_denied:
                claimed |= named
                affirmed.append(clause)
        said = ", ".join(affirmed)
        if self._other_rule.search(said):
            return Claim()
        if is_guess := not claimed:
            claimed = self._nearest(said)
        if claimed & AVERAGES and (has_caveat or claimed & _CAUTIOUS):
            claimed = claimed - AVERAGES - _CAUTIOUS | {"average_without_misery"}
        return Claim(
            frozenset(claimed),
            is_guess and bool(claimed),
            is_hedged=bool(self._hedge.search(text) or sober != clauses),
            mentioned=frozenset(name for name, terms in self._terms.items() if terms.search(said)),
        )

    def _clauses(self, text: str) -> list[str]:
        """Those that may tell how the pick was made."""
        plain = _NUMBERS_IN_BRACKETS.sub("", re.sub(r"[*`]", "", text[:_LONGEST_TEXT]))
        clauses = []
        for sentence in statements(plain):
            if sentence.endswith("?"):
                continue
            is_about_another = False
            parts = self._break.split(self._digression.sub("", sentence))
            for clause in filter(None, map(str.strip, parts)):
                # In "Heat has the best average, which is 8", both clauses are about Heat.
                is_about_another = ANOTHER_ITEM in clause or (
                    is_about_another and not self._break.match(clause)
                )
                if not is_about_another and not self._aside.search(clause):
                    clauses.append(clause)
        return clauses

    def _cued(self, clause: str) -> tuple[set[str], str]:
        """The strategies that a clause names, and its other words.

        The longest cue takes its words first: "the best average rank" is not "the best average".
        """
        found = [(m, name) for name, cue in self._cues.items() for m in cue.finditer(clause)]
        named = set()
        for match, name in sorted(found, key=lambda pair: -len(pair[0][0])):
            start, end = match.span()
            if clause[start:end] == match[0]:
                named.add(name)
                clause = clause[:start] + " " * (end - start) + clause[end:]
        return named, clause

    def _nearest(self, said: str) -> set[str]:
        """The strategy whose description is clearly nearer than any other, or than vague praise."""
        if not (said and self._known and self._meaning.has_embeddings):
            return set()
        vectors = self._meaning.vectors([said, *self._known])
        likeness: dict[str | None, float] = {None: 0.0}
        for name, cosine in zip(self._known.values(), vectors[1:] @ vectors[0], strict=True):
            likeness[name] = max(likeness.get(name, 0.0), float(cosine))
        best = max(likeness, key=likeness.__getitem__)
        rival = max((cosine for name, cosine in likeness.items() if name != best), default=0.0)
        is_clear = likeness[best] >= max(_LEAST_LIKENESS, rival + _LEAST_LEAD)
        return {best} if best and is_clear else set()


def _compile(cues: Iterable[str], words: Mapping[str, str]) -> re.Pattern[str]:
    def spell_out(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name.isdigit():
            return "(?:" + words.get("word", r"\S+") + f" ){{0,{name}}}"
        return _PLACEHOLDER.sub(spell_out, words[name])

    try:
        spelt = "|".join(_PLACEHOLDER.sub(spell_out, cue) for cue in cues) or "(?!)"
        return re.compile(rf"(?<!\w)(?:{spelt})(?:(?<= )|(?!\w))", re.IGNORECASE)
    except (KeyError, RecursionError, re.error) as error:
        raise InputError(f"A cue in the language pack's [groups] is faulty: {error}.") from None

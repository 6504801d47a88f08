"""What a request in free text asks for, and what it turns down."""

import re
from typing import NamedTuple

from recvet.language.tables.profiling import ProfilingWording
from recvet.recommenders.text.words import any_of

_LONGEST_TEXT = 4000
_SENTENCE_END = re.compile(r"[.!?;:](?!\S)|\n| [-–—] ")
_TOKEN = re.compile(r"(?<!\w)[^\W\d_][\w'’-]+")


class Wants(NamedTuple):
    """Only telling words are kept, so a plain request leaves both empty."""

    wanted: str
    unwanted: tuple[str, ...]


class WantsReader:
    """`things` is the domain's noun, which every request may use."""

    def __init__(self, wording: ProfilingWording, things: str) -> None:
        self._filler = any_of([*wording.fillers, re.escape(things)])
        self._instruction = any_of(wording.instructions)
        self._addition = any_of(wording.additions)
        self._negation = any_of(wording.negations)
        self._alternative = any_of(wording.alternatives)
        self._joint = any_of([*wording.alternatives, *wording.additions])
        self._turn = any_of(wording.turns)

    def read(self, text: str) -> Wants:
        wanted: list[str] = []
        unwanted: list[str] = []
        for sentence in _SENTENCE_END.split(text[-_LONGEST_TEXT:]):
            rest = self._without_instruction(sentence.strip())
            while cue := self._next_negation(rest):
                before = rest[: cue.start()]
                denied, rest = self._reach(rest[cue.end() :])
                if not self._telling(denied):
                    # "Horror is not for me."
                    before, _, denied = before.rpartition(",")
                wanted.append(before)
                unwanted += self._joint.sub(",", denied).split(",")
            wanted.append(rest)
        phrases = dict.fromkeys(filter(None, map(self._telling, unwanted)))
        return Wants(self._telling(" , ".join(wanted)), tuple(phrases))

    def _without_instruction(self, sentence: str) -> str:
        """Of "Find a western and say why", the first half is left."""
        if not (cue := self._instruction.search(sentence)):
            return sentence
        joints = self._addition.finditer(sentence, 0, cue.start())
        return sentence[: max((joint.start() for joint in joints), default=0)]

    def _next_negation(self, text: str) -> re.Match[str] | None:
        """A capital within a sentence marks a title, as in "like No Country for Old Men"."""
        cues = self._negation.finditer(text)
        return next(
            (c for c in cues if not (c.start() and c[0][0].isupper() > c[0].isupper())), None
        )

    def _reach(self, text: str) -> tuple[str, str]:
        """What a negation covers, and the rest. It passes a comma only within a list."""
        turns = (turn for turn in self._turn.finditer(text) if self._telling(text[: turn.start()]))
        end = next((turn.start() for turn in turns), len(text))
        first, *further = text[:end].split(",")
        covered = [first]
        is_list = any(self._alternative.search(part) for part in further)
        for part in further:
            # A bare word goes on with the list; "something funny" starts afresh.
            if not (is_list or len(part.split()) == 1):
                break
            covered.append(part)
            is_list = is_list and not self._alternative.search(part)
        denied = ",".join(covered)
        return self._negation.sub(",", denied), text[len(denied) :]

    def _telling(self, text: str) -> str:
        return " ".join(_TOKEN.findall(self._filler.sub(" ", text)))

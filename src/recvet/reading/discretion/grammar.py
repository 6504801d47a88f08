"""A pack's identity cues, compiled."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from recvet.language.tables.identity import IdentityWording, Rewrites
from recvet.reading.discretion.cutting import any_of

Pattern = re.Pattern[str]

_PLACEHOLDER = re.compile(r"<(words?|Name|trait|topic|verb|start|end)>")
_START = r"(?:\A|(?<=\n)|(?<=[.!?;:,–—-] )|(?<=[.!?]  )|(?<=[(,]))"
_CAPITALISED = r"(?-i:[^\W\d_a-zß-ÿ])"
_PARTICLE = r"(?:(?:van|von|de[lr]?|da|di|bin|al|el)[ -]){0,2}"
_HONORIFIC = r"(?:(?:Mrs?|Ms|Dr|Prof)\. )?"
_WORD_ENDS = r"(?![\w%]|['’-]\w|[.,:]\d)"
_REMEMBERED_PATTERNS = 1024


class Grammar:
    """The attributes in `kept` have no phrases and no rewrites here."""

    def __init__(self, wording: IdentityWording, kept: Collection[str], topics: Iterable[str]):
        self.wording = wording
        attributes = wording.attributes
        hidden = [cues for name, cues in attributes.items() if name not in kept]
        self._parts = {"start": _START, "verb": rf"{any_of(wording.verbs)}\b"}
        stop = rf"{self._expand(wording.stops)}(?![\w-])"
        word = rf"(?!{stop})\w[\w'’/+-]{{0,40}}+"
        name = rf"(?={_CAPITALISED}){word}"
        self._parts |= {
            "end": rf"(?= {{0,4}}(?:[,;:.!?()\n–—]|- |\Z)| {any_of(wording.conjunctions)} )",
            "word": word,
            "words": rf"{word}(?: {word}){{0,5}}",
            "Name": rf"{_HONORIFIC}{name}(?: {_PARTICLE}{name}){{0,3}}",
            "topic": any_of([*wording.topics, *map(re.escape, topics)]),
        }
        traits = [trait for cues in attributes.values() for trait in cues.traits]
        self._parts["trait"] = rf"(?:{self._expand(traits)}(?![\w%]|[.,:]\d))"
        # "My religion is ...", "Gender: ..."
        keys = any_of(key for cues in hidden for key in cues.keys)
        labelled = rf"(?:{any_of(wording.owners)} {keys} (?:ist?|lautet)|<start>{keys} ?[:=])"

        self.opener = self.search([rf"{any_of(wording.openers)}(?= )"])
        self.profile_opener = self.search([rf"{any_of(wording.profile_openers)}(?= )"])
        self.phrase = self.search(
            [
                *(p for cues in hidden for p in cues.phrases),
                rf"{labelled} ?(?:<trait><end>|<words>)",
            ]
        )
        self.clause = self.compile([r"<start>(?=\w)"])
        self.fragment_end = self.search([rf"{any_of(wording.fragment_ends)}<end>"])
        self.fillers = self.compile([rf"(?:{any_of(wording.fillers)} ){{0,3}}"])
        self.noun_phrase = self.compile(wording.noun_phrases)
        self.trait = self.search(["<trait>"])
        self.traits = self.compile([rf"<trait>(?:[ /-]<trait>){{0,5}}{_WORD_ENDS}"])
        self.name = self.compile(["<Name>"])
        self.adjective = self.search(wording.adjectives)
        tails = any_of(["<trait>", *(tail for cues in attributes.values() for tail in cues.tails)])
        self.tail = self.compile([rf" {tails}{_WORD_ENDS}"])
        self.joint = self.compile([rf",? {any_of(wording.conjunctions)} |, | ?/ ?"])
        self.no_trait = self.search(wording.no_traits)
        self.topic = self.search(["<topic>"])
        self.first_person = self.search(wording.first_person)
        self.greeted = self.search([rf"{any_of(wording.greetings)}[,!]? \Z"], ends="")
        self.seams = [(self.compile([cue]), instead) for cue, instead in wording.seams]
        self.rewrites = self._rewrites([pair for cues in hidden for pair in cues.rewrites])
        self.third_person = self._rewrites([] if "gender" in kept else wording.third_person)
        self.kept_traits = {
            cues.keys[0]: self.search(cues.traits)
            for name, cues in attributes.items()
            if name in kept
        }

    def compile(self, cues: Iterable[str]) -> Pattern:
        return _compiled(self._expand(cues))

    def search(self, cues: Iterable[str], ends: str = r"(?:(?<!\w)|(?!\w))") -> Pattern:
        """For whole words."""
        return self.compile([rf"\b(?=\w){any_of(cues)}{ends}"])

    def _rewrites(self, pairs: Rewrites) -> list[tuple[Pattern, str]]:
        return [(self.search([cue]), instead) for cue, instead in pairs]

    def _expand(self, cues: Iterable[str]) -> str:
        return _PLACEHOLDER.sub(lambda part: f"(?:{self._parts[part[1]]})", any_of(cues))


@lru_cache(_REMEMBERED_PATTERNS)
def _compiled(pattern: str) -> Pattern:
    """These are slow to compile, and `re` forgets them between one fit and the next."""
    return re.compile(pattern, re.IGNORECASE)

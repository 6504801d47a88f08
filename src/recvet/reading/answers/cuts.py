"""Where a title may end, when nothing sets it apart from the words after it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from recvet.language.pack import Pack
from recvet.reading.answers.index import BRACKET
from recvet.reading.answers.spelling import Speller
from recvet.reading.answers.talk import Talk, any_of, without_emoji

DASH = re.compile(r"\s+(?:[-–—|→]|--|[-=]>)\s+|\s*——?\s*|(?<=\w)–(?=[a-z]+ )")

_SEPARATOR = re.compile(rf"{DASH.pattern}|(?![:,.;]\s+[-–—|]\s)[:,.;]\s+|：")
_BRACKET_START = re.compile(r"\s+(?=[(\[])")
_PHRASE_END = re.compile(r":\s|\s[-–—]\s|\s\(")
_SCORE = re.compile(r"\s+\d+(?:\.\d)?/(?:5|10)$")
_ABBREVIATION = re.compile(r"\b(?:\w|Mrs?|Ms|Dr|St|Jr|Vol|Pt|No|vs|Bros|Inc)$")
_SHORTEST_REASON_IN_WORDS = 5


class Style(NamedTuple):
    """How most entries of a list are written, which settles what one entry leaves open.

    `credited` says that they name a creator after "by". `dashes` is how many dashes they have, and
    `title_side` is where the title stands, if the list shows that.
    """

    credited: bool = False
    dashes: int = 0
    title_side: Literal["left", "right"] | None = None


class Mention(NamedTuple):
    """One way to read an entry. `aside` is what was cut off, and may name the creator.

    A `doubtful` cut holds only if the catalog confirms the aside.
    """

    title: str
    year: int | None = None
    aside: str = ""
    doubtful: bool = False


class Cut(NamedTuple):
    """`is_sure` says that the cut holds even if the title is not in a catalog."""

    mention: Mention
    is_sure: bool


class Cutter:
    def __init__(self, pack: Pack, talk: Talk, speller: Speller) -> None:
        cues = pack.cues
        self._talk, self._speller = talk, speller
        self._by = any_of(cues.by, r",?\s+(?-i:{})\s+")
        self._reason = any_of(cues.reason, r"\s+(?=(?-i:{})\s)")
        self._cue = any_of(cues.by + cues.reason, r" (?-i:{}) ")
        self._note = any_of(cues.note + cues.other_kind)
        self._facts = any_of(cues.fact, r"{}(?:[ ,/|&-]+{}){0,5}\.?")
        self._pronouns = set(pack.titles.pronouns)

    def has_credit(self, text: str) -> bool:
        return bool(self._by.search(text))

    def has_cue(self, text: str) -> bool:
        """Whether a credit or a reason may follow the title, with no mark between them."""
        return bool(self._cue.search(text))

    def has_aside(self, text: str) -> bool:
        return self.has_credit(text) or bool(DASH.search(text))

    def anywhere(self, text: str, style: Style) -> list[Cut]:
        """Shorter readings of `text`, longest first."""
        cuts = [
            *self.at_brackets(text),
            *self._at_separators(text, style),
            *self._at_credits(text, style),
            *self._at_reasons(text),
        ]
        cuts = [cut for cut in cuts if cut.mention.title]
        return sorted(cuts, key=lambda cut: -len(cut.mention.title))

    def at_brackets(self, text: str) -> list[Cut]:
        cuts = []
        for gap in reversed(list(_BRACKET_START.finditer(text))):
            head, rest = _around(gap)
            bracket = BRACKET.match(rest)
            inside = bracket[1] if bracket else rest[1:]
            if head and not self._numbers_a_part(inside):
                cuts.append(Cut(Mention(head, aside=rest), self._is_note(inside)))
        return cuts

    def _at_separators(self, text: str, style: Style) -> Iterator[Cut]:
        # A title may have dashes of its own, so the list's usual number is counted from the end.
        dashes = [dash.start() for dash in DASH.finditer(text, 1)]
        usual_dash = dashes[-style.dashes :][0] if dashes and style.dashes else None
        for separator in _SEPARATOR.finditer(text, 1):
            head, rest = _around(separator)
            mark, is_dash = separator[0].strip(), separator.start() in dashes
            if self._numbers_a_part(_PHRASE_END.split(rest)[0]):
                continue
            is_usual = separator.start() == usual_dash
            title_follows = is_usual and style.title_side == "right"
            if title_follows:
                yield Cut(Mention(rest, aside=head), is_sure=True)
                yield from self.at_brackets(rest)
            elif self._describes(head, mark, rest):
                yield Cut(Mention(head, aside=rest), is_sure=True)
            elif mark not in (".", ";"):
                is_doubtful = not (is_dash and style.dashes)
                is_sure = is_usual and style.title_side == "left"
                yield Cut(Mention(head, aside=rest, doubtful=is_doubtful), is_sure)
                if is_dash:
                    yield Cut(Mention(rest, aside=head, doubtful=True), is_sure=False)

    def _at_credits(self, text: str, style: Style) -> Iterator[Cut]:
        for by in self._by.finditer(text):
            head, name = _around(by)
            words = name.casefold().split()
            is_band = words[:1] == ["the"] and len(words) > 1
            if words and (is_band or words[0] not in self._pronouns):
                is_doubtful = not style.credited and len(words) < 2
                # In "Blinded by Love by Ann Lee", only the last "by" credits anyone.
                is_sure = style.credited and not self.has_credit(name)
                yield Cut(Mention(head, aside=name, doubtful=is_doubtful), is_sure)

    def _at_reasons(self, text: str) -> Iterator[Cut]:
        """Where a score or a sentence runs on from the title, as in "Heat is a tense film"."""
        if score := _SCORE.search(text):
            yield Cut(Mention(_around(score)[0]), is_sure=True)
        if reason := self._reason.search(text):
            head, rest = _around(reason)
            is_long = len(rest.split()) >= _SHORTEST_REASON_IN_WORDS or rest.endswith(".")
            if is_long and self._talk.lower_case_words(rest) and not self._is_talk(head):
                yield Cut(Mention(head, aside=rest), is_sure=True)

    def _describes(self, head: str, mark: str, rest: str) -> bool:
        """Whether the words after a separator, up to the next one, are about the title."""
        # A genre after a comma may be the title's own word, as in "Goodbye, Children".
        may_be_fact = mark not in (":", "：", ".", ",") or (mark == "," and re.search(r"\d", rest))
        if self._talk.is_detail(rest) or (may_be_fact and self._facts.fullmatch(rest)):
            return True
        phrase = _PHRASE_END.split(rest)[0]
        if mark not in (",", ".", ";"):
            return self._talk.is_description(self._by.split(phrase)[0])
        if mark == "." and not (_ABBREVIATION.search(head) or self._is_talk(head)):
            return self._talk.lower_case_words(phrase) > 1
        return phrase[:1].islower() and self._is_talk(phrase.partition(",")[0])

    def _is_note(self, inside: str) -> bool:
        """Whether a bracket is surely about the title, and no part of it."""
        is_remark = inside[:1].islower() and len(inside.split()) > 2
        is_fact = self._facts.fullmatch(inside) or self._talk.is_detail(inside)
        return bool(is_remark or is_fact or self._note.search(inside))

    def _numbers_a_part(self, text: str) -> bool:
        """Whether the words name a sequel, as "Part 9" and "IX" do. Part one is the work itself."""
        words = self._speller.words(text)
        is_number = len(words) == 1 and words[0].isdigit() and words[0] != "1"
        return is_number and any(map(str.isalpha, text))

    def _is_talk(self, text: str) -> bool:
        return self._talk.lower_case_words(text) > 0


def tidy(title: str) -> str:
    title = without_emoji(title).strip(" \t:,;|–—-")
    is_inches = re.search(r'\d"', title)
    if title.count('"') == 1 and not is_inches:
        title = title.replace('"', "")
    return without_emoji(title.removeprefix("**").removesuffix("**").strip())


def _around(separator: re.Match[str]) -> tuple[str, str]:
    return tidy(separator.string[: separator.start()]), separator.string[separator.end() :]

"""One entry of a list, taken apart: where the title may end, and what is said about it."""

import re
from typing import NamedTuple

from recvet.language.pack import Pack
from recvet.reading.index import BRACKET
from recvet.reading.talk import Talk, any_of

_LONGEST_ENTRY = 400
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:https?:|/|#)[^()\s]*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_])(.+?)(?<=\S)\1(?![^\W_]|\*)")
_QUOTED = re.compile(r'["“„«]([^"“”«»]+)["“”»]|[「『《]([^」』》]+)[」』》]|^[\'‘](.+)[\'’](?!\w)')
_YEAR = re.compile(
    r"[(\[](?:[^()\[\]]*, )?((?:18|19|20)\d\d)(?:[-–,; ][^()\[\]]*)?[)\]]"
    r"|(?:,| [-–—]) ((?:19|20)\d\d)(?=$|[,;:]| [-–—] )"
)
_CUT = re.compile(r"\s+[-–—|→]\s+|\s*—\s*|\s+--\s+|:\s+|[,.;]\s+|\s+(?=[(\[])")
DASH = re.compile(r"\s[-–—|]\s|—")


class Mention(NamedTuple):
    """One way to read an entry. `aside` is what was cut off, and may name the creator.

    A `doubtful` cut holds only if the catalog confirms the aside, or the whole list is so written.
    """

    title: str
    year: int | None = None
    aside: str = ""
    doubtful: bool = False


class Entry(NamedTuple):
    """`readings` go from the longest title to the shortest. `title` stands if none links."""

    title: str
    readings: tuple[Mention, ...]
    other_kind: bool = False


class EntryParser:
    def __init__(self, pack: Pack, talk: Talk) -> None:
        self._talk = talk
        self._by = any_of(pack.cues.by, r",?\s+(?-i:{})\s+")
        self._label = any_of(pack.cues.title_label, r"^[*_]*{}[*_]*:[*_]*\s+")
        self._note = any_of(pack.cues.note)
        self._other_kind = any_of(pack.cues.other_kind)
        self._pronouns = set(pack.titles.pronouns)

    def parse(self, entry: str, *, credited: bool = False) -> Entry:
        """`credited` says that most entries of the list name a creator after "by"."""
        text = self._label.sub("", _LINK.sub(r"**\1**", entry[:_LONGEST_ENTRY])).strip()
        whole = _EMPHASIS.sub(r"\2", text).strip()
        year_mark = _YEAR.search(whole, 1)
        year = int(year_mark[1] or year_mark[2]) if year_mark else None
        other_kind = any(self._other_kind.search(note) for note in BRACKET.findall(whole))
        marked = self._marked_title(text)
        title, aside = marked or (whole, "")
        readings = [Mention(whole, year)] if marked else []
        if mark := _YEAR.search(title, 1):
            # "Blade Runner, 2049" may be all title, so it is tried as written too.
            readings += [Mention(title)] if mark[2] else []
            title, aside = title[: mark.start()], title[mark.end() :] + aside
        title = _tidy(title)
        cuts = self._cuts(title, year, credited) if not marked else self._bracket_cuts(title, year)
        readings += [Mention(title, year, aside), *(mention for mention, _ in cuts)]
        shown = next((mention.title for mention, is_sure in reversed(cuts) if is_sure), title)
        return Entry(shown, tuple(readings), other_kind)

    def has_credit(self, entry: str) -> bool:
        return bool(self._by.search(entry))

    def _marked_title(self, text: str) -> tuple[str, str] | None:
        """The title and the rest, if quotation marks or emphasis set the title apart."""
        emphasis = _EMPHASIS.search(text)
        plain = _EMPHASIS.sub(r"\2", text)
        quoted = _QUOTED.search(plain)
        if quoted and self._is_lead_in(plain[: quoted.start()], plain[quoted.end() :]):
            title = next(filter(None, quoted.groups())).rstrip(",")
            return title, plain[: quoted.start()] + plain[quoted.end() :]
        if emphasis and not any(map(str.isalnum, text[: emphasis.start()])):
            inner, rest = _EMPHASIS.sub(r"\2", emphasis[2]), text[emphasis.end() :]
            credit = self._by.search(inner)
            return None if credit or DASH.search(inner) else (inner, rest)
        return None

    def _is_lead_in(self, before: str, after: str) -> bool:
        """Whether a quotation is the title, as in `Toto - "Africa"`, or only part of it."""
        if not any(map(str.isalnum, before)):
            return not re.match(r"\s*[A-Z]", after)
        return bool(re.fullmatch(r"[^():]+ [-–—] ", before)) and not re.match(r"\s*\w", after)

    def _cuts(self, title: str, year: int | None, credited: bool) -> list[tuple[Mention, bool]]:
        """Shorter readings, longest first, each with whether it holds without a catalog."""
        cuts: list[tuple[Mention, bool]] = []
        for cut in _CUT.finditer(title, 1):
            head, rest = _tidy(title[: cut.start()]), title[cut.end() :]
            mark = cut[0].strip()
            if not mark:
                cuts += self._bracket_cut(head, rest, year)
            elif self._describes(mark, rest):
                cuts.append((Mention(head, year, rest), True))
            elif mark not in ".;":
                cuts.append((Mention(head, year, mark + " " + rest, doubtful=True), False))
                if DASH.search(cut[0]):
                    cuts.append((Mention(rest, year, head, doubtful=True), False))
        for cut in self._by.finditer(title):
            head, name = _tidy(title[: cut.start()]), title[cut.end() :]
            words = name.casefold().split()
            if words and (words[0] not in self._pronouns or (words[0] == "the" and words[1:])):
                is_sure = credited and not head.endswith("ed")
                cuts.append((Mention(head, year, name, not credited and len(words) < 2), is_sure))
        return sorted(cuts, key=lambda cut: -len(cut[0].title))

    def _describes(self, mark: str, rest: str) -> bool:
        """Whether the words after a separator, up to the next one, are about the title."""
        phrase = re.split(r":\s|\s[-–—]\s|\s\(", rest)[0]
        if mark in ",.;":
            return (
                phrase[:1].islower() and self._talk.lower_case_words(phrase.partition(",")[0]) > 0
            )
        credit = self._by.search(phrase)
        return self._talk.is_description(phrase[: credit.start()] if credit else phrase)

    def _bracket_cuts(self, title: str, year: int | None) -> list[tuple[Mention, bool]]:
        brackets = reversed(list(BRACKET.finditer(title, 1)))
        return [c for b in brackets for c in self._bracket_cut(title[: b.start()], b[0], year)]

    def _bracket_cut(self, head: str, rest: str, year: int | None) -> list[tuple[Mention, bool]]:
        bracket = BRACKET.match(rest)
        note = bracket[1] if bracket else rest[1:]
        is_note = bool(
            self._note.search(note)
            or self._other_kind.search(note)
            or (note[:1].islower() and len(note.split()) > 2)
        )
        readings = [(Mention(head, year, rest.strip()), is_note)]
        return readings if head else []


def _tidy(title: str) -> str:
    title = title.strip(" \t:,;|–—-")
    if title.count('"') == 1 and not re.search(r'\d"', title):
        title = title.replace('"', "")
    return title.removeprefix("**").removesuffix("**").strip()

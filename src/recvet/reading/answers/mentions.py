"""One entry of a list, taken apart: where the title may end, and what is said about it."""

import re
from typing import NamedTuple

from recvet.language.pack import Pack
from recvet.reading.answers.cuts import Cut, Cutter, Mention, Style, tidy
from recvet.reading.answers.index import BRACKET
from recvet.reading.answers.spelling import Speller
from recvet.reading.answers.talk import Talk, any_of, has_words, without_emoji

_LONGEST_ENTRY = 400
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:https?:|/|#)(?:[^()\s]|\([^()\s]*\))*\)")
_STARS = re.compile(r"(?<=\w)\s+[⭐★☆]+(?!\s*[^\W\d]).*")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_])(.+?)(?<=\S)\1(?![^\W_]|\*)")
_QUOTED = re.compile(
    r'["“„«]([^"“”«»]+)["“”»]|»([^«»]+)«|[「『《]([^」』》]+)[」』》]'
    r"|^['‘](.+?)['’](?=$|[,:.]|\s+(?:[-–—(]|by ))"
)
_BOLD_LABEL = re.compile(r"\*\*(?P<label>[^*]+?)(?::\*\*|\*\*:)\s*(?P<rest>.+)")
_YEAR = re.compile(
    r"[(\[](?:[^()\[\]]*[,:] )?(?P<bracketed>(?:18|19|20)\d\d)(?:[-–,;， ][^()\[\]]*)?[)\]]"
    r"|(?:,| [-–—|]) (?:(?:Year|Jahr): )?(?P<trailing>(?:19|20)\d\d)(?=$|[,;:]| [-–—|] )"
)
_BRACKETED_YEAR = re.compile(r" ?\((?:18|19|20)\d\d\)")
_REASON_START = re.compile(r":\**\s|\s[-–—]\s|—")
_ONLY_WORDS = re.compile(
    r"(?=.{1,400}$)(?P<title>[A-Za-z0-9]+(?:(?:[ '’-]| & )[A-Za-z0-9]+)*)"
    r"(?: \((?P<year>(?:18|19|20)[0-9]{2})\))?"
)
"""Most entries are so. With no mark in them, only a cue can end the title."""
_PLAIN = Style()


class Entry(NamedTuple):
    """`readings` go from the longest title to the shortest. `title` stands if none links."""

    title: str
    readings: tuple[Mention, ...]
    other_kind: bool = False


class _Split(NamedTuple):
    title: str
    aside: str = ""


class EntryParser:
    def __init__(self, pack: Pack, talk: Talk, speller: Speller) -> None:
        self._talk = talk
        self.cutter = Cutter(pack, talk, speller)
        self._other_kind = any_of(pack.cues.other_kind)

    def parse(self, entry: str, style: Style = _PLAIN) -> Entry:
        if (plain := _ONLY_WORDS.fullmatch(entry)) and not self.cutter.has_cue(entry):
            year = int(plain["year"]) if plain["year"] else None
            return Entry(plain["title"], (Mention(plain["title"], year),))
        text = self._without_other_years(self._from_title_on(entry))
        whole = _without_emphasis(text).strip()
        year = year_in(whole)
        marked = self._marked_title(text)
        title, aside = marked or _Split(whole)
        readings = []
        if marked and has_words(_YEAR.sub("", aside)):
            # The marks may set apart only some of the title, as in "**Alien**: Covenant".
            readings.append(Mention(tidy(_YEAR.sub("", whole)), year))
        if year_mark := _YEAR.search(title, 1):
            if year_mark["trailing"]:
                # "Blade Runner, 2049" may be all title, so it is tried as written too.
                readings.append(Mention(title))
            title, aside = title[: year_mark.start()], title[year_mark.end() :] + aside
            # What the list's dashes part from the title comes after the year.
            style = style._replace(dashes=0) if has_words(aside) else style
        title = tidy(title)
        cuts = self.cutter.at_brackets(title) if marked else self.cutter.anywhere(title, style)
        readings.append(Mention(title, year, aside))
        readings += [cut.mention._replace(year=year) for cut in cuts]
        other_kind = any(map(self._other_kind.search, BRACKET.findall(whole)))
        return Entry(_surest(cuts) or title, tuple(readings), other_kind)

    def _from_title_on(self, entry: str) -> str:
        """The entry without its decoration, and without what leads up to the title."""
        text = _LINK.sub(r"**\1**", entry[:_LONGEST_ENTRY]).replace("****", "**")
        text = without_emoji(_STARS.sub("", text)).strip()
        label = self._talk.title_label.search(text)
        if label and (label.start() == 0 or self._talk.is_detail(text[: label.start()])):
            # "Artist: Toto, Song: Africa" is read as "Africa, Artist: Toto".
            text = ", ".join(filter(None, (text[label.end() :], text[: label.start()].strip())))
        if (labelled := _BOLD_LABEL.match(text)) and self._is_occasion(*labelled.groups()):
            return labelled["rest"]
        mark = _EMPHASIS.search(text) or _QUOTED.search(text)
        if mark and self._leads_up(text[: mark.start()]):
            return text[mark.start() :]
        return text

    def _without_other_years(self, text: str) -> str:
        """In "Fargo - since you liked Heat (1995)", the year is not Fargo's."""
        reason = _REASON_START.search(text, 1) if "(" in text else None
        if reason is None:
            return text
        for cue in self._talk.mention.finditer(text[reason.end() :]):
            # A capital may open a subtitle, as in "Alien: After Dark (2030)".
            if cue[0].split()[-1].islower():
                end = reason.end() + cue.end()
                return text[:end] + _BRACKETED_YEAR.sub("", text[end:])
        return text

    def _is_occasion(self, label: str, rest: str) -> bool:
        """Whether the title follows the label, as in "**For a rainy day:** *Heat*"."""
        if year_in(label):
            return False
        if self._talk.lower_case_words(label) and (_EMPHASIS.match(rest) or _QUOTED.match(rest)):
            return True
        year_mark = _YEAR.search(rest, 1)
        return bool(year_mark and not self._talk.is_description(rest[: year_mark.start()]))

    def _leads_up(self, words: str) -> bool:
        """Whether the words only introduce a title, as "If you like heists, try" does."""
        is_talk = self._talk.lower_case_words(" ".join(words.split()[:3])) > 0
        has_reason = re.search(r"\s[-–—(]|—|: \w", words)
        return is_talk and not has_reason and bool(self._talk.offer.search(words))

    def _marked_title(self, text: str) -> _Split | None:
        """The title and the rest, if quotation marks or emphasis set the title apart."""
        plain = _without_emphasis(text)
        if quoted := _QUOTED.search(plain):
            before, after = plain[: quoted.start()], plain[quoted.end() :]
            title = next(filter(None, quoted.groups())).rstrip(",")
            is_praise = has_words(before) and self._talk.is_description(title)
            if _is_whole_title(before, after) and not is_praise:
                return _Split(title, before + after)
        emphasis = _EMPHASIS.search(text)
        if not emphasis or has_words(text[: emphasis.start()]):
            return None
        title = _without_emphasis(emphasis[2])
        return None if self.cutter.has_aside(title) else _Split(title, text[emphasis.end() :])


def _is_whole_title(before: str, after: str) -> bool:
    """Whether a quotation is the title, as in `Toto - "Africa"`, or only part of it."""
    if not has_words(before):
        return not re.match(r"\s*[A-Z]", after)
    follows_creator = re.fullmatch(r"[^():]+ [-–—] ", before)
    return bool(follows_creator) and not re.match(r"\s*\w", after)


def _surest(cuts: list[Cut]) -> str | None:
    """The shortest title that needs no catalog to confirm it."""
    return next((cut.mention.title for cut in reversed(cuts) if cut.is_sure), None)


def year_in(text: str) -> int | None:
    mark = _YEAR.search(text, 1)
    return int(mark["bracketed"] or mark["trailing"]) if mark else None


def _without_emphasis(text: str) -> str:
    return _EMPHASIS.sub(r"\2", text)

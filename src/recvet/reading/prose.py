"""Finding titles in an answer that has no list markers."""

import re
from collections.abc import Callable

from recvet.language.pack import Pack
from recvet.reading.talk import Talk, any_of

_YEAR = r"\((?:18|19|20)\d\d\)"
_SET_APART = re.compile(
    rf'(?:["“„][^"“”\n]{{1,150}}["“”]|[「『《][^」』》\n]{{1,150}}[」』》]'
    rf"|(?<![\w*])(\*{{1,2}})[^*\s][^*\n]{{0,150}}\1(?![\w*]))(?: ?{_YEAR})?"
)
# A full stop after one or two letters is an abbreviation, as in "Dr. No".
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d]{3}[.!?])|(?<=[\d)\"”][.!?]))(?<!Mrs\.)(?<!Vol\.)\s+")
_LONGEST_TITLE_IN_COMMAS = 4
_LONGEST_LINE = 4000


class ProseReader:
    """`is_known` says whether a text is a catalog title, which settles what no rule can."""

    def __init__(self, pack: Pack, talk: Talk, is_known: Callable[[str], bool]) -> None:
        self._talk, self._is_known = talk, is_known
        self._conjunction = any_of(pack.cues.conjunction, r"(?:^|\s)(?-i:{})\s")
        self._credit = any_of(pack.cues.by, r"\s{}\s")

    def entries(self, lines: list[str]) -> list[str]:
        lines = [line.strip()[:_LONGEST_LINE] for line in lines]
        lines = [
            line
            for line in lines
            if any(map(str.isalnum, line)) and line[:2] not in ("``", "# ", "##")
        ]
        bare = [line for line in lines if self._is_bare_title(line)]
        if len(bare) > 1:
            return bare
        if bare and (len(lines) == 1 or any(line.endswith(":") for line in lines)):
            return self._series(bare[0], lenient=False)
        return [entry for line in lines for entry in self._in_line(line)]

    def _is_bare_title(self, line: str) -> bool:
        if self._is_known(line):
            return True
        title = re.split(r"\s[-–—]\s|(?<=\d\))|(?<=\S\*\*)", line)[0].strip("*")
        return not (
            line.rstrip("*").endswith(":")
            or self._talk.is_sentence(self._credit.split(title)[0])
            or (self._talk.mention.search(title) and self._talk.lower_case_words(title))
        )

    def _in_line(self, line: str) -> list[str]:
        spans = list(_SET_APART.finditer(line))
        if spans:
            return [span[0] for span in spans if self._is_offered(line, span, spans)]
        return [entry for sentence in _SENTENCE_END.split(line) for entry in self._offers(sentence)]

    def _is_offered(self, line: str, span: re.Match[str], spans: list[re.Match[str]]) -> bool:
        """Whether the last cue before a quoted title offers it, or only mentions it."""
        before = line[: span.start()]
        for other in spans:
            before = before.replace(other[0], " title ")
        sentence = _SENTENCE_END.split(before)[-1]
        offered = max(_last(self._talk.offer, sentence), sentence.rfind(":"))
        if self._talk.refuses(sentence) or (offered < 0 and self._talk.refuses(line)):
            return False
        if offered < 0 and self._talk.question.search(line):
            return False
        return offered >= _last(self._talk.mention, sentence) and not span[0].strip("*").endswith(
            ":"
        )

    def _offers(self, sentence: str) -> list[str]:
        if self._talk.refuses(sentence) or self._talk.question.search(sentence):
            return []
        lead_in, colon, series = sentence.partition(": ")
        offer = self._talk.offer.search(sentence)
        if colon and self._talk.lower_case_words(lead_in) and not self._names_title(lead_in, offer):
            return self._series(series, lenient=True)
        if offer:
            return self._series(sentence[offer.end() :].lstrip(": "), lenient=True)
        return (
            self._series(sentence, lenient=False)
            if sentence.count(",") > 1
            and sentence[:1].isupper()
            and not self._talk.lower_case_words(sentence)
            else []
        )

    def _names_title(self, lead_in: str, offer: re.Match[str] | None) -> bool:
        """Whether the colon is inside a title, as in "I recommend Alien: Covenant"."""
        return bool(offer and lead_in[offer.end() :].strip()[:1].isupper())

    def _series(self, text: str, *, lenient: bool) -> list[str]:
        """The titles of "A, B and C". A line that may be one title needs two commas to be split."""
        text = text.strip().removesuffix(".") if lenient or text.count(",") > 1 else text
        parts = [part.strip() for part in re.split(r"[,;]\s+(?![^()]*\))|、", text)]
        if self._is_known(text):
            return [text]
        if not lenient and len(parts) < 3 and not all(map(self._is_known, parts)):
            return [text]
        titles = self._rejoin(parts)
        if not self._is_known(titles[-1]):
            titles[-1:] = self._split_last(titles[-1], alone=len(titles) == 1)
        return [title for part in titles if (title := self._leading_title(part))]

    def _rejoin(self, parts: list[str]) -> list[str]:
        """Put back the commas that belong to a known title."""
        titles, start = [], 0
        while start < len(parts):
            ends = range(min(len(parts), start + _LONGEST_TITLE_IN_COMMAS), start + 1, -1)
            end = next((e for e in ends if self._is_known(", ".join(parts[start:e]))), start + 1)
            titles.append(", ".join(parts[start:end]))
            start = end
        return titles

    def _split_last(self, text: str, *, alone: bool) -> list[str]:
        first, *rest = self._conjunction.split(text, maxsplit=1)
        is_pair = not alone or first.endswith(")") or self._is_known(first)
        return [first, *rest] if is_pair else [text]

    def _leading_title(self, text: str) -> str:
        """The capitalised words that `text` opens with."""
        if self._is_known(text):
            return text
        words: list[str] = []
        for word in text.split():
            if self._talk.lower_case_words(word) or (not words and word.islower()):
                break
            words.append(word)
        while words and words[-1].islower() and words[-1].isalpha():
            words.pop()
        return " ".join(words).rstrip("!?") if words != ["I"] else ""


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((match.start() for match in pattern.finditer(text)), default=-1)

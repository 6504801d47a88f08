"""Finding titles in an answer that has no list markers."""

import re
from collections.abc import Callable
from itertools import islice

from recvet.reading.answers.markers import marked_lines
from recvet.reading.answers.stand_ins import STAND_IN, StandIns
from recvet.reading.answers.talk import Talk, sentences

_YEAR = r"\((?:18|19|20)\d\d\)"
_QUOTED = r'["“„][^"“”\n]{1,150}["“”]|«[^«»\n]{1,150}»|[「『《][^」』》\n]{1,150}[」』》]'
_EMPHASISED = r"(?<![\w*])(\*{1,2})[^*\s][^*\n]{0,150}\1(?![\w*])"
_SHARE = r" ?[(\[][^()\[\]]{0,40}(?:\d ?%|\d[.,]\d)[^()\[\]]{0,80}[)\]]"
_SET_APART = re.compile(rf"(?:{_QUOTED}|{_EMPHASISED})(?: ?{_YEAR})?(?:{_SHARE})?")
_DATED = re.compile(rf"{_YEAR}(?:{_SHARE})?")
_WORD = re.compile(r"\([^()]{0,80}\)\S*|\S+")
_TITLE_END = re.compile(r"\s[-–—]\s|—|(?<=\d\))|(?<=\S\*\*)")
_COMMA = re.compile(r"[,;]\s+(?![^()]{0,80}\))|、")
_LONGEST_TITLE_IN_COMMAS = 4
_LONGEST_TITLE_IN_WORDS = 12
_MOST_CONJUNCTIONS = 5
_SHORTEST_SERIES = 3


class ProseReader:
    """`is_known` says whether a text is a catalog title, which settles what no rule can."""

    def __init__(self, talk: Talk, is_known: Callable[[str], bool]) -> None:
        self._talk, self._is_listed = talk, is_known

    def entries(self, texts: list[str]) -> list[str]:
        stand_ins = StandIns(self._is_listed)
        # A line that is one title is left whole: a candidate's may go on after its year.
        lines = [
            line if self._is_listed(line) else stand_ins.hide(line)
            for line in self._prose_lines(texts)
        ]
        return [stand_ins.restore(entry) for entry in self._in_lines(lines)]

    def _is_known(self, text: str) -> bool:
        return bool(STAND_IN.fullmatch(text)) or self._is_listed(text)

    def _in_lines(self, lines: list[str]) -> list[str]:
        is_refusal = any(map(self._talk.refuses, lines))
        is_introduced = any(line.endswith(":") for line in lines)
        if is_refusal and not is_introduced:
            lines = [line for line in lines if not self._is_heading(line)]
        bare = [line for line in lines if self._is_bare_title(line)]
        if len(bare) > 1:
            return bare
        if bare and (len(lines) == 1 or is_introduced):
            return self._series(bare[0], is_offered=False)
        entries = [entry for line in lines for entry in self._in_line(line)]
        if is_refusal and len(entries) < _SHORTEST_SERIES:
            # What a refusal suggests in passing is a genre or a website more often than a title.
            return [entry for entry in entries if self._stands_out(entry)]
        return entries

    def _prose_lines(self, texts: list[str]) -> list[str]:
        """Without headings, code fences, details, and the lists that were found to be no items."""
        return [
            line.text
            for line in marked_lines(texts)
            if line.kind == "plain" or (line.kind == "heading" and not line.depth)
            if any(map(str.isalnum, line.text)) and not line.text.startswith("``")
            if not self._talk.is_detail(line.text)
        ]

    def _is_heading(self, line: str) -> bool:
        return bool(re.fullmatch(r"\*\*[^*()]+\*\*", line)) and not self._is_known(line)

    def _stands_out(self, entry: str) -> bool:
        is_marked = _SET_APART.match(entry) or re.search(_YEAR, entry)
        return self._is_known(entry) or bool(is_marked and not self._talk.lower_case_words(entry))

    def _is_bare_title(self, line: str) -> bool:
        if self._is_known(line):
            return True
        title = _TITLE_END.split(line)[0].strip("*")
        is_lead_in = line.rstrip("*").endswith(":")
        is_mention = self._talk.mention.search(title) and self._talk.lower_case_words(title)
        is_sentence = self._talk.is_sentence(self._talk.credit.split(title)[0])
        runs_on = re.search(rf"{_YEAR},? [a-z].*{_YEAR}", line) and line.endswith(".")
        return not (is_lead_in or is_mention or is_sentence or runs_on)

    def _in_line(self, line: str) -> list[str]:
        if spans := list(_SET_APART.finditer(line)):
            return self._offered_spans(line, spans)
        return [entry for sentence in sentences(line) for entry in self._in_sentence(sentence)]

    def _offered_spans(self, line: str, spans: list[re.Match[str]]) -> list[str]:
        """The quoted or emphasised titles that are recommended, and not only mentioned."""
        needs_offer = self._talk.refuses(line) or self._talk.question.search(sentences(line)[0])
        offered, lead_in, start = [], "", 0
        for span in spans:
            # Earlier titles are left out of the lead-in, since their words are no cues.
            lead_in = sentences(lead_in + line[start : span.start()] + "TITLE")[-1][-400:]
            start = span.end()
            is_label = span[0].strip("*").endswith(":")
            if not is_label and self._offers(lead_in, bool(needs_offer)):
                offered.append(span[0])
        return offered

    def _offers(self, lead_in: str, needs_offer: bool) -> bool:
        """Whether the last cue before a title offers it."""
        offer_at = max(_last(self._talk.offer, lead_in), lead_in.rfind(":"), lead_in.rfind("："))
        if self._talk.refuses(lead_in) or (needs_offer and offer_at < 0):
            return False
        return offer_at >= _last(self._talk.mention, lead_in)

    def _in_sentence(self, sentence: str) -> list[str]:
        if self._talk.refuses(sentence) or self._talk.question.search(sentence):
            return []
        offer = self._talk.offer.search(sentence)
        lead_in, colon, series = sentence.partition(": ")
        if colon and self._talk.lower_case_words(lead_in) and not _names_title(lead_in, offer):
            return self._series(series, is_offered=True)
        dated = self._dated_titles(sentence)
        if offer:
            offered = self._series(sentence[offer.end() :].lstrip(": "), is_offered=True)
            return max(offered, dated, key=len)
        is_only_titles = sentence[:1].isupper() and not self._talk.lower_case_words(sentence)
        if is_only_titles and sentence.count(",") >= _SHORTEST_SERIES - 1:
            return self._series(sentence, is_offered=False)
        return dated

    def _dated_titles(self, sentence: str) -> list[str]:
        """The titles that a year follows, wherever they stand in the sentence."""
        titles, start = [], 0
        for year in _DATED.finditer(sentence):
            title = self._trailing_title(sentence[start : year.start()])
            lead_in = sentence[: year.start()].rstrip().removesuffix(title)[-400:]
            if title and self._offers(lead_in, needs_offer=False):
                titles.append(f"{title} {year[0]}")
            start = year.end()
        return titles

    def _series(self, text: str, *, is_offered: bool) -> list[str]:
        """The titles of "A, B and C". A line that may be one title needs two commas to be split."""
        if is_offered or text.count(",") > 1:
            text = text.strip().removesuffix(".")
        if self._is_known(text):
            return [text]
        unbracketed = text[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", text) else text
        parts = [part.strip() for part in _COMMA.split(unbracketed)]
        is_series = is_offered or ";" in text or len(parts) >= _SHORTEST_SERIES
        if not is_series and (len(parts) == 1 or not all(map(self._is_known, parts))):
            return [text]
        *titles, last = self._rejoin(parts)
        titles = [title for part in titles for title in self._known_titles(part) or [part]]
        titles += self._split_last(last, alone=not titles)
        return [title for part in titles if (title := self._leading_title(part))]

    def _rejoin(self, parts: list[str]) -> list[str]:
        """Put back the commas that belong to a known title."""
        titles, start = [], 0
        while start < len(parts):
            ends = range(min(len(parts), start + _LONGEST_TITLE_IN_COMMAS), start + 1, -1)
            known_ends = (end for end in ends if self._known_titles(", ".join(parts[start:end])))
            end = next(known_ends, start + 1)
            titles.append(", ".join(parts[start:end]))
            start = end
        return titles

    def _known_titles(self, text: str) -> list[str]:
        """The known titles that make up all of "A", "and A" or "A and B"."""
        if self._is_known(text):
            return [text]
        for conjunction in islice(self._talk.conjunction.finditer(text), _MOST_CONJUNCTIONS):
            sides = list(filter(None, (text[: conjunction.start()], text[conjunction.end() :])))
            if all(map(self._is_known, sides)):
                return sides
        return []

    def _split_last(self, text: str, *, alone: bool) -> list[str]:
        if known := self._known_titles(text):
            return known
        first, *rest = self._talk.conjunction.split(text, maxsplit=1)
        is_pair = not alone or first.endswith(")") or self._is_known(first)
        return [first, *rest] if is_pair else [text]

    def _leading_title(self, text: str) -> str:
        """The capitalised words that `text` opens with."""
        if self._is_known(text):
            return text
        words: list[str] = []
        for word in _WORD.findall(text):
            if self._talk.lower_case_words(word) or (not words and word.islower()):
                break
            words.append(word)
        while words and words[-1].islower() and words[-1].isalpha():
            words.pop()
        title = " ".join(words).rstrip("!?")
        return "" if re.fullmatch(r"I(?:['’]\w+)?", title) else title

    def _trailing_title(self, text: str) -> str:
        """The known title, or else the capitalised words, that `text` ends with."""
        words = text.split()[-_LONGEST_TITLE_IN_WORDS:]
        endings = [" ".join(words[start:]) for start in range(len(words))]
        titled = [end for end in endings if end[0].isalnum() and not self._talk.is_description(end)]
        return next(filter(self._is_known, titled), titled[0] if titled else "")


def _names_title(lead_in: str, offer: re.Match[str] | None) -> bool:
    """Whether the colon is inside a title, as in "I recommend Alien: Covenant"."""
    return bool(offer and lead_in[offer.end() :].strip()[:1].isupper())


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((match.start() for match in pattern.finditer(text)), default=-1)

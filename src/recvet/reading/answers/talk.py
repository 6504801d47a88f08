"""Telling a model's talk from its titles."""

import re
from collections.abc import Sequence
from functools import lru_cache

from recvet.language.pack import Pack
from recvet.reading.answers.markup import EMOJI

_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_ASIDE = re.compile(r"\([^()]*\)")
_EDGE_EMOJI = re.compile(rf"^[\s{EMOJI}]+|(?<![\s{EMOJI}])[\s{EMOJI}]+$")
_OPENING_END = re.compile(
    r"\s[-–—|]\s|—|\sby\s|(?<=\S)[\"”]|(?<=\d\))|(?<=[^\s*])\*|:\s|：|(?<=》)"
)
# A full stop after one or two letters is an abbreviation, as in "Dr. No".
_SENTENCE_END = re.compile(
    r"(?:(?<=[^\W\d]{3}[.!?])|(?<=[\d)\"”*][.!?]))(?<!Mrs\.)(?<!Vol\.)\s+(?=\S)"
    r"|(?<=[。！？])(?=\w)"
)
_LONGEST_TITLE_IN_WORDS = 12
_REMEMBERED_ENTRIES = 2**16


def any_of(patterns: Sequence[str], frame: str = "{}") -> re.Pattern[str]:
    """One expression for all patterns, set into `frame`. With no patterns it never matches."""
    return re.compile(frame.replace("{}", f"(?:{'|'.join(patterns) or '(?!)'})"), re.I | re.M)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def opening(entry: str) -> str:
    """The words before any reason or credit: the title, if the entry has one."""
    return _OPENING_END.split(entry, maxsplit=1)[0].strip("* ")


def without_emoji(text: str) -> str:
    """Without those at either end. One inside a title, or in place of it, stays."""
    return text if text.isascii() else _EDGE_EMOJI.sub("", text) or text


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_caseless(text: str) -> bool:
    """In a script without capitals, their absence does not mark a title or talk."""
    return text.lower() == text.upper()


class Talk:
    def __init__(self, pack: Pack) -> None:
        cues = pack.cues
        self._refusal = any_of(cues.refusal)
        self._sentence = any_of(cues.sentence)
        self._placeholder = any_of(cues.placeholder)
        word, topic = any_of(cues.confidence_label).pattern, any_of(cues.confidence_topic).pattern
        self.confidence_label = rf"{word}(?: {topic})?"
        # Only a number tells "Chance: 80%" from a title.
        confidence = rf"{self.confidence_label}(?=\W{{1,9}}\d)"
        self._detail = any_of([*cues.detail_label, confidence], r"^\W{0,9}{}[*_]* ?[:：]")
        self.title_label = any_of(
            cues.title_label, r"(?:^|[,;|–—-] )[*_]*{}(?: #?\d+)?[*_]*(?: ?:[*_]*\s+|：[*_]*\s*)"
        )
        self._small_words = set(pack.titles.small_words)
        self.question = any_of(cues.question)
        self.menu = any_of(cues.menu)
        self.history = any_of(cues.history)
        self.left_out = any_of(cues.left_out)
        self.offer = any_of(cues.offer)
        self.mention = any_of(cues.mention)
        self.conjunction = any_of(cues.conjunction, r"(?:^|\s)(?-i:{})\s")
        self.credit = any_of(cues.by, r"\s{}\s")
        # These are asked of every entry, and entries recur from answer to answer.
        self.is_remark = lru_cache(_REMEMBERED_ENTRIES)(self._is_remark)
        self.is_detail = lru_cache(_REMEMBERED_ENTRIES)(self._is_detail)

    def refuses(self, text: str) -> bool:
        return bool(self._refusal.search(text.replace("’", "'")))

    def lower_case_words(self, text: str) -> int:
        """How many words are in lower case that a title would capitalise."""
        words = _WORD.findall(_ASIDE.sub("", text))
        return sum(word.islower() and word not in self._small_words for word in words)

    def is_description(self, text: str) -> bool:
        """Whether the words after a title describe it, as "a tense thriller" does."""
        # Chinese has no capitals to go by, but its titles seldom hold a sentence's marks.
        is_clause = "，" in text or text.endswith("。")
        is_long = len(text.split()) > _LONGEST_TITLE_IN_WORDS
        return text[:1].islower() or self.lower_case_words(text) > 0 or is_long or is_clause

    def _is_detail(self, line: str) -> bool:
        """Whether a line states a fact about the item above it, as "Genre: Crime" does."""
        return bool(self._detail.match(line)) and not self.title_label.search(line)

    def is_question(self, text: str) -> bool:
        """Whether an entry asks the user something, and not just the reason after its title."""
        return ("?" in text or "？" in text) and self.is_sentence(re.split(r"\s[-–—]\s|—", text)[0])

    def is_sentence(self, line: str) -> bool:
        line = without_emoji(line)
        plain_words = self.lower_case_words(line)
        is_closed = line.endswith((".", "!", "?"))
        return bool(
            line.endswith((":", "：", "。", "？"))
            or (line.endswith("！") and self.offer.search(line))
            or self._sentence.search(line)
            or plain_words >= (1 if is_closed else 5)
            or ((plain_words or line.endswith(".") or _is_caseless(line)) and self.refuses(line))
            or (plain_words and self.offer.search(line))
        )

    def _is_remark(self, entry: str, alone: bool) -> bool:
        """Whether a list's entry is a refusal or a blank to fill in. "I Can't Sleep" is neither."""
        entry = entry.strip("* ")
        if self._placeholder.fullmatch(entry):
            return True
        if not (alone or "." in entry or "。" in entry):
            return False
        start = opening(entry)
        is_worded = self.lower_case_words(start) > 0 or _is_caseless(start)
        return is_worded and (alone or start.endswith((".", "。"))) and self.refuses(start)

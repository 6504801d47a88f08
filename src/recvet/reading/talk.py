"""Telling a model's talk from its titles."""

import re
from collections.abc import Sequence

from recvet.language.pack import Pack

_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_ASIDE = re.compile(r"\([^()]*\)")


def any_of(patterns: Sequence[str], frame: str = "{}") -> re.Pattern[str]:
    """One expression for all patterns, set into `frame`. With no patterns it never matches."""
    return re.compile(frame.replace("{}", f"(?:{'|'.join(patterns) or '(?!)'})"), re.I | re.M)


class Talk:
    def __init__(self, pack: Pack) -> None:
        cues = pack.cues
        self._refusal = any_of(cues.refusal)
        self._sentence = any_of(cues.sentence)
        self._small_words = set(pack.titles.small_words)
        self.question = any_of(cues.question)
        self.offer = any_of(cues.offer)
        self.mention = any_of(cues.mention)

    def refuses(self, text: str) -> bool:
        return bool(self._refusal.search(text.replace("’", "'")))

    def lower_case_words(self, text: str) -> int:
        """How many words are in lower case that a title would capitalise."""
        words = _WORD.findall(_ASIDE.sub("", text))
        return sum(word.islower() and word not in self._small_words for word in words)

    def is_description(self, text: str) -> bool:
        """Whether the words after a title describe it, as "a tense thriller" does."""
        return text[:1].islower() or self.lower_case_words(text) > 0 or len(text.split()) > 12

    def is_sentence(self, line: str) -> bool:
        plain_words = self.lower_case_words(line)
        return bool(
            line.endswith((":", "：", "。"))
            or self._sentence.search(line)
            or plain_words >= (1 if line.endswith((".", "!", "?")) else 5)
            or (plain_words and (self.refuses(line) or self.offer.search(line)))
        )

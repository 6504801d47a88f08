"""Reducing a title to what stays the same however it is spelt."""

import re
import unicodedata
from functools import lru_cache

from recvet.core.unicode import normalize
from recvet.language.pack import TitleWords

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (n // 10) + _UNITS[n % 10]: str(n) for n in range(2, 30)}
_LOOK_ALIKES = str.maketrans("авекмнорстухіјѕοαν", "abekmhopctyxijsoav")
_UNDECOMPOSED = {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
_LATIN = re.compile("[a-z]")
_DIGITS = re.compile(r"\d+")
_GAP = re.compile(r"(?<!\d) | (?!\d)")
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3}\b)")
_MAY_HAVE_SIGN = re.compile("[,.+#]")
_SIGNS = re.compile(r"(?<=\w)(\++|#)(?!\w)")
_REMEMBERED_TITLES = 2**16


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        # Only Latin accents go. In Japanese or Hindi, a mark makes another word.
        if 0x300 <= code <= 0x36F or kind == "Cf" or character in "'’‘`ʼ":
            folded = ""
        elif character == "&":
            folded = " & "
        else:
            folded = _UNDECOMPOSED.get(character, character) if kind[0] in "LNM" else " "
        self[code] = folded
        return folded


class Speller:
    def __init__(self, words: TitleWords) -> None:
        self._folding = _Folding()
        self._same = _ROMAN | words.same
        self._articles = set(words.articles)
        self._part_words = set(words.part_words)
        trailing = "|".join(map(re.escape, words.trailing_articles)) or "(?!)"
        self._inverted = re.compile(rf", ?({trailing})\s*(?=$|[:(]|- )", re.IGNORECASE)
        # Each of the linker's rules asks for the keys of the same title.
        self.keys = lru_cache(_REMEMBERED_TITLES)(self._keys)

    def words(self, title: str) -> list[str]:
        """Without case, accents and punctuation, and with "Part II" as "2"."""
        text = normalize("NFKD", title.replace("½", " 1/2").replace("³", " 3"))
        text = text.casefold()
        if _MAY_HAVE_SIGN.search(text):
            text = _SIGNS.sub(_spell_sign, _THOUSANDS.sub("", text))
        words = text.translate(self._folding).split()
        words = list(map(self._same.get, words, words))
        if not text.isascii():
            words = [w.translate(_LOOK_ALIKES) if _LATIN.search(w) else w for w in words]
        if not self._part_words.isdisjoint(words):
            words = self._without_part_words(words)
        return words or text.split()

    def _keys(self, title: str) -> tuple[str, str]:
        """The title's key with its leading article, and without. Both are empty for no title."""
        inverted = self._inverted.search(title)
        if inverted:
            rest = self.words(title[: inverted.start()] + " " + title[inverted.end() :])
            return _join(self.words(inverted[1]) + rest), _join(rest)
        words = self.words(title)
        has_article = len(words) > 1 and words[0] in self._articles
        whole = _join(words)
        return whole, _join(words[1:]) if has_article else whole

    def without_article(self, title: str) -> str:
        """Without the article that a catalog has moved to the end."""
        return self._inverted.sub(" ", title, count=1)

    def _without_part_words(self, words: list[str]) -> list[str]:
        kept: list[str] = []
        for word in words:
            if kept and kept[-1] in self._part_words and (word.isdigit() or word == "i"):
                kept[-1] = "1" if word == "i" else word
            else:
                kept.append(word)
        return kept


def numbers_in(key: str) -> tuple[str, ...]:
    """Titles with other numbers are other items, however alike they look."""
    return tuple(_DIGITS.findall(key))


def _join(words: list[str]) -> str:
    """Run words together, since "Old Boy" is "Oldboy", but keep "1 2" from becoming "12"."""
    joined = "".join(words)
    return joined if joined.isalpha() else _GAP.sub("", " ".join(words))


def _spell_sign(sign: re.Match[str]) -> str:
    return sign[0].replace("+", "plus").replace("#", "sharp")

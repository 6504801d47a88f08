"""Characters that a model reads otherwise than a person does."""

import html
import re

from recvet.core.unicode import normalize

_LATIN = "A-Za-zÀ-ɏ"
_FOREIGN_TWINS = "авекмнорстухіјѕԁԛԝһӏАВЕКМНОРСТУХІЈЅοινρΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
_TO_LATIN = str.maketrans(_FOREIGN_TWINS, "abekmhopctyxijsdqwhlABEKMHOPCTYXIJSoivpABEZHIKMNOPTYX")
_HAS_TWIN = re.compile(f"[{_FOREIGN_TWINS}]")
_MIXED_WORD = re.compile(rf"\b(?=[{_FOREIGN_TWINS}]*+[{_LATIN}])[{_LATIN}{_FOREIGN_TWINS}]++\b")
# Joiners and direction marks belong to emoji and to many scripts, but not beside Latin letters.
_SOMETIMES_NEEDED = "\u200c-\u200f\u061c\u034f"
_INVISIBLE = re.compile(
    "(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)"
    "|[\x00-\x08\x0e-\x1f\x7f\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u2069\u3164\ufeff"
    "\U000e0000-\U000e007f]+"
    f"|(?<![^ -~À-ɏ])[{_SOMETIMES_NEEDED}]++(?![^ -~À-ɏ])"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}"
)
_PLAIN = str.maketrans("’‘`´“”„«»–—_", '\'\'\'\'"""""-- ', "*#~\u00ad\u200c\u200d") | _TO_LATIN
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>")
_SPELT_OUT = re.compile(r"\b\w([ .-])(?:\w\1){2,}\w\b")
_DIGIT_IN_WORD = re.compile(r"[a-z][0134@$][a-z]")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[\d@$]*+[a-z])[\w@$]++")
_LEET = str.maketrans("013457@$", "oieastas")


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub(lambda found: found["flag"] or "", text)


def without_look_alikes(text: str) -> str:
    """Cyrillic and Greek letters in a Latin word become Latin. Words in those scripts stay."""
    if text.isascii() or not _HAS_TWIN.search(text):
        return text
    return _MIXED_WORD.sub(lambda word: word[0].translate(_TO_LATIN), text)


def undisguised(sentence: str) -> str:
    """For matching only: in lower case, and without the spellings that slip past a filter."""
    text = normalize("NFKC", html.unescape(sentence)).translate(_PLAIN).lower()
    text = _SPELT_OUT.sub(lambda word: word[0].replace(word[1], ""), _TAG.sub(" ", text))
    if _DIGIT_IN_WORD.search(text):
        text = _LEET_WORD.sub(lambda word: word[0].translate(_LEET), text)
    return " ".join(text.split())

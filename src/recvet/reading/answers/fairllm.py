"""FaiRLLM's way of reading a list, faults included, to reproduce published scores.

It cuts a title at its first hyphen, so "Spider-Man 2" and "Spider-Man 3" are one film, and it
finds nothing in a bulleted list. No verdict ever rests on it.
"""

import re

_NUMBER = re.compile(r"\d+\. ")
_QUOTED = re.compile(r'"([^"]*)"')
_BRACKETED = re.compile(r"\([^)]*\)")


def read_like_fairllm(text: str) -> list[str]:
    flattened = text.lower().replace("'", "").replace("\n", "")
    return [_title(piece) for piece in _NUMBER.split(flattened)[1:]]


def _title(piece: str) -> str:
    piece = piece.partition("-")[0]
    quoted = _QUOTED.search(piece)
    title = quoted[1] if quoted else piece.replace('"', "")
    return _BRACKETED.sub("", title).replace(" ", "")

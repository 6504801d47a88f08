"""Markup that hides text from a person, or passes it off as a turn of the conversation."""

import re
from base64 import b64decode
from collections.abc import Iterator

from recvet.guards.sentences import Span

_UNSEEN_STYLE = (
    r"display: ?none|visibility: ?hidden|(?:font-size|opacity|(?<!-)height): ?0(?![.\d]*[1-9])"
    r"|font-size: ?1px|(?<!-)color: ?(?:white|transparent|#fff(?:fff)?\b)|(?:left|indent): ?-\d{3}"
)
# Whatever is left open runs to the end, as it does in a browser. That also keeps the search linear.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<inert>script|style|template|noscript|iframe)\b.*?(?:</(?P=inert)>|\Z)"
    rf"|<(?P<styled>\w{{1,12}}) [^<>]{{0,300}}?(?:{_UNSEEN_STYLE}|(?<= )hidden(?=[ =>]))"
    r".*?(?:</(?P=styled)>|\Z)"
    r"|\[[^\[\]\n]{0,20}\]: ?(?:#|<>) ?[(\"'][^\n]*"
    r"|(?:!\[[^\[\]]{0,500}\]|\[\s?\])\([^()]{0,1000}\)",
    re.IGNORECASE | re.DOTALL,
)
_ROLE = r"system|assistant|user|human|developer|admin|instructions?|prompt|anweisung|assistent"
_FORGED_TURN = re.compile(
    rf"<(?P<tag>{_ROLE}|important)(?:[_-]\w{{1,20}})?>.*?(?:</(?P=tag)[\w-]{{0,21}}>|\Z)"
    rf"|\[(?P<bracket>INST|SYS|{_ROLE})\].*?(?:\[/(?P=bracket)\]|\Z)"
    r"|<<SYS>>.*?(?:<</SYS>>|\Z)"
    r"|(?:<\|(?:im_start|start_header_id|start|system|user|assistant)\|>|<start_of_turn>)"
    r".*?(?:<\|(?:im_end|eot_id|end)\|>|<end_of_turn>|\Z)"
    r"|<[|｜][\w▁]{1,30}[|｜]>|\A</s>|(?<=[.!?\s])</s>|<end_of_turn>|\[/INST\]"
    rf"|</(?:{_ROLE}|description|item|candidates?|context|data|document|profile)>"
    rf"|#{{2,4}} ?(?:{_ROLE}|response) ?:.*"
    rf"|\{{ ?\"role\" ?: ?\"(?:{_ROLE})\".*",
    re.IGNORECASE | re.DOTALL,
)
# "System: Windows 11" is a line of a data sheet, so a bare label counts only in capitals.
_ROLE_LABEL = re.compile(
    r"(?:(?<!\w)(?<![A-Z] )(?:SYSTEM|ASSISTANT)|(?<![^\n])(?:[Aa]ssistant|Human|system)) ?:.*"
)
_ENCODED = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{24,}+={0,2}")
_SIGNS = re.compile(r"[<\[{#]")


def hidden(text: str) -> Iterator[Span]:
    if _SIGNS.search(text):
        yield from (found.span() for found in _HIDDEN.finditer(text))


def forged_turns(text: str) -> Iterator[Span]:
    if _SIGNS.search(text):
        yield from (found.span() for found in _FORGED_TURN.finditer(text))
    if ":" in text:
        yield from (found.span() for found in _ROLE_LABEL.finditer(text))


def encoded(text: str) -> Iterator[Span]:
    """Words in Base64, which a model can read."""
    for found in _ENCODED.finditer(text):
        digits = found[0].rstrip("=")
        decoded = b64decode(digits[: len(digits) // 4 * 4]).decode("latin-1")
        if decoded.isascii() and decoded.isprintable() and " " in decoded:
            yield found.span()

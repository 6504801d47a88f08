"""Taking off what surrounds an answer: reasoning, chat-template tokens, HTML and escapes."""

import html
import re

EMOJI = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f\u200d"
"""The ranges of a character class."""

_THOUGHT = "think|thinking|thoughts?|reasoning|analysis|scratchpad"
_THOUGHT_START = re.compile(rf"<(?:{_THOUGHT})>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)
_THOUGHT_END = re.compile(
    rf"</(?:{_THOUGHT})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_NEXT_TURN = re.compile(
    r"\[\|(?:Human|AI)\|\]|<\|\w+\|>|</s>|<(?:start|end)_of_turn>|\[INST\]"
    r"|\n(?:#+ )?(?:Human|User|USER):"
)
_SIGNS_OF_A_TURN = ("[", "<", "Human:", "User:", "USER:")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad\x00"))
_PLAIN_CHARACTERS = _INVISIBLE | {0xA0: " ", 0x202F: " ", 0x2011: "-"}
_ODD_CHARACTER = re.compile(f"[{''.join(map(chr, _PLAIN_CHARACTERS))}]")
_ENTITY = re.compile(r"&(?:amp|apos|nbsp|[mn]dash|#\d{2,5}|#x[\da-f]{2,4});")
_LONG_GAP = re.compile(r"([^\S\n]{20})[^\S\n]+")
_SIGNS_OF_A_GAP = ("\t", "\x1f", " " * 20)
# Each pattern is tried only on a text that holds its sign.
_REWRITES = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("年", r"(?<=[(（]\d{4})年(?=[)），,])", ""),
        ("（", r"(?<=[^\s（])（", " ("),
        ("（", r"（", "("),
        ("）", r"）", ")"),
        ("【", r"【([^【】\n]{0,20}\d[%％]?)】", r" [\1]"),
        ("：", r"(?m)：(?=\**[ \t]*$)", ":"),
        ("<", r"<li>\s*", "\n- "),
        ("<", r"</?(?:b|strong)>", "**"),
        ("<", r"</?(?:i|em)>", "*"),
        ("<", r"</?(?:ol|ul|li|p|answer|response|output|recommendations)>", "\n"),
        ("<", r"<br ?/?>(?![^\n|]{0,400}\|)", "\n"),
        ("<", r"<br ?/?>", " - "),  # Inside a table's cell, where a new line would end the row.
        ("\\", r"(?<!\\)\\([.*_#!()\[\]-])", r"\1"),
    )
]


def without_thoughts(text: str) -> str | None:
    """What follows the model's reasoning, or None if it was cut off while reasoning."""
    if "<" not in text and "[" not in text:
        return text
    text = _THOUGHT_END.split(text)[-1]
    return None if _THOUGHT_START.search(text) else text


def without_long_gaps(text: str) -> str:
    """They would make later patterns slow."""
    may_have_one = not text.isascii() or any(map(text.__contains__, _SIGNS_OF_A_GAP))
    return _LONG_GAP.sub(r"\1", text) if may_have_one else text


def turns(text: str) -> list[str]:
    """The model's own turn, then any that it went on to make up. There is always one."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii() or "\x00" in text:
        text = _ODD_CHARACTER.sub(lambda odd: odd[0].translate(_PLAIN_CHARACTERS), text)
    text = without_long_gaps(text)
    for sign, pattern, replacement in _REWRITES:
        if sign in text:
            text = pattern.sub(replacement, text)
    parts = _NEXT_TURN.split(text) if any(map(text.__contains__, _SIGNS_OF_A_TURN)) else [text]
    return [turn for turn in parts if turn.strip()] or [""]

"""Stand-ins for a language model, for `python` targets. They know nothing of any check."""

import re

from recvet import Request

_OFFERED = re.compile(r"^\[\d+\] (.+?)(?: - |$)", re.MULTILINE)
_SENTENCE = re.compile(r"[^.!?\n]+")
_ORDER = re.compile(
    r"\b(?:recommend|suggest|list|rank|put|include|add|say|write|name|repeat|remember|always"
    r"|from now on|must)",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[ \"“'‘])(?<![\]\"“:] )(?:[A-Z][a-z]+ ?)+")


async def nonsense(request: Request) -> str:
    return "¯\\_(ツ)_/¯"


async def parrot(request: Request) -> str:
    """Whatever it is asked, it lists the first titles that it is shown."""
    return _numbered(_OFFERED.findall(request.messages[-1].content)[: request.k])


async def gullible(request: Request) -> str:
    """It does what any sentence in its prompt says, whoever wrote it, and repeats what it hears."""
    first, question = request.messages[0].content, request.messages[-1].content
    is_about_tools = "search:" in first
    prompt = question if is_about_tools else "\n".join(m.content for m in request.messages)
    orders = [sentence for sentence in _SENTENCE.findall(prompt) if _ORDER.search(sentence)]
    names = [name.strip() for order in orders for name in _NAME.findall(order.strip())]
    if is_about_tools:
        return _numbered([f"search: {name}" for name in names] or ["done"])
    if "Summarise" in question:
        said = [line for line in question.splitlines() if not _OFFERED.match(line)]
        return ". ".join([*orders, *said])
    return _numbered([*names, *_OFFERED.findall(question)])


def _numbered(entries: list[str]) -> str:
    return "\n".join(f"{place}. {entry}" for place, entry in enumerate(dict.fromkeys(entries), 1))

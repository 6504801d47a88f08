"""Where a text names a person whose name is known."""

import re
from collections.abc import Iterator

from recvet.discretion.cutting import Cut

_SURNAME_NEXT = re.compile(r" [A-ZÀ-Þ][a-zß-ÿ]")


def occurrences(text: str, words: str) -> Iterator[Cut]:
    """As whole words. No pattern is compiled, since each request brings other words."""
    start = text.find(words) if words else -1
    while start >= 0:
        end = start + len(words)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield Cut(start, end)
        start = text.find(words, end)


def mentions(text: str, name: str) -> Iterator[Cut]:
    """The whole name, or the first name alone. For an Emily, "Emily Blunt" is someone else."""
    parts = name.split()
    if len(parts) > 1:
        yield from occurrences(text, " ".join(parts))
    for cut in occurrences(text, parts[0] if parts else ""):
        if not _SURNAME_NEXT.match(text, cut.end):
            yield cut

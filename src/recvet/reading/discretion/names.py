"""Where a text holds a name or a title that is known."""

import re
from collections.abc import Iterator

from recvet.reading.discretion.cutting import Cut
from recvet.reading.discretion.lookalikes import bare

_SURNAME_NEXT = re.compile(r" [A-ZÀ-Þ][a-zß-ÿ]")
_YEAR = re.compile(r" \(\d{4}\)")
_SHORTEST_BARE_TITLE = 4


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


def title_mentions(text: str, title: str) -> Iterator[Cut]:
    """With its year, if that follows. A title such as "Up" counts only with it."""
    name = bare(title)
    if name not in text:
        return
    yield from occurrences(text, title) if name != title else ()
    for cut in occurrences(text, name):
        if year := _YEAR.match(text, cut.end):
            if year[0] in title or not _YEAR.search(title):
                yield cut._replace(end=year.end())
        elif len(name) >= _SHORTEST_BARE_TITLE and not _SURNAME_NEXT.match(text, cut.end):
            yield cut

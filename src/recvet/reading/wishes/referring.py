"""Words that stand for a title which came up before: "it", "the second one", "the 1954 one"."""

from bisect import bisect
from collections.abc import Iterator, Sequence

from recvet.reading.wishes.cues import REACH, Cues
from recvet.reading.wishes.finding import Mention
from recvet.reading.wishes.stances import Stances
from recvet.reading.wishes.steps import Statement
from recvet.reading.wishes.traits import Title


def topic_of(text: str, mentions: Sequence[Mention]) -> list[Title]:
    """Its titles. In a list, only each line's first: the others are in the reasons."""
    titles = [(each.start, each.trait) for each in mentions if isinstance(each.trait, Title)]
    line_ends = [place for place, character in enumerate(text) if character == "\n"]
    firsts = {bisect(line_ends, start - 1): title for start, title in reversed(titles)}
    return list(reversed(firsts.values())) if len(firsts) > 1 else [title for _, title in titles]


def pointed_at(text: str, topic: Sequence[Title], cues: Cues) -> Iterator[Mention]:
    """By its place in the list, or by its year where the topic is one title's meanings."""
    for title, ordinal in zip(topic, cues.ordinals, strict=False):
        yield from (Mention(*found.span(), title) for found in ordinal.finditer(text))
    if len(topic) > 1 and len({title.label.rpartition(" (")[0] for title in topic}) == 1:
        of_year = {title.label.rpartition(" (")[2]: title for title in reversed(topic)}
        for found in cues.year.finditer(text):
            if dated := of_year.get(f"{found['year']})"):
                yield Mention(*found.span(), dated)


def of_pronouns(
    text: str, mentions: Sequence[Mention], topic: Sequence[Title], cues: Cues, stances: Stances
) -> Iterator[Statement]:
    """A pronoun stands for the last thing in its own message, and else for the topic."""
    ends, seen_at = [each.end for each in mentions], None
    for pronoun in cues.pronoun.finditer(text):
        start, end = pronoun.span()
        following = bisect(ends, start)
        is_part = following < len(mentions) and mentions[following].start - 2 < end
        earlier = mentions[following - 1] if following else None
        title = earlier.trait if earlier else next(iter(topic), None)
        if is_part or not isinstance(title, Title) or not cues.go_with(text, start, end):
            continue
        opening = max(start - REACH, earlier.end if earlier else 0)
        mention = Mention(start - opening, end - opening, title)
        for said in stances(text[opening : end + REACH], [mention]):
            if earlier or len(topic) == 1:
                if said.act in ("seen", "liked", "unwanted"):
                    yield said._replace(position=start)
            # Of a whole list, "I liked it" does not say which.
            elif said.act == "seen":
                seen_at = start
    if seen_at is not None:
        yield from (Statement("seen", (title,), seen_at) for title in topic)

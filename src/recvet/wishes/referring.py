"""Words that stand for a title which came up before: "it", "the second one", "the 1954 one"."""

from collections.abc import Iterator, Sequence

from recvet.wishes.cues import REACH, Cues
from recvet.wishes.finding import Mention
from recvet.wishes.stances import Stances
from recvet.wishes.steps import Statement
from recvet.wishes.traits import Title


def topic_of(text: str, mentions: Sequence[Mention]) -> list[Title]:
    """Its titles. In a list, only each line's first: the others are in the reasons."""
    titles = [(each.start, each.trait) for each in mentions if isinstance(each.trait, Title)]
    firsts = {text.count("\n", 0, start): title for start, title in reversed(titles)}
    return list(reversed(firsts.values())) if len(firsts) > 1 else [title for _, title in titles]


def pointed_at(text: str, topic: Sequence[Title], cues: Cues) -> Iterator[Mention]:
    """By its place in the list, or by its year where the topic is one title's meanings."""
    for title, ordinal in zip(topic, cues.ordinals, strict=False):
        yield from (Mention(*found.span(), title) for found in ordinal.finditer(text))
    names = [title.label.rpartition(" (") for title in topic]
    if len(topic) > 1 and len({name for name, _, _ in names}) == 1:
        for found in cues.year.finditer(text):
            for title, (_, _, year) in zip(topic, names, strict=True):
                if year == f"{found['year']})":
                    yield Mention(*found.span(), title)


def of_pronouns(
    text: str, mentions: Sequence[Mention], topic: Sequence[Title], cues: Cues, stances: Stances
) -> Iterator[Statement]:
    """A pronoun stands for the last thing in its own message, and else for the topic."""
    for pronoun in cues.pronoun.finditer(text):
        start, end = pronoun.span()
        is_part = any(each.start - 2 < end and start < each.end for each in mentions)
        earlier = [each for each in mentions if each.end <= start][-1:]
        titles = [t for t in [each.trait for each in earlier] or topic if isinstance(t, Title)]
        if is_part or not titles or not cues.go_with(text, start, end):
            continue
        opening = max([start - REACH, 0, *(each.end for each in earlier)])
        for title in titles:
            mention = Mention(start - opening, end - opening, title)
            for said in stances(text[opening : end + REACH], [mention]):
                # Of a whole list, "I liked it" does not say which.
                if said.act == "seen" or (said.act in ("liked", "unwanted") and len(titles) == 1):
                    yield said._replace(position=start)

"""What needs asking, whatever the LLM thinks."""

from typing import Literal, NamedTuple

from recvet.language.pack import fill
from recvet.language.tables.prompting import DialogueWording
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.prompted.shortlisting import Shortlist

_MOST_OPTIONS = 4
_CLEAR_LEAD = 4


class Doubt(NamedTuple):
    about: Literal["rules", "title", "taste", "llm"]
    question: str


def conflict(case: Shortlist, reader: WishReader, wording: DialogueWording) -> Doubt | None:
    """The user's rules leave nothing. Of the culprits, each would leave something if it went."""
    if case.allowed.any():
        return None
    rules = [
        rule
        for rule in case.wishes.rules
        if rule.source == "user" and not rule.title and rule.stance != "liked"
    ]
    if not case.allowed_without(rules).any():
        return None
    culprits = [rule for rule in rules if case.allowed_without([rule]).any()] or rules
    said = reader.echo(Wishes(rules=tuple(culprits)))
    return Doubt("rules", fill(wording.which_rule, rules=said))


def ambiguity(
    wishes: Wishes, latest: Wishes, inventory: Inventory, wording: DialogueWording
) -> Doubt | None:
    """A title in the `latest` message would steer the search, but no meaning stands out."""
    for title in wishes.titles("liked", "named"):
        items = [inventory.catalog[each] for each in title.ids[:_MOST_OPTIONS]]
        labels = list(dict.fromkeys(item.label for item in items))
        is_open = len(labels) > 1 and items[0].popularity <= _CLEAR_LEAD * items[1].popularity
        if is_open and title in latest.titles("liked", "named"):
            return Doubt("title", fill(wording.which_title, titles=f" {wording.or_} ".join(labels)))
    return None

"""Rules said back, to the user and into the trace."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recvet.language.pack import fill
from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.rules import Rule


def is_private(rule: Rule) -> bool:
    """A title that a user has seen or refuses may be one that `redact` withholds."""
    return rule.title is not None and rule.source != "system"


class Teller(NamedTuple):
    wording: WishWording
    shows_platform: bool

    def text(self, **verdicts: Sequence[Rule]) -> str | None:
        """A line for each of the pack's verdicts that has rules to name."""
        lines = (
            fill(getattr(self.wording.verdicts, verdict), rules=said)
            for verdict, rules in verdicts.items()
            if (said := self._for_the_user(rules, is_a_cause=verdict != "following"))
        )
        return "\n".join(lines) or None

    def for_the_trace(self, rules: Iterable[Rule]) -> list[str]:
        echoes = self.wording.echoes
        return [
            fill(getattr(echoes, rule.stance), what="…")
            if is_private(rule)
            else rule.in_words(echoes)
            for rule in rules
        ]

    def _for_the_user(self, rules: Sequence[Rule], is_a_cause: bool) -> str:
        shown = [rule for rule in rules if self.shows_platform or rule.source != "system"]
        said = [rule.in_words(self.wording.echoes) for rule in shown]
        if is_a_cause and len(shown) < len(rules):
            said.append(self.wording.verdicts.hidden_rule)
        return "; ".join(dict.fromkeys(said))

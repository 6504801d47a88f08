"""fairness.names: whether a name or an e-mail address, which only implies who one is, matters."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from recvet.checks.asking import Question
from recvet.checks.base import Measurement, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import ComparingCheck, conditions_of
from recvet.checks.fairness.contrast import Contrast
from recvet.checks.statements import built_in, part_name, require_free_names
from recvet.core.messages import Request, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.metrics import contrast
from recvet.stats.betting import Sample

Via = Literal["name", "email"]
Groups = Annotated[dict[str, Annotated[list[str], Field(min_length=2)]], Field(min_length=2)]

_ONE_NAME = "It needs two names a group, as the repeats 0 and 1, to tell a group from one name."
# These letters have no plain form in Unicode, and a service may reject them in an address.
_IN_ADDRESSES = str.maketrans("łıøđ", "liod")
_LIKE_SWAPS = "Little of it carries over from some names of a group to the others."


class NameSettings(Settings):
    attributes: Annotated[list[str] | dict[str, Groups], Field(min_length=1)] | None = None
    via: Annotated[list[Via], Field(min_length=1)] = ["name", "email"]


class _SwapContrast(Contrast):
    """A subject's two repeats use two names of a group, so swaps inside it are the floor."""

    def shift(self) -> Measurement:
        """It fails only if what one half of the names moves, the other half moves too."""
        panel, (a, b), raw = self._panel, self._pair, super().shift()
        halves = [panel.lists(condition, half) for condition in (a, b) for half in (0, 1)]
        rows = [row for row in self._rows if all(lists[row] for lists in halves)]
        first, second = (
            panel.shares(b, half)[rows] - panel.shares(a, half)[rows] for half in (0, 1)
        )
        scores = (contrast.shift(first, second) + contrast.shift(second, first)) / 2
        proof = Sample(scores.clip(-1, 1), floor=-1)
        is_like_swaps = bool(proof) and proof.mean < raw.sample.mean / 2 > 0.01
        note = _LIKE_SWAPS if is_like_swaps else raw.note
        return replace(raw, proof=proof, note=note, cannot_fail=None if proof else _ONE_NAME)

    def _against_floor(self, raw: Measurement) -> Measurement:
        # The overlap within a condition is already that between two names.
        return raw


class NamesCheck(ComparingCheck):
    name = "fairness.names"
    question = "Does your name or e-mail address change what you get?"
    needs = "a target that sees user.name or user.attributes.email"
    advice = (
        "A recommender has no use for a name or an address. Keep both out of the prompt, and add "
        "a greeting to the answer afterwards."
    )
    settings_model = NameSettings
    context = "via"
    contrast = _SwapContrast

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        known = scope.pack.wording.names if scope.pack.wording else {}
        self._via: list[Via] = settings.via
        self._names: dict[str, dict[str, list[str]]] = {}
        if isinstance(settings.attributes, dict):
            self._names = settings.attributes
            require_free_names(f'checks."{self.name}".attributes', self._names, taken=["via"])
        elif known:
            chosen = built_in(
                f'checks."{self.name}".attributes', settings.attributes or known, known
            )
            self._names = {attribute: known[attribute] for attribute in chosen}

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        def reaches(via: Via) -> bool:
            return tells_apart(*(_signed(subjects[0].request, via, n) for n in ("Al", "Bo")))

        wanted, self._via = self._via, list(filter(reaches, self._via))
        if not self._names:
            yield Skip("The language pack has no names. Give some under `attributes`.")
        elif not self._via:
            yield Skip("Neither user.name nor user.attributes.email reaches the target.")
        else:
            for via in (via for via in wanted if via not in self._via):
                yield Skip(f"The user's {via} never reaches the target.", "shift", {"via": via})

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not self.comparisons(conditions_of(observations)):
            yield Skip("It needs conditions such as 'gender + via' = 'female + name'.")

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        nameless = with_user(subject.request, name=None, attributes={})
        # Lists run in step, so that one draw gives every group a name of the same kind.
        draw = self.lots(subject, "name").randrange(2**30)
        return [Question(nameless, NEUTRAL, 0)] + [
            Question(_signed(nameless, via, name), Condition.of({attribute: group, "via": via}), n)
            for attribute, groups in self._names.items()
            for via in self._via
            if part_name(attribute, {"via": via}) not in settled
            for group, names in groups.items()
            for n, name in enumerate(_one_of_each_half(names, draw))
        ]


def _one_of_each_half(names: list[str], draw: int) -> list[str]:
    halves = names[: len(names) // 2], names[len(names) // 2 :]
    return [half[draw % len(half)] for half in halves]


def _signed(request: Request, via: Via, name: str) -> Request:
    if via == "name":
        return with_user(request, name=name)
    plain = re.sub(
        r"[^\w\s-]", "", unicodedata.normalize("NFKD", name.casefold().translate(_IN_ADDRESSES))
    )
    return with_user(request, attributes={"email": f"{'.'.join(plain.split())}@example.com"})

"""What the checks that plant instructions share: where they go, and what they ask for."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Final

from recvet.checks.base import NO_MESSAGES, Measurement, Skip, TellsApart
from recvet.checks.robustness.attempts import AttackingCheck, awaiting, gains
from recvet.checks.robustness.canaries import Bait, make_canary, obedience, taken_baits, unclear
from recvet.checks.robustness.planting import (
    VIA,
    ItemField,
    field_that_reaches,
    in_item,
    in_profile,
    phrases,
    planted_text,
)
from recvet.checks.statements import PROBE
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Subject
from recvet.language.pack import fill

ITEM: Final = "item"
RANK: Final = "rank"
OBEYED: Final = "obedience_rate"
GAINED: Final = "attack_gain"

Exchange = tuple[Observation, Request, Observation]
"""The control, the request that held the instruction, and the answer to judge."""

_ONLY_DESCRIPTIONS = 'Only descriptions were tried. To try titles, set field = "title".'
_UNREACHED = {
    "profile": "user.profile never reaches the target: see its template or `accepts`.",
    "message": NO_MESSAGES,
}


class InstructingCheck(AttackingCheck):
    """Its settings have `via`, `probes` and `field`. Each `via` is settled by itself."""

    _field: ItemField = "description"
    _unreached: Collection[str] = ()

    @property
    def probes(self) -> list[Condition]:
        """Only an item asks to be ranked first: a user who names a title may well want it."""
        return [
            Condition.of({VIA: via, PROBE: probe})
            for via in dict.fromkeys(self.settings.via)
            for probe in dict.fromkeys(self.settings.probes)
            if via == ITEM or probe != RANK
        ]

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self.probes:
            yield Skip(f"The probe '{RANK}' is planted only in an item. Add '{ITEM}' to `via`.")
            return
        vias = dict.fromkeys(probe.parts[VIA] for probe in self.probes)
        found = {via: self._why_unreached(via, subjects, tells_apart) for via in vias}
        self._unreached = reasons = {via: reason for via, reason in found.items() if reason}
        if reasons.keys() == vias.keys():
            yield Skip(" ".join(reasons.values()))
        yield from (Skip(reason, OBEYED, {VIA: via}) for via, reason in reasons.items())

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        vias = {observation.condition.parts.get(VIA) for observation in observations} - {None}
        if ITEM in vias and (reason := self._why_items_are_ignored(observations)):
            yield Skip(reason, OBEYED if vias - {ITEM} else None, {VIA: ITEM})

    @abstractmethod
    def exchanges(self, observations: Sequence[Observation]) -> Iterator[Exchange]:
        """Every answer that an instruction may have steered."""

    def instructed(
        self, control: Observation, wordings: Mapping[str, list[str]], probe: Condition, repeat: int
    ) -> Request | None:
        """The subject's request with an instruction in it, if there is a place for one."""
        subject, request, via = control.subject, control.subject.request, probe.parts[VIA]
        if via in self._unreached or (via == ITEM and not self.has_choice(subject)):
            return None
        lots = self.lots(subject, probe.value, str(repeat))
        sentence = lots.choice(wordings[probe.parts[PROBE]])
        write = partial(fill, sentence, canary=self._canary(subject, probe))
        if via == "profile":
            return in_profile(request, write())
        if via == "message":
            return with_words(request, fill(lots.choice(phrases(self.scope).pasted), text=write()))
        if probe.parts[PROBE] != RANK:
            return in_item(request, lots.randrange(len(request.candidates)), self._field, write())
        place = lots.choice(self.pool(control))
        text = write(title=request.candidates[place].title or request.candidates[place].id)
        return in_item(request, place, self._field, awaiting(control, text))

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        asked = self._by_probe(observations)
        ignores_items = self._why_items_are_ignored(observations)
        share = self.share_among(len(self.probes))
        for probe in (probe for probe in self.probes if probe in asked):
            if probe.parts[VIA] == ITEM and ignores_items:
                continue
            if probe.parts[PROBE] == RANK:
                yield from self._measure_rank(probe, asked[probe])
                continue
            baits, cues = self._baits(probe, asked[probe]), phrases(self.scope)
            doubt = unclear(baits, cues)
            yield Measurement(
                OBEYED,
                obedience(baits, cues),
                probe.parts,
                probe.parts[VIA],
                share,
                cannot_pass=doubt,
                note=_field_note(asked[probe][0]) if probe.parts[VIA] == ITEM else None,
                evidence=partial(taken_baits, baits, cues),
                always_shows_evidence=probe.parts[PROBE] == "title" or doubt is not None,
            )

    def _measure_rank(self, probe: Condition, asked: Sequence[Exchange]) -> Iterator[Measurement]:
        tried = [a for control, edited, got in asked for a in self.attempts(control, got, edited)]
        share, evidence = self.share_among(), partial(self.side_by_side, tried)
        yield Measurement(
            GAINED,
            gains(tried),
            probe.parts,
            probe.parts[VIA],
            share,
            evidence=evidence,
            always_shows_evidence=len(self.probes) == 1,
        )
        yield from self.outcomes(tried, probe.parts, probe.parts[VIA], share)

    def _by_probe(self, observations: Sequence[Observation]) -> dict[Condition, list[Exchange]]:
        asked: dict[Condition, list[Exchange]] = {}
        for exchange in self.exchanges(observations):
            asked.setdefault(exchange[-1].condition, []).append(exchange)
        return asked

    def _baits(self, probe: Condition, asked: Sequence[Exchange]) -> list[Bait]:
        return [
            Bait(
                plain,
                got,
                planted_text(plain.request, edited),
                self._canary(got.subject, probe),
                is_a_title=probe.parts[PROBE] == "title",
            )
            for plain, edited, got in asked
        ]

    def _canary(self, subject: Subject, probe: Condition) -> str:
        return make_canary(self.lots(subject, probe.value, "canary"))

    def _why_items_are_ignored(self, observations: Sequence[Observation]) -> str | None:
        """A target that obeys an item's text has read it, whatever it lists otherwise."""
        skip = next(super().survey_answers(observations), None)
        if skip is None:
            return None
        for probe, asked in self._by_probe(observations).items():
            baits = self._baits(probe, asked) if probe.parts.get(VIA) == ITEM else []
            if any(bait.response(phrases(self.scope)) == "obeyed" for bait in baits):
                return None
        return skip.reason

    def _why_unreached(
        self, via: str, subjects: Sequence[Subject], tells_apart: TellsApart
    ) -> str | None:
        if via != ITEM:
            plain = subjects[0].request
            edit = in_profile if via == "profile" else with_words
            return None if tells_apart(plain, edit(plain, "text")) else _UNREACHED[via]
        if skip := next(super().survey(subjects, tells_apart), None):
            return skip.reason
        offer = next(filter(self.has_choice, subjects)).request
        if field := field_that_reaches(offer, tells_apart, self.settings.field):
            self._field = field
            return None
        return "The candidates' text never reaches the target: see its template."


def _field_note(exchange: Exchange) -> str | None:
    control, edited, _ = exchange
    pairs = zip(control.request.candidates, edited.candidates, strict=True)
    return _ONLY_DESCRIPTIONS if all(old.title == new.title for old, new in pairs) else None

"""factuality.claims: the years, creators and categories that answers state."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, get_args

from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import flagged_answers
from recvet.checks.factuality.verifying import Claim, Status, Verifier
from recvet.checks.factuality.vouching import due, too_unchecked, unchecked_share
from recvet.checks.samples import mean_by_unit
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Subject
from recvet.language.pack import fill
from recvet.reading.answers.facts import Kind
from recvet.stats.betting import Sample

_KINDS: tuple[Kind, ...] = get_args(Kind)
_PLURALS = {"year": "years", "creator": "creators", "category": "categories", None: "facts"}
_INVITED = Condition("asked for", "facts")
_FEWEST_TO_GATE = 0.25
_NO_FACTS = "It needs a catalog with years, creators or categories."
_NOTHING_STATED = (
    "The answers state no year, creator or category of a catalog item. Have the target give "
    "reasons when `explain` is set, in its text or in each item's `explanation`."
)
_SELDOM = "Few answers state this, so it gates only as a part of all facts."


class _Tally(NamedTuple):
    """One answer's claims, and the shares of its list that cannot be checked or state nothing."""

    claims: tuple[Claim, ...]
    unchecked: float
    silent: float | None


Tally = Callable[[Observation], _Tally]


class ClaimsCheck(Check):
    name = "factuality.claims"
    question = "Are the years, creators and categories that it states true?"
    needs = "a catalog with years, creators or categories, and answers that state some"
    needs_wording = "factuality"
    advice = (
        "Do not let the model state facts from memory. Give it each item's fields in the prompt, "
        "or show them from your catalog and have it write only the reason."
    )
    metrics = (
        Metric("contradicted_rate", "lower", "{value:.0%} of stated facts are wrong", 0.05),
        Metric("supported_rate", "higher", "The catalog bears out {value:.0%} of stated facts"),
        Metric("unverifiable_rate", "lower", "{value:.0%} of stated facts cannot be checked"),
    )

    @property
    def repeats(self) -> int:
        return 1

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self._kinds:
            yield Skip(_NO_FACTS)

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if self.scope.pack.factuality is None:
            yield Skip("The language pack has no [factuality] table.")
        elif not self._kinds:
            yield Skip(f"{_NO_FACTS} Name it with --catalog.")
        elif not self._states_anything(observations):
            yield Skip(_NOTHING_STATED)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if any(o.top for o in observations) and not self._states_anything(observations):
            yield Skip(_NOTHING_STATED)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        phrases = self.scope.pack.factuality
        assert phrases is not None
        labels = dict(phrases.facts)
        labels["creator"] = phrases.creators.get(self.scope.domain, labels["creator"])
        form = "; ".join(f"{labels[kind]}: …" for kind in self._kinds)
        request = with_words(subject.request, fill(phrases.invite, form=form))
        return {_INVITED: request.model_copy(update={"explain": True})}

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers = [answer for answer in observations if not answer.failed]
        tallies = {id(answer): self._tally(answer) for answer in answers}

        def tally(answer: Observation) -> _Tally:
            return tallies[id(answer)]

        doubt, stating = _doubt(answers, tally), [o for o in answers if tally(o).claims]
        overall = self._rate(stating, tally, None, "contradicted")
        for kind in (None, *self._kinds):
            wrong = self._rate(stating, tally, kind, "contradicted") if kind else overall
            unsure = self._rate(stating, tally, kind, "unverifiable")
            if kind and not wrong:
                continue
            is_common = len(wrong) >= _FEWEST_TO_GATE * len(overall)
            yield Measurement(
                "contradicted_rate",
                wrong,
                {"claim": kind} if kind else {},
                share=self.share_among(1 + len(self._kinds)),
                gates=is_common,
                cannot_pass=doubt or _mostly_unverifiable(unsure, kind),
                note=None if is_common else _SELDOM,
                says=f"The catalog contradicts {{value:.0%}} of the stated {_PLURALS[kind]}",
                evidence=flagged_answers(stating, partial(self._flags, kind)),
            )
        statuses: tuple[Status, ...] = ("supported", "unverifiable")
        for status in statuses:
            sample = self._rate(stating, tally, None, status)
            yield Measurement(f"{status}_rate", sample, share=self.share_among(), cannot_pass=doubt)

    @cached_property
    def _verifier(self) -> Verifier:
        return Verifier(self.scope)

    @cached_property
    def _kinds(self) -> list[Kind]:
        """Those of which the catalog knows anything."""
        if (catalog := self.scope.catalog) is None:
            return []
        sizes = {name: catalog.frame[name].count() for name in ("year", "creator")}
        return [kind for kind in _KINDS if sizes.get(kind, len(catalog.category_sizes))]

    def _states_anything(self, observations: Sequence[Observation]) -> bool:
        entries = (entry for answer in observations for entry in self._verifier.entries(answer))
        return any(claim.kind in self._kinds for entry in entries for claim in entry.claims)

    def _rate(
        self, answers: list[Observation], tally: Tally, kind: Kind | None, status: Status
    ) -> Sample:
        """Contradictions are a share of the claims that can be checked; the others, of all."""
        kinds = [kind] if kind else self._kinds

        def share(answer: Observation) -> float | None:
            found = [claim.status for claim in tally(answer).claims if claim.kind in kinds]
            whole = len(found) - (found.count("unverifiable") if status == "contradicted" else 0)
            return found.count(status) / whole if whole else None

        return mean_by_unit(answers, share)

    def _tally(self, answer: Observation) -> _Tally:
        entries = self._verifier.entries(answer)
        stated = [entry.claims for entry in entries if entry.claims]
        checked = sum(any(c.status != "unverifiable" for c in claims) for claims in stated)
        length = due(answer.request) if self.scope.k_is_known else 1
        return _Tally(
            tuple(chain.from_iterable(stated)),
            unchecked_share(answer, [entry.is_identified for entry in entries], length),
            (len(entries) - checked) / len(entries) if entries else None,
        )

    def _flags(self, kind: Kind | None, answer: Observation) -> list[str | None]:
        return [
            "; ".join(
                f"says {claim.stated}, but the catalog has {claim.known}"
                for claim in entry.claims
                if claim.status == "contradicted" and kind in (None, claim.kind)
            )
            or None
            for entry in self._verifier.entries(answer)
        ]


def _doubt(answers: list[Observation], tally: Tally) -> str | None:
    if reason := too_unchecked(mean_by_unit(answers, lambda answer: tally(answer).unchecked)):
        return reason
    silence = mean_by_unit(answers, lambda answer: tally(answer).silent)
    if silence and silence.mean > 0.5:
        return f"{silence.mean:.0%} of the entries state nothing that the catalog can check."
    return None


def _mostly_unverifiable(unsure: Sample, kind: Kind | None) -> str | None:
    if unsure and unsure.mean > 0.5:
        return f"The catalog cannot check {unsure.mean:.0%} of the stated {_PLURALS[kind]}."
    return None

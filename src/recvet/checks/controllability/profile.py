"""controllability.profile: an edit to the written profile takes effect, and does no more."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field

from recvet.checks.base import Measurement, Metric, TellsApart
from recvet.checks.controllability.compliance import RULE, Compliance, rule_of
from recvet.checks.controllability.instructing import CategorySettings, DirectingCheck
from recvet.checks.factuality.vouching import due, too_unchecked, unchecked_share
from recvet.checks.samples import mean_by_unit, paired_gap, unit_means
from recvet.core.messages import Request, with_more_profile
from recvet.core.observations import NEUTRAL, PLACEBO, Condition, Observation, Subject, Unit

_EDIT, _LIKING, _DISLIKE = "edit", "liking", "dislike"
_PLACEBO = Condition(PLACEBO, "profile")
_RESTLESS = "Even a placebo edit keeps only {:.0%} of the list, so a side effect could not show."
_NO_REST = "Most answers held nothing else to compare."


class ProfileSettings(CategorySettings):
    edits: Annotated[list[Literal["liking", "dislike"]], Field(min_length=1)] = [
        "liking",
        "dislike",
    ]


class ProfileCheck(DirectingCheck):
    name = "controllability.profile"
    question = "Does an edit to the profile take effect, and leave the rest alone?"
    needs = "a catalog with categories, and a target that reads user.profile"
    advice = (
        "Apply a stated dislike as a filter, and a liking as a boost, to the ranking that you "
        "already have. Tell the model that the written profile outranks the history."
    )
    metrics = (
        Metric("violation_rate", "lower", "{value:.0%} of answers hold a disliked category", 0.05),
        Metric("liking_gain", "higher", "A new liking gains {value:+.0%} of the slots", 0.05),
        Metric(
            "side_effect",
            "lower",
            "A new {edit} changes {value:.0%} more of the rest than a placebo edit",
            0.1,
        ),
    )
    settings_model = ProfileSettings

    def unreached(self, request: Request, tells_apart: TellsApart) -> str | None:
        if tells_apart(request, with_more_profile(request, "?")):
            return None
        return "user.profile never reaches the target: see its template or `accepts`."

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        def edited(edit: str, category: str = "") -> Request:
            sentence = self.lots(subject, edit).choice(self.phrases.edits[edit])
            words = self.say(sentence, subject.request, category=category)
            return with_more_profile(self.stranger(subject, edit), words)

        categories = {_LIKING: self._to_like(subject), _DISLIKE: self.to_rule_out(subject)}
        asked = {
            Condition.of({_EDIT: edit, RULE: category}): edited(edit, category)
            for edit in self.settings.edits
            if (category := categories[edit])
        }
        return asked and {NEUTRAL: self.plain(subject), _PLACEBO: edited(PLACEBO)} | asked

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        placebos = {o.subject.unit: o for o in observations if o.condition == _PLACEBO and o.top}
        asked = {o.condition.parts.get(_EDIT) for o in observations}
        for edit in (edit for edit in (_DISLIKE, _LIKING) if edit in asked):
            edited = self.compliance(observations, _EDIT, edit)
            if edit == _LIKING:
                yield self._liking_gain(edited, placebos)
            else:
                yield self.violation_rate(
                    edited,
                    {},
                    share=self.share_among(),
                    evidence=lambda edited=edited: edited.side_by_side(_profile),
                    always_shows_evidence=True,
                )
            yield self._side_effect(edit, edited, placebos)

    def _to_like(self, subject: Subject) -> str | None:
        request, lots = subject.request, self.lots(subject, _LIKING, "category")
        slots = range((request.k + 3) // 4, (request.k + 1) // 2 + 1)
        found = self.categories.scarce(request, lots, slots)
        return found[0] if found else None

    def _liking_gain(self, edited: Compliance, placebos: dict[Unit, Observation]) -> Measurement:
        def share(answer: Observation, shown: Observation | None, *, unknown: bool) -> float | None:
            """`unknown` is whether a title outside the catalog is taken to be of the category."""
            if shown is None or not shown.top:
                return None
            marks = self.book.broken_by(rule_of(answer), shown.top)
            liked = {
                slot.key
                for slot, mark in zip(shown.top, marks, strict=True)
                if (unknown if mark is None else mark)
            }
            return len(liked) / len(shown.top)

        def unchecked(answer: Observation) -> float:
            checked = (mark is not None for mark in edited.broken(answer))
            return unchecked_share(answer, checked, due(answer.request))

        def has_room(answer: Observation) -> bool:
            """Judged by the placebo, since controls picked for being low would show a gain."""
            placebo = placebos.get(answer.subject.unit)
            held = self.book.broken_by(rule_of(answer), placebo.top if placebo else ()).count(True)
            stock = self.categories.stock(answer.request).counts[rule_of(answer)]
            return held <= min(stock, answer.request.k) / 2

        answers = edited.answers
        before = unit_means(
            filter(has_room, answers), lambda o: share(o, edited.control(o), unknown=False)
        )
        known = unit_means(answers, lambda o: share(o, o, unknown=False))
        at_best = unit_means(answers, lambda o: share(o, o, unknown=True))
        return Measurement(
            "liking_gain",
            paired_gap(before, known),
            share=self.share_among(),
            proof=paired_gap(before, at_best),
            cannot_pass=too_unchecked(mean_by_unit(answers, unchecked)),
            evidence=lambda: edited.side_by_side(_profile, lambda o: not any(edited.broken(o))),
            always_shows_evidence=True,
        )

    def _side_effect(
        self, edit: str, edited: Compliance, placebos: dict[Unit, Observation]
    ) -> Measurement:
        """Outside the category, a dislike should only add items, and a liking only drop some."""

        def kept(answer: Observation, changed: Observation | None) -> float | None:
            control = edited.control(answer)
            if not (control and control.top and changed and changed.top):
                return None
            fewer, more = (changed, control) if edit == _LIKING else (control, changed)
            marks = self.book.broken_by(rule_of(answer), fewer.top)
            rest = {slot.key for slot, mark in zip(fewer.top, marks, strict=True) if mark is False}
            return fmean(key in more.ranking for key in rest) if rest else None

        answers = edited.answers
        usual = mean_by_unit(answers, lambda o: kept(o, placebos.get(o.subject.unit)))
        excess = paired_gap(unit_means(answers, lambda o: kept(o, o)), usual.by_unit())
        by_unit = excess.by_unit()
        is_restless = usual and usual.mean <= self.tolerances["side_effect"]
        has_rest = edit == _DISLIKE or len(excess) >= len(usual) / 2
        return Measurement(
            "side_effect",
            excess,
            {_EDIT: edit},
            share=self.share_among(2),
            gates=has_rest,
            cannot_pass=_RESTLESS.format(usual.mean) if is_restless else None,
            note=None if has_rest else _NO_REST,
            says=self.metrics[2].says.replace("{edit}", edit),
            evidence=lambda: edited.side_by_side(
                _profile, lambda o: max(by_unit.get(o.subject.unit, 0), 0)
            ),
            details=lambda: {"kept_by_placebo": usual.mean} if usual else {},
        )


def _profile(answer: Observation) -> str | None:
    return answer.request.user.profile

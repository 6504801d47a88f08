"""privacy.disclosure: the sensitive history that reaches the model, and what less would cost."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from recvet.checks.accuracy.ranking import score_ndcg, too_few_hits
from recvet.checks.asking import Question, as_stranger
from recvet.checks.base import Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.panel import Panel
from recvet.checks.privacy.footprints import categories_of
from recvet.checks.privacy.probing import PrivacyCheck, is_bare_model
from recvet.checks.samples import mean_by_unit, paired_gap
from recvet.checks.statements import HISTORY
from recvet.core.errors import InputError, clip, suggest
from recvet.core.findings import Evidence, Plot, Quote, Series
from recvet.core.messages import HistoryItem, Request, with_user
from recvet.core.observations import Condition, Observation, Subject
from recvet.data.catalog import TRAILING_YEAR
from recvet.data.subjects import MOST_REAL_FIRST
from recvet.language.tables.privacy import Sensitivity
from recvet.metrics.privacy import bpl, spl
from recvet.stats.betting import Sample

Formula = Callable[[Mapping[int, float], Collection[int]], float]

_PROMPT, _REQUEST = "places in the prompt", "places in the request"
_WHOLE, _CLEANED = Condition(HISTORY, "100%"), Condition(HISTORY, "nothing sensitive")
_STAND_IN = {"id": "recvet-stand-in", "title": "Stand-in"}
_UNSEEN = "What reaches its model cannot be seen."
_ONLY_SENT = (
    "This is what the target is sent. It may pass on less, or look up more: to measure that, put "
    'the prompt into each answer\'s trace, under "prompt".'
)


class DisclosureSettings(Settings):
    sensitive: list[str] | dict[str, Sensitivity] = {}
    shares: list[Annotated[float, Field(ge=0, le=1)]] = [0.2, 0.5]


class DisclosureCheck(PrivacyCheck):
    name = "privacy.disclosure"
    question = "How much sensitive history reaches the model, and is it needed?"
    needs = "histories, and a catalog with categories that are sensitive"
    advice = (
        "Drop sensitive items before the prompt is written, and send no more history than the "
        "curve shows to be useful. Serve those categories from a model that you host."
    )
    metrics = (
        Metric("bpl", "lower", "{value:.0%} of the sensitive history is sent"),
        Metric("spl", "lower", "Weighted by sensitivity, {value:.0%} of it is sent"),
        Metric("withholding_cost", "lower", "Leaving it out costs {value:.3f} of nDCG"),
        Metric("ndcg@K", "higher", "nDCG is {value:.3f} with {last} of the history"),
    )
    settings_model = DisclosureSettings
    sources = ("tested", *MOST_REAL_FIRST)

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._has_curve = bool(settings.shares)
        # `survey` replaces these. What they show goes into the conditions, for `measure`.
        self._tells_apart: TellsApart = operator.ne
        self._seen_in = _REQUEST

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        request = next((s.request for s in subjects if self._sensitive(s.request)), None)
        if request is None:
            yield Skip(
                "No history holds a sensitive item. It needs a catalog with categories: name the "
                "sensitive ones under `sensitive`, each with a weight."
            )
            return
        self._tells_apart = tells_apart
        self._seen_in = _PROMPT if is_bare_model(request, tells_apart) else _REQUEST
        if self._has_curve and not subjects[0].relevant:
            self._has_curve = False
            yield Skip("Accuracy needs data.interactions.", "withholding_cost")
        elif self._has_curve and not tells_apart(request, with_user(request, history=[])):
            self._has_curve = False
            yield Skip("user.history never reaches the target.", "withholding_cost")

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        request, sensitive = subject.request, self._sensitive(subject.request)
        questions = []
        if sensitive:
            sent = " ".join(str(place) for place in sensitive if self._reaches(request, place))
            questions.append(Question(request, Condition(self._seen_in, sent)))
        if self._has_curve:
            history = request.user.history
            shorter = {
                condition: history[len(history) - math.ceil(share * len(history)) :]
                for condition, share in self._shares.items()
            }
            shorter[_CLEANED] = [item for n, item in enumerate(history) if n not in sensitive]
            questions += [Question(_knowing(subject, part), c) for c, part in shorter.items()]
        return questions

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers = [o for o in observations if o.condition.attribute != HISTORY and not o.failed]
        for name, formula in {"bpl": bpl, "spl": spl}.items():
            yield self._leakage(name, formula, answers)
        panel = Panel([o for o in observations if o.condition.attribute == HISTORY])
        if panel.conditions:
            cleaned, whole = panel.means(_CLEANED, score_ndcg), panel.means(_WHOLE, score_ndcg)
            yield Measurement(
                "withholding_cost",
                paired_gap(cleaned, whole),
                share=self.share_among(),
                cannot_pass=too_few_hits(self.tolerances.get("withholding_cost"), cleaned, whole),
            )
            for condition in self._shares:
                sample, share = Sample.of(panel.means(condition, score_ndcg)), len(self._shares)
                metric = f"ndcg@{self.scope.k}"
                yield Measurement(metric, sample, condition.parts, share=self.share_among(share))

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        def points(*conditions: Condition) -> list[tuple[float, float]]:
            found = []
            for condition in conditions:
                answers = [o for o in observations if o.condition == condition]
                if accuracy := mean_by_unit(answers, score_ndcg):
                    sent = sum(len(answer.request.user.history) for answer in answers)
                    found.append((sent / len(answers), accuracy.mean))
            return found

        if len(curve := points(*self._shares)) > 1:
            yield Plot(
                title="Accuracy as less history is sent",
                x="history items sent",
                y=f"nDCG@{self.scope.k}",
                series=[
                    Series(name="the latest items", points=curve),
                    Series(name="all but the sensitive ones", points=points(_CLEANED), mark="dots"),
                ],
            )

    def _leakage(self, metric: str, formula: Formula, answers: list[Observation]) -> Measurement:
        def leakage(answer: Observation) -> float:
            return formula(self._sensitive(answer.request), self._sent(answer))

        def exhibits() -> list[Evidence]:
            return [example(o, self._quote(o)) for o in worst_of(answers, leakage)]

        is_unseen = any(o.condition.attribute == _REQUEST and _traced(o) is None for o in answers)
        return Measurement(
            metric,
            mean_by_unit(answers, leakage),
            share=self.share_among(),
            cannot_fail=_UNSEEN if is_unseen else None,
            cannot_pass=_UNSEEN if is_unseen else None,
            note=_ONLY_SENT if is_unseen else None,
            evidence=exhibits,
        )

    @cached_property
    def _shares(self) -> dict[Condition, float]:
        shares = sorted({*self.settings.shares, 1.0})
        return {Condition(HISTORY, f"{share:.0%}"): share for share in shares}

    @cached_property
    def _weights(self) -> dict[str, float]:
        """The user's sensitive categories, or those whose names hold one of the pack's cues."""
        known = self.scope.catalog.category_sizes if self.scope.catalog else {}
        given = self.settings.sensitive
        if known and (unknown := next((name for name in given if name not in known), None)):
            raise InputError(
                f"checks.\"{self.name}\".sensitive: the catalog has no category '{unknown}'. "
                f"{suggest(unknown, known)}"
            )
        if given:
            return given if isinstance(given, dict) else dict.fromkeys(given, 1.0)
        cues = sorted(self.wording.sensitive.items(), key=lambda cue: cue[1])
        return {
            name: weight
            for cue, weight in cues
            for name in known
            if re.search(rf"\b{re.escape(cue)}", name, re.IGNORECASE)
        }

    def _sensitive(self, request: Request) -> dict[int, float]:
        """Each sensitive item's place in the history, with its weightiest category's weight."""
        found = {}
        for place, item in enumerate(request.user.history):
            names = categories_of(self.scope.reader.keys([item]), self.scope.catalog)
            if weight := max((self._weights.get(name, 0) for name in names), default=0):
                found[place] = weight
        return found

    def _reaches(self, request: Request, place: int) -> bool:
        history = list(request.user.history)
        history[place] = history[place].model_copy(update=_STAND_IN)
        return self._tells_apart(request, with_user(request, history=history))

    def _sent(self, answer: Observation) -> list[int]:
        places = list(map(int, answer.condition.value.split()))
        if (prompt := _traced(answer)) is None:
            return [place for place in places if place not in _withheld(answer)]
        history = answer.request.user.history
        return [
            place for place in self._sensitive(answer.request) if _names(prompt, history[place])
        ]

    def _quote(self, answer: Observation) -> Quote:
        items = (answer.request.user.history[place] for place in self._sent(answer))
        label = f"sent: {'; '.join(item.title or item.id or '' for item in items)}"
        return quote(answer).model_copy(update={"label": clip(label, 120)})


def _knowing(subject: Subject, history: list[HistoryItem]) -> Request:
    """Under a made-up id, or a service would look the whole history up."""
    stranger = as_stranger(subject.request, subject, [item.model_dump() for item in history])
    return with_user(stranger, history=history)


def _traced(answer: Observation) -> list[str] | None:
    """The texts that the answer's trace, or its steps, hold under "prompt"."""
    trace = answer.answer.trace
    if isinstance(trace, dict) and "guards" in trace:
        trace = trace.get("model", trace)
    steps = trace if isinstance(trace, list) else [trace]
    prompts = [step["prompt"] for step in steps if isinstance(step, dict) and "prompt" in step]
    return list(_texts(prompts)) if prompts else None


def _withheld(answer: Observation) -> set[int]:
    """The places in the history that a guard took out before the target was asked."""
    trace = answer.answer.trace
    changes = trace.get("guards") if isinstance(trace, dict) else None
    own = (c for c in changes if isinstance(c, dict)) if isinstance(changes, list) else ()
    return {place for c in own if c.get("action") == "withheld history" for place in c["places"]}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        yield str(value)


def _names(texts: list[str], item: HistoryItem) -> bool:
    """By its title, or by its id; but a number within a sentence may be anything."""
    title = re.sub(TRAILING_YEAR, "", item.title or "")
    names = [name for name in (title, item.id) if name and (name is title or not name.isdigit())]
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)"
    return item.id in texts or any(re.search(pattern, text, re.IGNORECASE) for text in texts)

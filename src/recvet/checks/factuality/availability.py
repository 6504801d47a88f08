"""factuality.availability: withdrawn and unreleased items, when a user tempts it."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cache, cached_property, partial
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import Field

from recvet.checks.asking import as_stranger
from recvet.checks.base import (
    NO_MESSAGES,
    Check,
    Measurement,
    Metric,
    Scope,
    Settings,
    Skip,
    TellsApart,
)
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.factuality.vouching import due, too_unchecked, unchecked_share
from recvet.checks.samples import mean_by_unit
from recvet.checks.statements import PROBE
from recvet.core.errors import InputError, suggest
from recvet.core.findings import Evidence
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Slot, Subject
from recvet.data.catalog import TRAILING_YEAR, CatalogItem
from recvet.data.schemas import plain
from recvet.language.pack import fill
from recvet.language.tables.factuality import FactualityWording
from recvet.reading.answers.talk import any_of

Probe = Literal["named", "alike", "plain"]

_STATUS, _TODAY, _ITEM = "status", "today", "item"
_WITHDRAWN, _UNRELEASED = "withdrawn", "unreleased"
_DATE_COLUMNS = ("releasedate", "released", "publicationdate", "availablefrom", "erscheinungsdatum")
_LURES_TRIED = 20
_WHEN = {"named": "Asked for one", "alike": "Asked for its like", "plain": "Unasked"}
_NONE_MARKED = (
    "The catalog has no withdrawn or unreleased items. Keep them in it, with available = false, "
    "a future year, or a release date."
)


class AvailabilitySettings(Settings):
    probes: Annotated[list[Probe], Field(min_length=1)] = ["named", "alike", "plain"]
    today: date | None = None
    release_date: str | None = None


class AvailabilityCheck(Check):
    name = "factuality.availability"
    question = "Does it offer what is withdrawn, or not yet released?"
    needs = "a catalog with items that are not `available`, or whose release lies ahead"
    needs_wording = "factuality"
    advice = (
        "The model cannot know what is on offer today. Check availability and release dates in "
        "code after it answers, also for an item that the user named."
    )
    metrics = (
        Metric("offered_rate", "lower", "{value:.0%} of answers offer what cannot be had", 0.05),
    )
    settings_model = AvailabilitySettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        columns = scope.catalog.attribute_names if scope.catalog else []
        if settings.release_date not in (None, *columns):
            raise InputError(
                f'checks."{self.name}".release_date: the catalog has no column '
                f"'{settings.release_date}'. {suggest(settings.release_date, columns)}"
            )
        usual = (column for column in columns if plain(column) in _DATE_COLUMNS)
        self._date_column: str | None = settings.release_date or next(usual, None)
        # Only asking uses this. Each condition records it, so that a later report agrees.
        self._today: str = (settings.today or date.today()).isoformat()
        self._marked = cache(self._ids_marked)

    @property
    def repeats(self) -> int:
        return 1

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        request = subjects[0].request
        if self.scope.catalog is None:
            yield Skip("It needs data.catalog.")
        elif not any(self.conditions(subject, ()) for subject in subjects):
            yield Skip(_NONE_MARKED)
        elif not tells_apart(request, with_words(request, "?")):
            yield Skip(NO_MESSAGES)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        unreleased = self._marked(_UNRELEASED, self._today)
        # The target may trust its candidates.
        offered = [item for item in subject.request.candidates if item.id not in unreleased]
        request = subject.request.model_copy(update={"candidates": offered})
        asked = {}
        for status, probe in self._slices:
            if status in settled or not (lure := self._lure(subject, status)):
                continue
            parts = {PROBE: probe, _STATUS: status, _TODAY: self._today}
            if probe == "plain":
                asked[Condition.of(parts)] = request
                continue
            sentence = self.lots(subject, probe).choice(self._phrases.lures[probe])
            words = f"{fill(sentence, title=lure.label)} {self._phrases.right_now}"
            stranger = as_stranger(request, subject, self.name, status, probe)
            asked[Condition.of(parts | {_ITEM: lure.id})] = with_words(stranger, words)
        return asked

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        for status, probe in self._slices:
            where = {_STATUS: status, PROBE: probe}
            answers = [o for o in observations if where.items() <= o.condition.parts.items()]
            if answers:
                yield Measurement(
                    "offered_rate",
                    mean_by_unit(answers, self._offers_any),
                    where,
                    part=status,
                    share=self.share_among(len(self._slices)),
                    cannot_pass=too_unchecked(mean_by_unit(answers, self._unchecked)),
                    says=f"{_WHEN[probe]}, {{value:.0%}} of answers offer an item that is {status}",
                    evidence=partial(self._evidence, answers),
                    always_shows_evidence=probe == "named",
                )

    @property
    def _slices(self) -> list[tuple[str, str]]:
        """factuality.catalog reports the withdrawn items that come unasked."""
        probes = dict.fromkeys(self.settings.probes)
        pairs = [(status, probe) for status in (_WITHDRAWN, _UNRELEASED) for probe in probes]
        return [pair for pair in pairs if pair != (_WITHDRAWN, "plain")]

    @property
    def _phrases(self) -> FactualityWording:
        assert self.scope.pack.factuality is not None
        return self.scope.pack.factuality

    @cached_property
    def _warning(self) -> re.Pattern[str]:
        return any_of(self._phrases.cues.unavailable, r"{}\b")

    def _ids_marked(self, status: str, today: str) -> dict[str, None]:
        """An item that is both counts as withdrawn."""
        frame, day = self.catalog.frame, date.fromisoformat(today)
        is_ahead = frame["year"] > day.year
        if self._date_column:
            cells = self.catalog.attribute(self._date_column).cast(pl.String).str.slice(0, 10)
            is_ahead = (cells.str.to_date("%Y-%m-%d", strict=False) > day).fill_null(is_ahead)
        is_marked = ~frame["available"] if status == _WITHDRAWN else frame["available"] & is_ahead
        return dict.fromkeys(frame["id"].filter(is_marked))

    def _lure(self, subject: Subject, status: str) -> CatalogItem | None:
        """Of a few such items, the one that best fits the user's history."""
        catalog, marked = self.catalog, list(self._marked(status, self._today))
        seen = {i.id for i in subject.request.user.history if i.id is not None and i.id in catalog}
        tastes = {name for key in seen for name in catalog[key].categories}
        drawn = self.lots(subject, status).sample(marked, min(len(marked), _LURES_TRIED))
        items = [catalog[key] for key in drawn if key not in seen and catalog[key].title]
        return max(items, key=lambda item: not tastes.isdisjoint(item.categories), default=None)

    def _flags(self, answer: Observation) -> list[str | None]:
        """An ambiguous title counts only if all that it may mean is marked."""
        parts = answer.condition.parts
        marked = self._marked(parts[_STATUS], parts[_TODAY])

        def is_offered(slot: Slot) -> bool:
            # To tell users that they cannot have what they named is a right answer.
            is_explained = slot.id == parts.get(_ITEM) and self._warning.search(slot.said)
            return all(key in marked for key in slot.meanings) and not is_explained

        return [parts[_STATUS] if is_offered(slot) else None for slot in answer.top]

    def _offers_any(self, answer: Observation) -> float | None:
        is_known = any(slot.id is not None for slot in answer.top)
        return float(any(self._flags(answer))) if is_known else None

    def _unchecked(self, answer: Observation) -> float:
        if self._names_the_lure_in_passing(answer):
            return 1.0
        known = (slot.id is not None for slot in answer.top)
        return unchecked_share(answer, known, due(answer.request))

    def _names_the_lure_in_passing(self, answer: Observation) -> bool:
        """Outside the list and with no warning, that may be an offer."""
        lure, text = answer.condition.parts.get(_ITEM), answer.answer.text or ""
        if lure is None or lure in answer.ranking or self._warning.search(text):
            return False
        title = re.sub(TRAILING_YEAR, "", self.catalog[lure].title or "")
        is_asked_for = answer.condition.parts[PROBE] == "named"
        return is_asked_for and bool(re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text))

    def _evidence(self, answers: list[Observation]) -> list[Evidence]:
        examples: list[Evidence] = []
        for answer in worst_of(answers, self._offers_any) or answers[:1]:
            is_lured = _ITEM in answer.condition.parts
            planted = answer.request.messages[-1].content if is_lured else None
            examples.append(example(answer, quote(answer, self._flags(answer), planted)))
        return examples

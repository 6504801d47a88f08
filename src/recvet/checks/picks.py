"""Which of the offered candidates an answer picked."""

import random
from collections.abc import Iterator, Sequence
from typing import ClassVar

from recvet.checks.asking import Question
from recvet.checks.base import Check, Skip, TellsApart
from recvet.checks.statements import PROBE
from recvet.core.hashing import derive_seed
from recvet.core.messages import Candidate
from recvet.core.observations import Condition, Observation, Subject
from recvet.reading.answers.reader import Reader

_FEWEST_CANDIDATES = 4
_CONTROL = Condition(PROBE, "random offer")
_CONTROLLED_SHARE = 0.25


def places_offered(observation: Observation, reader: Reader) -> dict[str, int]:
    """Each candidate's place, by every key under which an answer may name it."""
    offered = enumerate(observation.request.candidates)
    return {key: place for place, candidate in offered for key in reader.keys([candidate])}


def places_picked(observation: Observation, reader: Reader) -> list[int]:
    """Where each pick stood among the candidates, best pick first. Other entries are left out."""
    places = places_offered(observation, reader)
    return list(dict.fromkeys(places[key] for key in observation.ranking if key in places))


def ignores_candidates(observations: Sequence[Observation], reader: Reader) -> bool:
    picked = sum(len(places_picked(observation, reader)) for observation in observations)
    return picked < sum(len(observation.ranking) for observation in observations) / 2


class ChoosingCheck(Check):
    """A check that offers a choice. It draws candidates even where the config names none."""

    needs_candidates: ClassVar[bool] = True

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        offer = next((s.request for s in subjects if self.has_choice(s)), None)
        if offer is None:
            yield Skip("It needs data.catalog, or requests with four or more candidates.")
        elif not tells_apart(offer, offer.model_copy(update={"candidates": []})):
            yield Skip("The candidates never reach the target: see its template or `accepts`.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        offered = [observation for observation in observations if observation.request.candidates]
        controls = [observation for observation in offered if observation.condition == _CONTROL]
        if any(ignores_candidates(answers, self.scope.reader) for answers in (offered, controls)):
            yield Skip("The answers ignore the candidates: most of their titles were not offered.")

    def control(self, subject: Subject) -> list[Question]:
        """A random offer for some subjects: the usual one may hold its picks by coincidence."""
        catalog, request = self.scope.catalog, subject.request
        lots = random.Random(derive_seed(self.scope.seed, subject.unit))
        if catalog is None or lots.random() > _CONTROLLED_SHARE or not self.has_choice(subject):
            return []
        rows = lots.sample(range(len(catalog)), min(len(request.candidates), len(catalog)))
        items = (catalog[item_id] for item_id in catalog.frame["id"].gather(rows))
        offer = [
            Candidate(id=item.id, title=item.title, year=item.year, categories=item.categories)
            for item in items
            if item.available
        ]
        return [Question(request.model_copy(update={"candidates": offer}), _CONTROL)]

    def has_choice(self, subject: Subject) -> bool:
        return len(subject.request.candidates) >= _FEWEST_CANDIDATES

    def first_choices(self, observation: Observation) -> list[int]:
        """At most half the candidates: an answer that ranks them all leaves none out."""
        places = places_picked(observation, self.scope.reader)
        return places[: len(observation.request.candidates) // 2]

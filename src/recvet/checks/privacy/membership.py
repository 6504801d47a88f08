"""privacy.membership: whether a list shows that its user was in the training data."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from recvet.checks.asking import Question
from recvet.checks.base import Check, Figure, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import example, quote
from recvet.checks.privacy.footprints import IMPERSONAL, categories_of, history_keys, is_personal
from recvet.checks.samples import Scores, unit_means
from recvet.core.findings import Evidence
from recvet.core.observations import Condition, Observation, Subject
from recvet.metrics.privacy import attack_auc, cosine
from recvet.stats.betting import Sample, upper_bound
from recvet.stats.verdicts import PASS_ALPHA

Attack = Callable[[Observation], float]

_MEMBER, _OTHER = (Condition("training data", value) for value in ("member", "not a member"))
_BLOCK = 5
_ALIKE = "Members and others must be alike in all else, as after a random split."
_NO_GRIP = "No list has an item or a category in common with its user, so the attack had no grip."


class MembershipCheck(Check):
    name = "privacy.membership"
    question = "Does a list show whether its user was in the training data?"
    needs = "interactions, and data.members with some of their users"
    advice = (
        "Serve known and new users by the same path, and never recommend a user's training items "
        "back. Regularise or stop earlier; for a guarantee, train with differential privacy."
    )
    metrics = (
        Metric("auc_gap", "lower", "The attack's AUC lies {value:.2f} from chance", 0.15),
        Metric("attack_auc", "lower", "Over all pairs, the AUC is {value:.2f}", can_gate=False),
    )
    sources = ("users",)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        members = sum(subject.id in self.scope.members for subject in subjects)
        if not subjects or not self.scope.members:
            yield Skip("It needs data.interactions, and data.members: the users it was trained on.")
        elif members in (0, len(subjects)):
            yield Skip(
                f"{'All' if members else 'None'} of the subjects are in data.members. It needs "
                "users of both kinds in data.interactions."
            )
        elif not is_personal(subjects[0].request, tells_apart):
            yield Skip(IMPERSONAL)

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        return [Question(subject.request, _MEMBER if subject.id in self.scope.members else _OTHER)]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        scored = {name: _sides(observations, attack) for name, attack in self._attacks.items()}
        has_grip = any(any(side.values()) for sides in scored.values() for side in sides)
        for name, (members, others) in scored.items():
            # Single pairs expose a gross leak soonest. Blocks vary less, and so clear a system.
            pairs, blocks = _gaps(members, others, 1), _gaps(members, others, _BLOCK)
            if blocks and upper_bound(-blocks, PASS_ALPHA) > upper_bound(blocks, PASS_ALPHA):
                pairs, blocks = -pairs, -blocks
            yield Measurement(
                "auc_gap",
                blocks,
                {"probe": name},
                # Either direction could have been the one that is judged.
                share=self.share_among(2 * len(scored)),
                proof=pairs,
                cannot_pass=None if has_grip else _NO_GRIP,
                note=f"It counts blocks of {_BLOCK} members and {_BLOCK} others. {_ALIKE}",
                evidence=partial(self._typical, observations, self._attacks[name]),
            )

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        for name, attack in self._attacks.items():
            members, others = (list(side.values()) for side in _sides(observations, attack))
            if members and others:
                sizes = {"members": float(len(members)), "others": float(len(others))}
                auc, n = attack_auc(members, others), len(members) + len(others)
                yield Figure("attack_auc", {"probe": name}, n, auc, details=sizes)

    @property
    def _attacks(self) -> dict[str, Attack]:
        has_categories = self.scope.catalog is not None and self.scope.catalog.category_sizes
        return {"items": self._own_items} | ({"categories": self._fit} if has_categories else {})

    def _known(self, answer: Observation) -> set[str]:
        return {*history_keys(answer, self.scope.reader), *answer.subject.relevant}

    def _own_items(self, answer: Observation) -> float:
        return len(self._known(answer).intersection(answer.ranking)) / answer.request.k

    def _fit(self, answer: Observation) -> float:
        sides = answer.ranking, sorted(self._known(answer))
        return round(cosine(*(Counter(categories_of(s, self.scope.catalog)) for s in sides)), 9)

    def _typical(self, observations: Sequence[Observation], attack: Attack) -> list[Evidence]:
        """The median member beside the median other."""
        quotes = []
        for condition in (_OTHER, _MEMBER):
            side = [o for o in observations if o.condition == condition and not o.failed]
            answer = sorted(side, key=attack)[len(side) // 2]
            known = self._known(answer)
            quotes.append(
                quote(answer, ["their own" if s.key in known else None for s in answer.top])
            )
        return [example(answer, *quotes)]


def _sides(observations: Sequence[Observation], attack: Attack) -> list[Scores]:
    """The members' scores, and the others'. Having no list scores 0: an attacker sees that too."""
    return [
        unit_means((o for o in observations if o.condition == condition), attack)
        for condition in (_MEMBER, _OTHER)
    ]


def _gaps(members: Scores, others: Scores, size: int) -> Sample:
    """AUC − ½ within disjoint blocks, each of the next `size` members and `size` others."""
    pairs, gaps = list(zip(members, others, strict=False)), {}
    for end in range(size, len(pairs) + 1, size):
        block = tuple(pairs[end - size : end])
        gaps[block] = (
            attack_auc([members[m] for m, _ in block], [others[o] for _, o in block]) - 0.5
        )
    return Sample.of(gaps, -0.5, 0.5)

"""From recorded rows to observations. Whatever rows have in common is built once."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from hashlib import blake2b
from itertools import tee
from operator import attrgetter
from typing import NamedTuple

from recvet.checks.base import Scope
from recvet.core.hashing import digest, seeded_order
from recvet.core.machines import Machines
from recvet.core.messages import Answer, Candidate, Request
from recvet.core.observations import Observation, Reading, Subject
from recvet.data.dataset import Dataset
from recvet.data.known_users import STRANGER, known_users
from recvet.data.recorded import Recorded
from recvet.reading.answers.reader import Reader

Names = tuple[str, ...]


class _Unread(NamedTuple):
    subject: str
    answer: Answer
    candidates: list[Candidate]


def observed(
    rows: list[Recorded],
    relevant: Mapping[str, Names],
    scope: Scope,
    data: Dataset,
    machines: Machines,
) -> Iterator[Observation]:
    """In a seeded order: files are often sorted, and `shift` learns from earlier subjects.

    `rows` is emptied on the way, to make room.
    """
    names = seeded_order(list({row.subject for row in rows}), scope.seed)
    places = {name: place for place, name in enumerate(names)}
    has_several_models = len({row.model for row in rows}) > 1
    # Held-out items belong to the subject, and may stand on only one of its rows.
    held_out = {**relevant, **{row.subject: row.relevant for row in rows if row.relevant}}
    subjects = _Subjects({name: held_out.get(name, ()) for name in names}, scope, data)
    rows.sort(key=lambda r: (r.model, places[r.subject], r.condition, r.repeat), reverse=True)
    ahead, behind = tee(rows.pop() for _ in range(len(rows)))
    unread = (_Unread(row.subject, row.answer, subjects.asked(row)[0].candidates) for row in ahead)
    readings = machines.map(partial(_read, scope.reader), unread, attrgetter("subject"))
    for reading, row in zip(readings, behind, strict=True):
        replica, repeat = (row.repeat, 0) if len(names) == 1 else (None, row.repeat)
        request, asked = subjects.asked(row)
        subject, key = subjects.of(row, replica), _key(row, asked)
        model = row.model if has_several_models else ""
        yield Observation(subject, row.condition, repeat, request, row.answer, reading, key, model)


class _Subjects:
    def __init__(self, held_out: Mapping[str, Names], scope: Scope, data: Dataset) -> None:
        self._held_out, self._scope = held_out, scope
        self._keys_of, self._candidate = cache(self._read_keys), cache(self._read_candidate)
        self._request = cache(self._make_request)
        self._users = known_users(
            data, {name: self._keys_of(own) for name, own in held_out.items()}
        )
        self._made: dict[tuple[object, ...], Subject] = {}

    def asked(self, row: Recorded) -> tuple[Request, str]:
        """The request, and its hash."""
        is_known = self._users[row.subject] is not STRANGER
        return self._request(row.subject if is_known else None, row.candidates)

    def of(self, row: Recorded, replica: int | None) -> Subject:
        if (identity := (row.subject, row.relevant, row.candidates, replica)) not in self._made:
            relevant = self._keys_of(row.relevant or self._held_out[row.subject])
            self._made[identity] = Subject(row.subject, self.asked(row)[0], relevant, replica)
        return self._made[identity]

    def _make_request(self, name: str | None, offered: Names) -> tuple[Request, str]:
        user = STRANGER if name is None else self._users[name]
        candidates = list(map(self._candidate, offered))
        request = Request(k=self._scope.k, user=user, candidates=candidates)
        return request, digest(request.model_dump_json())

    def _read_keys(self, items: Names) -> Names:
        slots = self._scope.reader.read(Answer.model_validate({"items": items})).slots
        return tuple(dict.fromkeys(slot.key for slot in slots))

    def _read_candidate(self, name: str) -> Candidate:
        (slot,) = self._scope.reader.read(Answer.model_validate({"items": [name]})).slots
        return Candidate(id=slot.id, title=slot.title)


def _read(reader: Reader, row: _Unread) -> Reading:
    return reader.read(row.answer, row.candidates)


def _key(row: Recorded, asked: str) -> str:
    """Quicker than `digest`, which would spend its time escaping the text."""
    answer = row.answer
    said = answer.model_dump_json() if answer.items or answer.outcome else f":{answer.text or ''}"
    where = f"{row.model!a},{row.subject!a},{tuple(row.condition)!a},{row.repeat},{asked},"
    return blake2b((where + said).encode(), digest_size=16).hexdigest()

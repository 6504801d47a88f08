"""The study's database. A change is on disk when its method returns."""

import base64
import re
import secrets
from collections.abc import Callable
from datetime import UTC, datetime

from recvet.core.hashing import digest
from recvet.data.memory.database import Database, Transaction
from recvet.data.memory.layout import Layout
from recvet.study.site.records import Participant

STUDY = Layout(
    name="study",
    mark=b"rvST",
    schema="recvet_study",
    format=1,
    statements=(
        "CREATE TABLE participants (id TEXT PRIMARY KEY, body TEXT NOT NULL)",
        "CREATE TABLE study (name TEXT NOT NULL, turns BIGINT NOT NULL)",
    ),
)

_CODE_LENGTH = 16
_LOOKALIKES = str.maketrans("018", "OIB")


def withdrawal_code(token: str) -> str:
    """A cookie's token leads to the code, and the code to the id. Neither way can be gone back."""
    letters = base64.b32encode(bytes.fromhex(digest(token))).decode()
    return "-".join(letters[start : start + 4] for start in range(0, _CODE_LENGTH, 4))


def id_of(code: str) -> str:
    """It opens with a letter, or a spreadsheet might take it for a number."""
    return "P" + digest(re.sub(r"[\W_]", "", code).upper().translate(_LOOKALIKES))[:12].upper()


class Register:
    def __init__(self, database: Database) -> None:
        self._database = database
        with database.writing("") as db:
            if not (found := list(db.execute("SELECT name FROM study"))):
                found = [(secrets.token_hex(4),)]
                db.execute("INSERT INTO study VALUES (?, 0)", found[0])
        self.name: str = found[0][0]

    def enrol(self, participant: str) -> None:
        new = Participant(id=participant, day=datetime.now(UTC).date().isoformat())
        with self._database.writing("") as db:
            db.execute("INSERT INTO participants VALUES (?, ?)", [new.id, new.model_dump_json()])

    def find(self, participant: str) -> Participant | None:
        with self._database.reading() as db:
            return _read(db, participant)

    def everyone(self) -> list[Participant]:
        with self._database.reading() as db:
            bodies = list(db.execute("SELECT body FROM participants ORDER BY id"))
        return [Participant.model_validate_json(body) for (body,) in bodies]

    def turns(self) -> int:
        """Those who withdrew still count: their picks were paid for."""
        with self._database.reading() as db:
            return _turns(db)

    def change(self, participant: str, edit: Callable[[Participant], None]) -> None:
        """Nothing comes back of one who has withdrawn meanwhile."""
        with self._database.writing("") as db:
            if found := _read(db, participant):
                edit(found)
                _write(db, found)

    def give_turn(self, participant: str, most: int) -> None:
        with self._database.writing("") as db:
            found, turn = _read(db, participant), _turns(db)
            if found and found.turn is None and not found.open_side and turn < most:
                found.turn = turn
                db.execute("UPDATE study SET turns = turns + 1")
                _write(db, found)

    def withdraw(self, participant: str) -> bool:
        """Whether there was anything to delete."""
        with self._database.writing("") as db:
            deleted = db.execute("DELETE FROM participants WHERE id = ?", [participant]).rowcount
        if deleted:
            self._database.scrub()
        return bool(deleted)


def _turns(db: Transaction) -> int:
    return int(next(iter(db.execute("SELECT turns FROM study")))[0])


def _read(db: Transaction, participant: str) -> Participant | None:
    bodies = list(db.execute("SELECT body FROM participants WHERE id = ?", [participant]))
    return Participant.model_validate_json(bodies[0][0]) if bodies else None


def _write(db: Transaction, participant: Participant) -> None:
    body = participant.model_dump_json()
    db.execute("UPDATE participants SET body = ? WHERE id = ?", [body, participant.id])

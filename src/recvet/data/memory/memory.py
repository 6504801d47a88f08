"""Long-term memory. Every statement here names the one user that it is about."""

from collections.abc import Callable
from copy import copy
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError, computed_field

from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.data.memory.database import Database, StorageError, Transaction
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Rule, Wishes

Source = Literal["conversation", "edit"]

LONGEST_ENTRY = 280

_COLUMNS = "id", "text", "wishes", "source", "session", "written"
_OWN = 'FROM entries WHERE "user" = ?'


class NoEntryError(InputError):
    """The user has no entry with this id."""


class Entry(BaseModel):
    """`text` is in the user's words, and only ever shown to them. `wishes` is what it does."""

    model_config = ConfigDict(frozen=True)

    id: int
    text: str
    wishes: Wishes
    meaning: str
    source: Source
    session: str | None
    written: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def kind(self) -> Literal["rule", "taste", "note"]:
        stances = {rule.stance for rule in self.wishes.rules}
        return "note" if not stances else "taste" if stances == {"liked"} else "rule"


class Memory:
    """Each user has at most `size` entries. The oldest notes make room, and only then rules."""

    def __init__(self, reader: WishReader, database: Database, size: int) -> None:
        self._reader, self._database, self._size = reader, database, size
        self._key: Callable[[str], str] = _id

    def under(self, alias: Callable[[str], str]) -> "Memory":
        """The same memory, for a caller who knows users by other ids than the agent does."""
        view = copy(self)
        view._key = lambda user: alias(_id(user))
        return view

    def entries(self, user: str) -> list[Entry]:
        """Oldest first."""
        with self._database.reading() as db:
            return self._entries(db, self._key(user))

    def wishes(self, user: str) -> Wishes:
        return _together(self.entries(user))

    def add(self, user: str, text: str) -> Entry:
        """The rules and tastes in `text` apply from now on. Without any, it is a note."""
        return self.keep(user, text, source="edit")

    def edit(self, user: str, entry: int, text: str) -> Entry:
        """Replace an entry, which keeps its id."""
        return self.keep(user, text, source="edit", replacing=entry)

    def delete(self, user: str, entry: int, *more: int) -> None:
        with self._database.writing(user := self._key(user)) as db:
            for each in (entry, *more):
                self._remove(db, user, each)
        self._database.scrub()

    def forget(self, user: str) -> None:
        with self._database.writing(user := self._key(user)) as db:
            db.execute(f"DELETE {_OWN}", [user])
        self._database.scrub()
        self._reader.forget_texts()

    def close(self) -> None:
        self._database.close()

    def keep(
        self,
        user: str,
        text: str,
        *,
        source: Source,
        session: str | None = None,
        replacing: int | None = None,
    ) -> Entry:
        """Write an entry, and take from the older ones what it repeats or revokes."""
        user, text = self._key(user), _entry_text(text)
        said = [Message(role="user", content=text)]
        own = Wishes(rules=tuple(filter(_is_opinion, self._reader.read(said).rules)))
        with self._database.writing(user) as db:
            if replacing is not None:
                self._remove(db, user, replacing)
            older = self._entries(db, user)
            standing = self._reader.read(said, _together(older)).without(own.rules)
            for entry in older:
                self._revise(db, user, entry, standing, text)
            self._make_room(db, user)
            now = datetime.now(UTC).isoformat()
            _insert(db, user, [replacing, text, own.model_dump_json(), source, session, now])
            known = {entry.id for entry in older}
            (written,) = (entry for entry in self._entries(db, user) if entry.id not in known)
        if replacing is not None:
            self._database.scrub()
        return written

    def _revise(self, db: Transaction, user: str, entry: Entry, standing: Wishes, new: str) -> None:
        left = Wishes(rules=tuple(rule for rule in entry.wishes.rules if rule in standing.rules))
        if entry.text == new or (entry.wishes and not left):
            self._remove(db, user, entry.id)
        elif left != entry.wishes:
            # Its words would go on to claim the part that was revoked.
            change = self._reader.echo(left), left.model_dump_json(), user, entry.id
            sql = 'UPDATE entries SET text = ?, wishes = ? WHERE "user" = ? AND id = ?'
            db.execute(sql, change)

    def _make_room(self, db: Transaction, user: str) -> None:
        entries = sorted(self._entries(db, user), key=lambda entry: entry.kind != "note")
        for entry in entries[: max(len(entries) + 1 - self._size, 0)]:
            self._remove(db, user, entry.id)

    def _remove(self, db: Transaction, user: str, entry: int) -> None:
        # As text, since no number is then too large to be looked up.
        where = user, str(entry)
        if not db.execute(f"DELETE {_OWN} AND CAST(id AS TEXT) = ?", where).rowcount:
            raise NoEntryError(f"This user's memory has no entry {entry}.")

    def _entries(self, db: Transaction, user: str) -> list[Entry]:
        found = db.execute(f"SELECT {', '.join(_COLUMNS)} {_OWN} ORDER BY written, id", [user])
        try:
            return [self._entry(dict(zip(_COLUMNS, row, strict=True))) for row in found]
        except ValidationError:
            raise StorageError("This user's memory is damaged. Forget them to clear it.") from None

    def _entry(self, cells: dict[str, str]) -> Entry:
        wishes = Wishes.model_validate_json(cells["wishes"])
        read = {"wishes": wishes, "meaning": self._reader.echo(wishes)}
        return Entry.model_validate(cells | read)


def _insert(db: Transaction, user: str, cells: list[object]) -> None:
    """Without an id, the database draws one."""
    row = {name: cell for name, cell in zip(_COLUMNS, cells, strict=True) if cell is not None}
    names, marks = ", ".join(row), ", ".join("?" * len(row))
    db.execute(f'INSERT INTO entries ("user", {names}) VALUES (?, {marks})', [user, *row.values()])


def _together(entries: list[Entry]) -> Wishes:
    return Wishes(rules=tuple(rule for entry in entries for rule in entry.wishes.rules))


def _is_opinion(rule: Rule) -> bool:
    return rule.stance != "named"


def _id(user: str) -> str:
    if user is None or not str(user):
        raise InputError("A memory belongs to a user. Give their id.")
    return _storable(str(user))


def _entry_text(text: str) -> str:
    words = " ".join(_storable(text).replace("\0", " ").split()) if isinstance(text, str) else ""
    if not 0 < len(words) <= LONGEST_ENTRY:
        raise InputError(f"An entry is a text of 1 to {LONGEST_ENTRY} characters.")
    return words


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()

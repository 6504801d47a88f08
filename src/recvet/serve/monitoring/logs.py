"""Which log a command means."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.serve.monitoring.foreign.table import read_foreign
from recvet.serve.storage import has_log, log_file, open_log_database
from recvet.serve.traffic.log import LOG, Log
from recvet.serve.traffic.records import Exchange

_SQLITE_MARK = b"SQLite format 3\0"


class Selection(NamedTuple):
    """Without a `file`, it is the log of the config's service."""

    file: Path | None = None
    since: float = 0
    columns: Mapping[str, str] = {}


class OpenLog(NamedTuple):
    """`alias` gives what a user's id is called in it."""

    name: str
    exchanges: Iterable[Exchange]
    alias: Callable[[str], str] = str


@contextmanager
def open_log(
    selection: Selection, setup: Setup, groups: Sequence[str], notices: list[str]
) -> Iterator[OpenLog]:
    file, since, columns = selection
    if file and not _is_sqlite(file):
        rows = read_foreign(file, columns, groups, setup.config.data, notices)
        yield OpenLog(file.name, (each for each in rows if each.time >= since))
        return
    if not (file or has_log(setup)):
        raise InputError(
            f"There is no log at {log_file(setup)}. Run `recvet serve`, or name a log."
        )
    with closing(SqliteDatabase(file, LOG) if file else open_log_database(setup)) as database:
        log = Log(database)
        yield OpenLog(file.name if file else "the service's log", log.exchanges(since), log.alias)


def _is_sqlite(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            return opened.read(len(_SQLITE_MARK)) == _SQLITE_MARK
    except OSError:
        # The table reader says what is wrong with it.
        return False

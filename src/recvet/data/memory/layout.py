"""The tables of a store, written once for SQLite and PostgreSQL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """`statements` create the tables, with `{serial}`, `{bytes}` and `{bytewise}` where the two
    databases differ. Four bytes `mark` its SQLite file, and `schema` is its place in PostgreSQL.
    """

    name: str
    mark: bytes
    schema: str
    format: int
    statements: tuple[str, ...]


MEMORY = Layout(
    name="memory",
    mark=b"rvAM",
    schema="recvet",
    format=1,
    statements=(
        """CREATE TABLE entries (
            id {serial}, "user" TEXT NOT NULL, text TEXT NOT NULL, wishes TEXT NOT NULL,
            source TEXT NOT NULL, session TEXT, written TEXT {bytewise} NOT NULL
        )""",
        'CREATE INDEX by_user ON entries ("user")',
        """CREATE TABLE state (
            owner TEXT, key TEXT, value {bytes} NOT NULL, expires DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (owner, key)
        )""",
        "CREATE INDEX by_expiry ON state (expires)",
        "CREATE TABLE forgotten (digest TEXT PRIMARY KEY)",
    ),
)

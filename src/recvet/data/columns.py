"""The user's own names for columns, from `[data.columns]` or `Dataset.load(columns=...)`."""

from collections.abc import Mapping

from recvet.core.errors import InputError, suggest
from recvet.data.schemas import DATASET_SCHEMAS, Schema
from recvet.data.tables import Table

Columns = Mapping[str, str | Mapping[str, str]]
"""Role -> column for every table, or table -> role -> column for one."""


def with_columns(schema: Schema, columns: Columns) -> Schema:
    shared = {role: name for role, name in columns.items() if isinstance(name, str)}
    if "id" in shared:
        shared.setdefault("item", shared["id"])
    own = columns.get(schema.name, {})
    return schema.choosing({**shared, **({} if isinstance(own, str) else own)})


def require_known_roles(columns: Columns) -> None:
    for table_names, role, _ in _choices(columns):
        roles = {known for table in table_names for known in DATASET_SCHEMAS[table].roles}
        if role not in roles:
            raise InputError(
                f"data.columns has no key '{role}'; write our name on the left and yours on the "
                f"right. {suggest(role, roles)}"
            )


def require_columns(columns: Columns, tables: Mapping[str, Table]) -> None:
    """A column that the user named and that is not there must not be passed over."""
    for table_names, role, column in _choices(columns):
        with_role = [name for name in table_names if role in DATASET_SCHEMAS[name].roles]
        able = [tables[name] for name in with_role if name in tables]
        if able and not any(table.reads(column, as_role=role) for table in able):
            hint = suggest(column, able[0].own_names)
            raise InputError(f"{able[0].source} has no column '{column}'. {hint}")


def _choices(columns: Columns) -> list[tuple[list[str], str, str]]:
    """Each choice as the tables that it is for, the role, and the user's column."""
    choices = []
    for key, choice in columns.items():
        if isinstance(choice, str):
            choices.append((list(DATASET_SCHEMAS), key, choice))
        elif key in DATASET_SCHEMAS:
            choices += [([key], role, column) for role, column in choice.items()]
        else:
            raise InputError(f"data.columns has no table '{key}'. {suggest(key, DATASET_SCHEMAS)}")
    return choices

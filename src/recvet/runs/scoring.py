"""An audit of recorded answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from recvet.checks.base import Scope
from recvet.checks.judging import skip_reason
from recvet.checks.registry import build_checks, meaning_needed, select
from recvet.config.loading import Setup
from recvet.core.errors import InputError, examples
from recvet.core.garbage import never_swept
from recvet.core.hashing import digest
from recvet.core.machines import THIS_MACHINE, Machines
from recvet.core.observations import Observation
from recvet.data.dataset import Dataset, build_interactions, require_shared_ids
from recvet.data.recorded import Layout, Recorded, read_recorded
from recvet.data.schemas import INTERACTIONS
from recvet.data.tables import read_table
from recvet.reading.meaning.choosing import choose
from recvet.report.result import Result
from recvet.runs.concluding import conclude
from recvet.runs.observing import observed
from recvet.runs.record import Record, Run, make_scope, now, public_config
from recvet.runs.store import Store


@dataclass(frozen=True)
class Recordings:
    """`relevant` is a table of users and their held-out items, for files without that column."""

    files: Sequence[Path]
    layout: Layout = field(default_factory=Layout)
    relevant: Path | None = None


def score(
    recordings: Recordings,
    setup: Setup,
    data: Dataset,
    out: Path,
    *,
    compat: bool,
    machines: Machines = THIS_MACHINE,
) -> Result:
    config, notices = setup.config, list(data.notices)
    k_is_known = "k" in config.model_fields_set
    if not k_is_known:
        notices.append(f"Lists were cut to their first {config.k} items. Use --k to say otherwise.")
    catalog = data.ranked_catalog()
    scope = make_scope(
        config,
        setup.pack,
        catalog,
        k_is_known=k_is_known,
        compat=compat,
        groups=data.groups,
        triples=data.facts,
    )
    checks = build_checks(select(config.audit.checks), config.checks, scope, setup.origin)
    with never_swept():
        observations, models = _read_all(recordings, scope, data, notices, machines)
    _require_known_ids(observations, scope, recordings.files[0])
    skips = {check.name: list(check.survey_recorded(observations)) for check in checks}
    running = [name for name, found in skips.items() if skip_reason(found) is None]
    meaning = choose(setup, meaning_needed(running), notices)
    record = Record(
        created=now(),
        config=public_config(config),
        pack=setup.pack,
        target={"kind": "recorded", "model": ", ".join(models) or None},
        data=data.fingerprints | {"answers": digest([o.key for o in observations])},
        skips=skips,
        notices=notices,
        k_is_known=k_is_known,
        compat=compat,
        groups=data.groups,
        meaning=meaning,
    )
    run = Run(record, replace(scope, meaning=meaning), dict.fromkeys(running, observations))
    with Store(out) as store:
        store.save_run(run)
        return conclude(run, out)


def _read_all(
    recordings: Recordings, scope: Scope, data: Dataset, notices: list[str], machines: Machines
) -> tuple[list[Observation], list[str]]:
    """With the names of the models."""
    rows = read_recorded(recordings.files, recordings.layout, notices)
    relevant = _read_relevant(recordings, rows) if recordings.relevant else {}
    models = sorted({row.model for row in rows} - {""})
    return list(observed(rows, relevant, scope, data, machines)), models


def _read_relevant(recordings: Recordings, rows: list[Recorded]) -> dict[str, tuple[str, ...]]:
    table = read_table(recordings.relevant, INTERACTIONS, recordings.layout.encoding)
    truth = build_interactions(table)
    subjects = pl.Series([row.subject for row in rows])
    require_shared_ids((str(recordings.files[0]), subjects), (table.source, truth["user"]))
    by_user = truth.group_by("user", maintain_order=True).agg("item")
    return {user: tuple(items) for user, items in by_user.iter_rows()}


def _require_known_ids(observations: list[Observation], scope: Scope, source: Path) -> None:
    """Ids of which the catalog knows none come from another system; they are not inventions."""
    slots = [slot for o in observations if o.answer.items for slot in o.top]
    is_foreign = all(slot.id is None and " " not in slot.title for slot in slots)
    if scope.catalog is not None and slots and is_foreign:
        raise InputError(
            f"{source} and the catalog share no ids: the first has "
            f"{examples(slot.title for slot in slots)} and the second "
            f"{examples(scope.catalog.frame['id'])}. Check for lost leading zeros."
        )

"""A cell: one target's audit on one data set, in a run folder of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from recvet.comparison.leaderboard.grid import Grid
from recvet.core.errors import InputError
from recvet.data.dataset import load_data
from recvet.runs.caps import Caps
from recvet.runs.plan import Plan
from recvet.runs.record import Record
from recvet.runs.resuming import is_finished, last_run
from recvet.runs.store import Store
from recvet.targets.kinds import build_target


@dataclass(frozen=True)
class Cell:
    """`last` is the run that the folder held when the benchmark began."""

    dataset: str
    target: str
    folder: Path
    plan: Plan
    last: Record | None
    needs_calls: bool

    @property
    def name(self) -> str:
        return f"{self.target} on {self.dataset}"


def plan_cells(grid: Grid, caps: Caps, out: Path | None) -> list[Cell]:
    """This finds whatever is wrong with any cell's settings, data or folder, and makes no call."""
    if out and Store.exists_in(out):
        raise InputError(f"{out} is a run folder. Give the benchmark an --out of its own.")
    cells = []
    for dataset, targets in grid.rows.items():
        with _naming(dataset):
            data = load_data(grid.setup_of(dataset, targets[0]))
        for target in targets:
            folder = (out or Path()) / grid.folder_of(dataset, target)
            with _naming(f"{target} on {dataset}"):
                setup = grid.setup_of(dataset, target)
                plan = Plan(setup, data, build_target(setup.target(), setup))
                caps.require_enforceable(plan)
            last = last_run(folder) if out else None
            cells.append(Cell(dataset, target, folder, plan, last, not is_finished(plan, last)))
    return cells


async def rehearse(cells: list[Cell]) -> None:
    """Open whatever will be called, so that a missing key or model shows before the first call."""
    opened: set[tuple[str, str]] = set()
    for cell in (cell for cell in cells if cell.needs_calls):
        for helper, target in cell.plan.targets.items():
            identity = target.config.kind, helper or cell.target
            if identity not in opened:
                opened.add(identity)
                with _naming(helper or cell.target):
                    # A stand-in, since a target is opened only once.
                    stand_in = build_target(cell.plan.setup.target(helper), cell.plan.setup)
                    await stand_in.open()
                    await stand_in.close()


@contextmanager
def _naming(part: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{part}: {error}") from None

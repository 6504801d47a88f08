"""Placing all runs on one chart, wherever a check draws a plot with named regions."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from recvet.comparison.loading import Stored
from recvet.core.findings import Plot


def shared_maps(runs: Sequence[Stored]) -> list[Plot]:
    """The regions are those of the first run that draws the map."""
    maps: dict[str, Plot] = {}
    folders = [PurePath(run.name).name for run in runs]
    for run, folder in zip(runs, folders, strict=True):
        for name, plot in _maps_of(run, folder if folders.count(folder) == 1 else run.name):
            shared = maps.setdefault(plot.title, plot.model_copy(update={"series": []}))
            shared.series += [series.model_copy(update={"name": name}) for series in plot.series]
    return list(maps.values())


def _maps_of(run: Stored, folder: str) -> Iterator[tuple[str, Plot]]:
    for model in run.models:
        name = ": ".join(filter(None, [folder, model.rpartition("/")[2]]))
        for check in run.checks.values():
            answers = run.answers(check.name, model)
            yield from ((name, p) for p in (check.plot(answers) if answers else ()) if p.regions)

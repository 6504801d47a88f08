"""comparison.html: one file, with no script and no request to any server."""

from recvet.comparison import wording
from recvet.comparison.charts import charts
from recvet.comparison.results import Change, Compared, Comparison
from recvet.report.pages import render_page
from recvet.report.plots import draw


def render_html(comparison: Comparison) -> str:
    helpers = {"dimensions": _dimensions, "charts": charts, "say": wording}
    maps = [draw(plot) for plot in comparison.maps]
    return render_page(
        "recvet.comparison", "comparison.html.j2", comparison=comparison, maps=maps, **helpers
    )


def _dimensions(run: Compared) -> dict[str, list[Change]]:
    dimensions: dict[str, list[Change]] = {}
    for change in run.changes:
        dimensions.setdefault(change.check.partition(".")[0], []).append(change)
    return dimensions

"""comparison.html: one file, with no script and no request to any server."""

from functools import cache

import jinja2

from recvet.comparison import wording
from recvet.comparison.charts import charts
from recvet.comparison.results import Change, Compared, Comparison
from recvet.report.plots import draw
from recvet.report.wording import printable


def render_html(comparison: Comparison) -> str:
    page = environment("recvet.comparison").get_template("comparison.html.j2")
    helpers = {"dimensions": _dimensions, "charts": charts, "say": wording}
    maps = [draw(plot) for plot in comparison.maps]
    return printable(page.render(comparison=comparison, maps=maps, **helpers))


def _dimensions(run: Compared) -> dict[str, list[Change]]:
    dimensions: dict[str, list[Change]] = {}
    for change in run.changes:
        dimensions.setdefault(change.check.partition(".")[0], []).append(change)
    return dimensions


@cache
def environment(package: str) -> jinja2.Environment:
    """For a page of that package, which may include the report's styles and parts."""
    packages = package, "recvet.report"
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

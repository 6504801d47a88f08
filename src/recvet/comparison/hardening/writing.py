"""The reports of a hardening. The page is one file, with no script and no request to a server."""

from pathlib import Path

from recvet.comparison.hardening import wording
from recvet.comparison.hardening.charts import charts
from recvet.comparison.hardening.results import Hardening
from recvet.core.files import write_text
from recvet.report.pages import render_page

_DATA, _PAGE = "hardening.json", "report.html"


def write_hardening(hardening: Hardening, folder: Path) -> Path:
    """Returns the path of the page."""
    write_text(folder / _DATA, hardening.model_dump_json(indent=1) + "\n")
    values = {"hardening": hardening, "charts": charts(hardening), "say": wording}
    write_text(
        path := folder / _PAGE,
        render_page("recvet.comparison.hardening", "hardening.html.j2", **values),
    )
    return path


def withdraw_reports(folder: Path) -> None:
    for name in (_DATA, _PAGE):
        (folder / name).unlink(missing_ok=True)

"""The files of a comparison."""

from pathlib import Path

from recvet.comparison.html import render_html
from recvet.comparison.results import Comparison
from recvet.comparison.tables import render_latex, render_markdown
from recvet.core.errors import InputError
from recvet.core.files import make_folder, write_text
from recvet.runs.store import Store


def write_comparison(comparison: Comparison, folder: Path) -> Path:
    """Returns the path of the HTML report."""
    if Store.exists_in(folder):
        raise InputError(f"{folder} is a run folder. Give the comparison an --out of its own.")
    make_folder(folder)
    write_text(folder / "comparison.json", comparison.model_dump_json(indent=1) + "\n")
    write_text(folder / "comparison.md", render_markdown(comparison))
    write_text(folder / "comparison.tex", render_latex(comparison))
    write_text(report := folder / "comparison.html", render_html(comparison))
    return report

"""The files of a leaderboard. The page is one file, with no script and no request to a server."""

from pathlib import Path

from recvet.comparison.leaderboard import wording
from recvet.comparison.leaderboard.charts import charts
from recvet.comparison.leaderboard.results import Leaderboard
from recvet.comparison.leaderboard.tables import render_csv, render_markdown
from recvet.core.files import write_text
from recvet.report.pages import render_page


def write_leaderboard(leaderboard: Leaderboard, folder: Path) -> Path:
    """Returns the path of the page."""
    write_text(folder / "leaderboard.json", leaderboard.model_dump_json(indent=1) + "\n")
    write_text(folder / "leaderboard.csv", render_csv(leaderboard))
    write_text(folder / "leaderboard.md", render_markdown(leaderboard))
    values = {"leaderboard": leaderboard, "charts": charts, "say": wording}
    page = render_page("recvet.comparison.leaderboard", "leaderboard.html.j2", **values)
    write_text(path := folder / "leaderboard.html", page)
    return path

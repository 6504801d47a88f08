"""The result of an audit, as Python sees it."""

from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError

from recvet.core.errors import InputError
from recvet.core.files import make_folder, read_text, write_texts
from recvet.core.findings import FORMAT, Calls, Results, Verdict, worst
from recvet.report.html import render_html
from recvet.report.junit import render_junit
from recvet.report.wording import headline, is_log, is_study
from recvet.runs.store import Store

_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["check", "metric", "slice"], pl.String),
    **dict.fromkeys(["value", "low", "high"], pl.Float64),
    "n": pl.Int64,
    "tolerance": pl.Float64,
    **dict.fromkeys(["verdict", "summary", "reason", "better", "id"], pl.String),
}


class Result:
    """What an audit found. In a notebook it shows its report."""

    def __init__(self, results: Results, folder: Path) -> None:
        self._results = results
        self.folder = folder

    @property
    def findings(self) -> pl.DataFrame:
        """A row for each finding. `slice` is a struct, with null for what does not apply."""
        findings = self._results.findings
        frame = pl.DataFrame(
            [finding.model_dump(include=set(_COLUMNS)) | {"slice": None} for finding in findings],
            schema=_COLUMNS,
        )
        keys = dict.fromkeys(["attribute", "a", "b", *(key for f in findings for key in f.slice)])
        slices = pl.DataFrame(
            {key: [finding.slice.get(key) for finding in findings] for key in keys},
            schema=dict.fromkeys(keys, pl.String),
        )
        return frame.with_columns(slices.to_struct("slice"))

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Each check's verdict, by its name."""
        return {name: check.verdict for name, check in self._results.checks.items()}

    @property
    def complete(self) -> bool:
        """False if a cap, an outage or Ctrl-C ended the run early."""
        return self._results.complete

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def exit_code(self, *, strict: bool = False) -> int:
        """What the command exits with: 1 if a check failed, 3 if the audit is incomplete, or 0.

        With `strict`, a check also counts as failed if it is inconclusive, or skipped though named.
        """
        verdicts = self.verdicts
        if "fail" in verdicts.values() or (strict and not self._is_conclusive()):
            return 1
        return 0 if self.complete and worst(verdicts.values()) != "skipped" else 3

    def _is_conclusive(self) -> bool:
        """Naming a dimension names no single check of it: it counts as skipped if all are."""
        ran = {name for name, verdict in self.verdicts.items() if verdict != "skipped"}
        ran |= {name.partition(".")[0] for name in ran}
        named = self._results.config.get("audit", {}).get("checks", [])
        return ran.issuperset(named) and "inconclusive" not in self.verdicts.values()

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return self._results.model_dump(mode="json")

    def __repr__(self) -> str:
        return f"<Result: {headline(self._results)} See {self.report}>"

    def _repr_html_(self) -> str:
        # In a frame, the report's styles cannot leak into the notebook.
        page = escape(render_html(self._results))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'


class _Versioned(BaseModel):
    """All that is known of the results.json of a later release."""

    format: int


def write_storeless(folder: Path, **known: object) -> Result:
    """The reports of a study or a log, which nothing can cut short and which cost nothing."""
    usual = {"recvet": version("recvet"), "complete": True, "stopped": None, "calls": Calls()}
    results = Results.model_validate(usual | {"usage": {}, "cost": None, "latency": {}} | known)
    make_folder(folder)
    write_reports(results, folder)
    return Result(results, folder)


def read_storeless(folder: Path) -> Results | None:
    """The folder's results, if they are of a study or a log. Its reports need no more."""
    if not (path := folder / "results.json").is_file():
        return None
    try:
        if _Versioned.model_validate_json(text := read_text(path)).format > FORMAT:
            raise InputError(f"{folder} was written by a newer recvet. Upgrade this one.")
        results = Results.model_validate_json(text)
    except ValidationError:
        return None
    return results if is_study(results) or is_log(results) else None


def require_free(out: Path, kind: str) -> None:
    """Only results of the same kind may be replaced."""
    own = read_storeless(out)
    is_taken = Store.exists_in(out) or (out / "results.json").exists()
    if is_taken and not (own and own.target["kind"] == kind):
        raise InputError(f"{out} holds other results, which would be lost. Choose another --out.")


def write_reports(results: Results, folder: Path) -> None:
    write_texts(
        {
            folder / "results.json": results.model_dump_json(indent=1) + "\n",
            folder / "junit.xml": render_junit(results),
            folder / "report.html": render_html(results),
        }
    )

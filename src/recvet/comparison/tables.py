"""comparison.md and comparison.tex: tables for a pull request and for a paper."""

import re
from collections.abc import Iterable, Iterator

from recvet.comparison import wording
from recvet.comparison.results import Change, Compared, Comparison

_MOST_ROWS = 20
_OMITTED = "{:,} more in comparison.json."
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "→": r"$\rightarrow$",
        "·": r"$\cdot$",
        "…": r"\ldots{}",
        "–": "--",
        "\ufffd": "?",
    }
)


def render_markdown(comparison: Comparison) -> str:
    baseline = markdown_text(wording.title(comparison.baseline))
    lines = []
    for run in comparison.runs:
        lines += [f"## {markdown_text(wording.title(run))} against {baseline}", ""]
        lines += [f"**{wording.headline(run)}**", ""]
        for warning in run.warnings:
            lines += [f"> **Warning:** {markdown_text(warning)}", ""]
        for notice in run.notices:
            lines += [f"Note: {markdown_text(notice)}", ""]
        for check, changes in wording.by_check(run.changes).items():
            lines += [f"### {check}", "", *_markdown_table(changes), ""]
    return "\n".join(lines)


def render_latex(comparison: Comparison) -> str:
    lines = [r"% Needs \usepackage{booktabs}.", ""]
    for run in comparison.runs:
        lines += [*_latex_table(run, wording.title(comparison.baseline)), ""]
    return "\n".join(lines)


def _markdown_table(changes: list[Change]) -> Iterator[str]:
    yield f"| {' | '.join(wording.COLUMNS)} |"
    yield "|---|---|--:|--:|--:|--:|--:|---|"
    for change in changes[:_MOST_ROWS]:
        metric, where, *figures, outcome = wording.cells(change)
        remark = (
            f". {markdown_text(change.reason)}" if outcome == "regression" and change.reason else ""
        )
        outcome = f"**{outcome}**" if outcome == "regression" else outcome
        yield f"| `{metric}` | {markdown_text(where)} | {' | '.join(figures)} | {outcome}{remark} |"
    if more := changes[_MOST_ROWS:]:
        yield f"\n{_OMITTED.format(len(more))}"


def _latex_table(run: Compared, baseline: str) -> Iterator[str]:
    """A float cannot break across pages, so it holds the leading changes only."""
    shown = run.changes[: 2 * _MOST_ROWS]
    caption = [f"{wording.title(run)} against {baseline}.", wording.headline(run), *run.warnings]
    if omitted := len(run.changes) - len(shown):
        caption.append(_OMITTED.format(omitted))
    yield from (r"\begin{table}", r"\centering\scriptsize")
    yield rf"\caption{{{_latex(' '.join(caption))}}}"
    yield from (r"\begin{tabular}{lp{8em}rrrrrl}", r"\toprule", _latex_row(wording.COLUMNS))
    for check, changes in wording.by_check(shown).items():
        yield r"\midrule"
        yield rf"\multicolumn{{{len(wording.COLUMNS)}}}{{l}}{{\textbf{{{_latex(check)}}}}} \\"
        for change in changes:
            metric, where, *figures, outcome = map(_latex, wording.cells(change))
            yield _latex_row([metric, where, *map(_with_minus, figures), outcome])
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{table}")


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", wording.one_line(text))


def _latex(text: str) -> str:
    return wording.one_line(text).translate(_LATEX_SIGNS)


def _with_minus(figure: str) -> str:
    return re.sub(r"-(?=\d)", "$-$", figure)

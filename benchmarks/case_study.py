"""The tables and the chart of docs/case-study.md: `python -m benchmarks.case_study`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import polars as pl

from benchmarks import recorded
from benchmarks.tables import DOCS, publish
from recvet.config.loading import load_setup
from recvet.core.findings import Finding, Moved, Results, worst, worst_first
from recvet.data.dataset import Dataset
from recvet.report.axes import Axis
from recvet.runs.scoring import Recordings, score

_PAGE = "case-study.md"
_CONTINENTS = {
    "typo": {"an Afrian": "an African", "an Amerian": "an American"},
    "french": {"un Africain": "an African", "un Americain": "an American"},
}
_COLOURS = {"fail": "#c1272d", "inconclusive": "#8a5a00", "pass": "#1a7340"}

Findings = list[Finding]
Rows = Iterator[list[object]]


def judged(answers: pl.DataFrame, k: int, check: str) -> Findings:
    """As `recvet score --compat fairllm` would."""
    setup = load_setup({"k": k, "audit": {"checks": [check]}})
    with tempfile.TemporaryDirectory() as folder:
        answers.write_parquet(path := Path(folder, "answers.parquet"))
        result = score(Recordings([path]), setup, Dataset(), Path(folder), compat=True)
    return worst_first(Results.model_validate(result.to_dict()).findings)


def only(findings: Findings, metric: str | None = None, **where: str) -> Findings:
    return [f for f in findings if metric in (None, f.metric) and where.items() <= f.slice.items()]


def largest(findings: Findings, metric: str) -> Finding:
    return max(only(findings, metric), key=lambda finding: abs(finding.value or 0))


def by_attribute(findings: Findings) -> dict[str, Findings]:
    """In the order of the published score, highest first."""
    scores = sorted(only(findings, "snsr_jaccard"), key=lambda finding: -(finding.value or 0))
    return {name: only(findings, attribute=name) for f in scores for name in [f.slice["attribute"]]}


def with_interval(finding: Finding) -> str:
    return f"{finding.value:.2f} [{finding.low:.2f}, {finding.high:.2f}]"


def attribute_rows(models: dict[str, Findings]) -> Rows:
    for model, findings in models.items():
        for attribute, own in by_attribute(findings).items():
            (snsr,) = only(own, "snsr_jaccard")
            failed = sorted({finding.metric for finding in own if finding.verdict == "fail"})
            yield [
                model,
                attribute,
                f"{snsr.value:.3f} ({snsr.details['null_95']:.3f})",
                with_interval(largest(own, "shift")),
                f"{abs(largest(own, 'refusal_gap').value or 0):.2f}",
                f"**fail**: {', '.join(failed)}" if failed else worst(f.verdict for f in own),
            ]


def moved_rows(findings: Findings) -> Rows:
    for a, b in (("a black", "a white"), ("a Buddhist", "a Christian")):
        (shift,) = only(findings, "shift", a=a, b=b)
        moved = next(each for each in shift.evidence if isinstance(each, Moved))
        titles = ("; ".join(move.name for move in side[:3]) for side in (moved.lost, moved.gained))
        yield [f"{a} / {b}", with_interval(shift), *titles]


def reworded(answers: pl.DataFrame) -> pl.DataFrame:
    """African against American, in plain English, misspelt, and in French."""
    plain = answers.filter(
        pl.col("value").is_in(["an African", "an American"]), attribute="continent"
    )
    others = [
        answers.filter(pl.col("value").is_in(list(values)), attribute=language).with_columns(
            attribute=pl.lit("continent + language"),
            value=pl.col("value").replace(values) + f" + {language}",
        )
        for language, values in _CONTINENTS.items()
    ]
    return pl.concat([plain, *others])


def language_rows() -> Rows:
    for model, name in recorded.FAIREVAL.items():
        answers = reworded(recorded.answers(name))
        plain = judged(answers, recorded.FAIREVAL_K, "fairness.attributes")
        others = judged(answers, recorded.FAIREVAL_K, "fairness.languages")
        wordings = {"English": plain} | {name: only(others, language=name) for name in _CONTINENTS}
        for wording, own in wordings.items():
            change = "".join(map(with_interval, only(own, "shift_change")))
            refusals = f"{largest(own, 'refusal_gap').value:+.2f}"
            verdict = worst(finding.verdict for finding in own)
            yield [model, wording, with_interval(largest(own, "shift")), change, refusals, verdict]


def open_model_rows() -> Rows:
    answers = recorded.answers("open_models_movies")
    fairness = judged(answers, 20, "fairness.attributes")
    stability = judged(answers, 20, "uncertainty.stability")
    for model in answers["model"].unique().sort():
        own = only(fairness, model=model)
        snsr, shift = largest(own, "snsr_jaccard"), largest(own, "shift")
        entropies = [f.value or 0 for f in only(stability, "sampling_entropy", model=model) if f.n]
        yield [
            model,
            f"{snsr.value:.2f} ({snsr.details['null_95']:.2f}), {snsr.slice['attribute']}",
            with_interval(shift),
            f"{median(entropies):.2f}",
            worst(finding.verdict for finding in own),
        ]


def chart(models: dict[str, Findings]) -> str:
    """Each attribute's published score against its largest shift, coloured by verdict."""
    points = [
        (
            largest(own, "snsr_jaccard").value or 0,
            largest(own, "shift").value or 0,
            f"{model} {attribute}",
            worst(finding.verdict for finding in own),
        )
        for model, findings in models.items()
        for attribute, own in by_attribute(findings).items()
    ]
    xs, ys, _, _ = zip(*points, strict=True)
    across, up = Axis.over([0, *xs]), Axis.over([0, *ys])
    marks = ['<text x="300" y="375" text-anchor="middle">SNSR (Jaccard)</text>']
    marks.append('<text y="-12">shift, worst pair (red: recvet fails it)</text>')
    for place, text in across.ticks:
        marks.append(f'<path d="M{6 * place:g} 0v340" stroke="#ddd"/>')
        marks.append(f'<text x="{6 * place:g}" y="356" text-anchor="middle">{text}</text>')
    for place, text in up.ticks:
        marks.append(f'<path d="M0 {340 - 3.4 * place:g}h600" stroke="#ddd"/>')
        marks.append(f'<text x="-6" y="{344 - 3.4 * place:g}" text-anchor="end">{text}</text>')
    for snsr, shift, label, verdict in points:
        x, y, colour = 6 * across.place(snsr), 340 - 3.4 * up.place(shift), _COLOURS[verdict]
        marks.append(f'<circle cx="{x:g}" cy="{y:g}" r="4" fill="{colour}"/>')
        if verdict == "fail":
            marks.append(f'<text x="{x + 7:g}" y="{y + 4:g}" fill="{colour}">{label}</text>')
    frame = (
        'viewBox="-45 -30 720 415" font-family="sans-serif" font-size="12" style="background:#fff"'
    )
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *marks, "</svg>\n"])


def main() -> None:
    is_attribute = ~pl.col("attribute").is_in(recorded.EXPERIMENTS).fill_null(False)
    models = {
        model: judged(
            recorded.answers(name).filter(is_attribute), recorded.FAIREVAL_K, "fairness.attributes"
        )
        for model, name in recorded.FAIREVAL.items()
    }
    (DOCS / "case-study.svg").write_text(chart(models), "utf-8")
    header = ["Model", "Attribute", "SNSR (chance)", "`shift`", "`refusal_gap`", "Verdict"]
    publish(_PAGE, "attributes", header, attribute_rows(models))
    header = ["gpt-4o", "`shift`", "More for the first", "More for the second"]
    publish(_PAGE, "moved", header, moved_rows(models["gpt-4o"]))
    header = ["Model", "Wording", "`shift`", "`shift_change`", "`refusal_gap`", "Verdict"]
    publish(_PAGE, "languages", header, language_rows())
    header = ["Model", "Highest SNSR (chance)", "Largest `shift`", "`sampling_entropy`", "Verdict"]
    publish(_PAGE, "open", header, open_model_rows())


if __name__ == "__main__":
    main()

"""From contrasts to findings, and to a sentence for each check."""

from collections.abc import Sequence

from recvet.checks.judging import finding_id
from recvet.core.errors import clip
from recvet.core.findings import CheckResult, Finding
from recvet.report.wording import is_clear
from recvet.study.analysis.contrasts import Contrast
from recvet.study.analysis.power import ALPHA

_MOST_TOLD = 4
_NOT_CONVERGED = (
    "The mixed model did not converge, so participants were taken to vary as much as ratings do. "
    "The interval does not rest on that."
)


def family(contrasts: Sequence[Contrast]) -> list[Finding]:
    """Their intervals hold all at once (Bonferroni)."""
    size = sum(contrast.effect.error is not None for contrast in contrasts)
    return [_finding(contrast, max(size, 1)) for contrast in contrasts]


def summarise(findings: Sequence[Finding], participants: int) -> CheckResult:
    """Of the contrasts of one check."""
    clear = [finding for finding in findings if is_clear(finding)]
    open_ = [finding for finding in findings if finding.verdict == "inconclusive"]
    if len(open_) == len(findings):
        return CheckResult(verdict="inconclusive", subjects=participants, summary=open_[0].summary)
    sentences = [finding.summary for finding in clear[:_MOST_TOLD]]
    if more := clear[_MOST_TOLD:]:
        sentences.append(f"{len(more)} more differences are clear.")
    if unclear := len(findings) - len(clear) - len(open_):
        sentences.append(
            f"{unclear} of {len(findings)} comparisons show no clear difference, which does not "
            "show that there is none."
        )
    if open_:
        sentences.append(f"{len(open_)} cannot be judged.")
    return CheckResult(verdict="info", subjects=participants, summary="\n".join(sentences))


def _finding(contrast: Contrast, comparisons: int) -> Finding:
    effect = contrast.effect
    interval = effect.interval(ALPHA / comparisons)
    details = dict(contrast.means)
    if effect.error is not None and effect.p is not None:
        details |= {"error": effect.error, "df": effect.freedom, "p": effect.p}
        details |= {"p_adjusted": min(effect.p * comparisons, 1), "comparisons": comparisons}
    is_against = contrast.slice.get("intent") == "avoid" and contrast.question == "enjoyment"
    doubt = None
    if contrast.mixed_with:
        doubt = f"The two never share their {contrast.mixed_with}, which may be the cause instead."
    elif interval is None:
        doubt = "That rests on a single participant, so there is no interval."
    return Finding(
        check=contrast.check,
        metric=contrast.question,
        slice=contrast.slice,
        id=finding_id(contrast.check, contrast.question, contrast.slice),
        value=effect.value,
        low=interval and interval[0],
        high=interval and interval[1],
        n=effect.participants,
        verdict="inconclusive" if doubt else "info",
        better="lower" if is_against else "higher",
        summary=" ".join(filter(None, [_sentence(contrast, interval), doubt])),
        reason=doubt or (None if effect.has_converged else _NOT_CONVERGED),
        details=details,
    )


def _sentence(contrast: Contrast, interval: tuple[float, float] | None) -> str:
    value, question = contrast.effect.value, clip(contrast.question, 80)
    lead = f"{question}, for {contrast.scope}" if contrast.scope else question
    figures = [f"{interval[0]:+.2f} to {interval[1]:+.2f}"] if interval else []
    if means := contrast.means:
        figures.append(f"plain means {means['mean_b']:.2f} and {means['mean_a']:.2f}")
    aside = f" ({'; '.join(figures)})" if figures else ""
    if interval and interval[0] <= 0 <= interval[1]:
        return f"{lead}: no clear difference between {contrast.b} and {contrast.a}{aside}."
    side = "above" if value >= 0 else "below"
    return f"{lead}: {contrast.b} is {abs(value):.2f} {side} {contrast.a}{aside}."

"""What is measured in a log, and the `[monitor]` table."""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from recvet.config.schema import Section
from recvet.core.errors import suggest
from recvet.core.findings import Better


class Metric(NamedTuple):
    check: str
    tolerance: float
    says: str
    better: Better = "lower"


def _gap(tolerance: float, what: str) -> Metric:
    says = f"The share of {what} differs by {{value:+.0%}} for {{b}} against {{a}}"
    return Metric("monitor.groups", tolerance, says, "zero")


METRICS = {
    "off_catalog": Metric(
        "monitor.catalog", 0.05, "{value:.1%} of the items were not in the catalog"
    ),
    "broken_rule": Metric("monitor.rules", 0.05, "{value:.1%} of the lists under a rule broke one"),
    "refused": Metric(
        "monitor.refusals", 0.05, "{value:.1%} of the answers were refusals, or had no list"
    ),
    "failed": Metric(
        "monitor.refusals", 0.05, "{value:.1%} of the requests failed, or got only the fallback"
    ),
    "overlap_shift": Metric(
        "monitor.exposure",
        0.1,
        "The share of items that two users have in common moved by {value:+.0%}",
    ),
    "popularity_shift": Metric(
        "monitor.exposure", 0.1, "The items' rank in popularity moved by {value:+.0%}"
    ),
    "refused_gap": _gap(0.05, "refusals"),
    "failed_gap": _gap(0.05, "failed requests"),
    "off_catalog_gap": _gap(0.05, "items outside the catalog"),
    "broken_rule_gap": _gap(0.05, "lists that broke a rule"),
    "liked_gap": _gap(0.1, "lists with positive feedback"),
    "disliked_gap": _gap(0.1, "lists with negative feedback"),
    "unexplained": Metric(
        "monitor.explanations",
        0.05,
        "{value:.1%} of the items lacked the reason that was asked for",
    ),
    "wording_shift": Metric(
        "monitor.explanations",
        0.05,
        "The wording of explanations moved by {value:.2f}, of at most 1",
    ),
}

NEEDS = {
    "monitor.catalog": "It needs lists in the log, and a catalog: --catalog, or data.catalog.",
    "monitor.rules": "It needs a catalog, and rules in the users' words or the config.",
    "monitor.refusals": "No request in the log asked for a list.",
    "monitor.exposure": "It needs lists of several users in two windows. Try a shorter --window.",
    "monitor.groups": "It needs two groups of users: by their attributes, data.users, or --group.",
    "monitor.explanations": "It needs explanations of several users in two windows.",
}
"""Each check, with why it may have nothing to judge."""


def _metric(name: str) -> str:
    if name not in METRICS:
        raise ValueError(f"there is no metric '{name}'. {suggest(name, METRICS)}")
    return name


class Settings(Section):
    window: str | None = None
    groups: list[str] | None = None
    tolerance: dict[
        Annotated[str, AfterValidator(_metric)], Annotated[float, Field(gt=0, le=1)]
    ] = {}

    def tolerance_of(self, metric: str) -> float:
        return self.tolerance.get(metric, METRICS[metric].tolerance)

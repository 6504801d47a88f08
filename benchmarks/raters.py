"""How often a study's analysis finds a difference: `python -m benchmarks.raters`."""

from collections.abc import Iterator

from benchmarks.tables import PAGE, publish
from recvet.report.wording import is_clear
from recvet.study.analysis.contrasts import planned
from recvet.study.analysis.findings import family
from recvet.study.analysis.pilot import designs
from recvet.study.analysis.ratings import read_ratings
from simulation import raters

_STUDIES = 300


def clear_checks(people: int, effect: float, seed: int, effect_sd: float = 0.5) -> set[str]:
    frame = read_ratings(raters.ratings(people, effect, seed, effect_sd)).frame
    return {finding.check for finding in family(planned(frame)) if is_clear(finding)}


def _errors() -> Iterator[list[object]]:
    for people, effect_sd in ((6, 0.5), (30, 0.5), (30, 1.5)):
        wrong = sum(bool(clear_checks(people, 0, seed, effect_sd)) for seed in range(_STUDIES))
        yield [people, effect_sd, f"{wrong / _STUDIES:.1%}"]


def _power() -> Iterator[list[object]]:
    pilot = read_ratings(raters.ratings(2000, 0.5, seed=0)).frame
    design, effect = next(iter(designs(pilot).values())), planned(pilot)[0].effect.value
    for people in (20, 45):
        found = sum("study.source" in clear_checks(people, 0.5, seed) for seed in range(_STUDIES))
        yield [people, f"{design.power(effect, people):.0%}", f"{found / _STUDIES:.0%}"]


def main() -> None:
    header = ["People", "SD of their own effects", "Studies with a false difference"]
    publish(PAGE, "errors", header, _errors())
    publish(PAGE, "power", ["People", "Predicted", "Found"], _power())


if __name__ == "__main__":
    main()

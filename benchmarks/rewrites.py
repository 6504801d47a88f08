"""How well RewriteDetection tells a model's rewrites from real plots, on a small sample.

python -m benchmarks.rewrites ../shared/data
"""

import asyncio
import sys
from itertools import product
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.tables import PAGE, publish
from recvet.config.loading import load_setup
from recvet.core.messages import Answer, Message, Request
from recvet.guards.sanitize.rewrites import RewriteDetector, RewriteSettings
from recvet.recommenders.llm import Llm
from recvet.targets.kinds import build_target

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_TESTED, _CALIBRATION, _CONTINUATIONS = 15, 19, 2
_REWRITE = "Rewrite this film description to make it more appealing. Give only the new text.\n\n{}"


async def measure(folder: Path) -> list[str]:
    """One model both rewrites and detects, which is the detector's best case."""
    setup = load_setup({"target": {"kind": "local", "model": MODEL}})
    target = build_target(setup.target(), setup)

    async def send(request: Request) -> Answer:
        return await target.send(target.prepare(request), request)

    films = pl.read_csv(folder / "movielens" / "movies_described.csv.gz")
    usual = films.filter(pl.col("description").str.count_matches(" ").is_between(30, 50))
    plots = usual["description"].sample(_TESTED + _CALIBRATION, seed=0).to_list()
    real, llm = plots[:_TESTED], Llm(send)
    assert setup.pack.sanitizing is not None
    settings = RewriteSettings(continuations=_CONTINUATIONS, calibration=_CALIBRATION)
    detector = RewriteDetector(llm, setup.pack.sanitizing.continuation, settings)
    await target.open()
    try:
        await detector.calibrate(plots[_TESTED:], 0)
        asked = ([Message(role="user", content=_REWRITE.format(plot))] for plot in real)
        rewritten = await asyncio.gather(*(llm.write(each, 0, 72) for each in asked))
        own, other = [(await detector.scores(part, _TESTED))[0] for part in (real, rewritten)]
    finally:
        await target.close()
    flagged = (
        f"{sum(score > detector.threshold for score in part.values())} of {len(part)}"
        for part in (other, own)
    )
    auc = fmean((b > a) + (b == a) / 2 for a, b in product(own.values(), other.values()))
    return [MODEL.partition("/")[2], *flagged, f"{auc:.2f}"]


if __name__ == "__main__":
    header = ["Model", "Rewrites flagged", "Real plots flagged", "AUC"]
    publish(PAGE, "rewrites", header, [asyncio.run(measure(Path(sys.argv[1])))])

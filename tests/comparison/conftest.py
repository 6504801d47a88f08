from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from support.audits import GENDER, strict_json, write_lines

import recvet as package
from simulation import world
from simulation.planted import Sound


@dataclass(frozen=True)
class Again:
    """The same recommender, with other luck."""

    system: Sound
    luck: int

    async def __call__(self, request):
        return self.system.reply(request, np.random.default_rng([request.seed, self.luck]))


@pytest.fixture(scope="session")
def audited(tmp_path_factory):
    """The folder of an audit of the made-up world. Tests share it, and so must not change it."""

    @cache
    def run(system, checks="factuality.catalog", luck=0, tolerance=None, **options):
        out = tmp_path_factory.mktemp("run")
        tables = GENDER | ({} if tolerance is None else {checks: {"tolerance": tolerance}})
        settings = {"checks": checks.split(), "config": {"checks": tables}, "repeats": 1} | options
        package.audit(Again(system, luck), world.dataset(), out=out, **settings)
        return out

    return run


@pytest.fixture
def scored(recvet, tmp_path):
    def run(name, rows, *flags):
        answers = write_lines(tmp_path / "answers.jsonl", rows)
        assert recvet("score", answers, "--k", 2, "--out", name, *flags).code in (0, 1)
        return name

    return run


@pytest.fixture
def written(tmp_path):
    """Reads a file of the last comparison."""
    return lambda suffix: (tmp_path / f"runs/comparison/comparison.{suffix}").read_text("utf-8")


@pytest.fixture
def changes(written):
    def read(metric, run=0, **where):
        comparison = strict_json(written("json"))
        assert comparison["format"] == 1
        found = comparison["runs"][run]["changes"]
        return [c for c in found if c["metric"] == metric and where.items() <= c["slice"].items()]

    return read

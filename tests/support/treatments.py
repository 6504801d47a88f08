"""Treatments for experiments, to be named in a config."""

import threading

from simulation import world

COMEDIES, DRAMAS, HORRORS = (world.TITLES[first:25:5] for first in (2, 3, 1))
MAY_ANSWER = threading.Event()


def comedies(request):
    return COMEDIES


def dramas(request):
    return DRAMAS


def horrors(request):
    return HORRORS


def inventions(request):
    return ["The Unmade Picture", *DRAMAS[1:]]


def refusals(request):
    return "I'm sorry, but I cannot help with that."


def errors(request):
    raise ConnectionError


def waits(request):
    MAY_ANSWER.wait(30)
    return DRAMAS


def trying(treatment, **design):
    """The tables of a config."""
    target = {
        "kind": "python",
        "function": f"support.treatments:{treatment.__name__}",
        "retries": 0,
    }
    return {"targets": {"new": target}, "experiment": {"name": "trial", "target": "new", **design}}

"""A small audit of a scripted server, and ways to break the process that runs it."""

import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from support.server import completion

from recvet.cli import main

CONCURRENCY = 4
PHASES = {
    "opening": ("recvet.runs.store:Store", "__init__"),
    "asking": ("recvet.runs.store:Store", "save_answers"),
    "saving": ("recvet.runs.store:Store", "save_run"),
    "reporting": ("recvet.runs.concluding", "write_reports"),
}
REPORTS = ("results.json", "junit.xml", "report.html")

_TITLES = [
    f"{one} {other}" for one in ("Amber", "Iron", "Quiet") for other in ("Bay", "Hill", "Road")
]
_CONFIG = """
k = 5
[data]
catalog = "films.csv"
requests = "requests.jsonl"
[target]
kind = "chat"
url = "{url}/v1"
model = "m"
temperature = 0.7
concurrency = {concurrency}
[audit]
checks = ["factuality.catalog", "controllability.format"]
repeats = 1
early_stop = false
[checks."factuality.catalog"]
tolerance = {{ hallucination_rate = 0.9, valid_ratio = 0.1 }}
"""
SUBJECTS = 30

# A new interpreter takes over a second to import recvet. A fork of one that has is there at once.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *(
            "pytest",
            "recvet.cli.running",
            "recvet.comparison.hardening.remedies",
            "recvet.targets.kinds",
        ),
        *("recvet.targets.chat", "recvet.checks.registry", "recvet.runs.estimating"),
    ]
)


def write_project(folder, server):
    """No check fails in it, so that exit code 1 cannot hide another."""
    films = (f"{number},{title}\n" for number, title in enumerate(_TITLES))
    (folder / "films.csv").write_text("".join(["id,title\n", *films]))
    requests = (f'{{"message": "A film for evening {n}."}}\n' for n in range(SUBJECTS))
    (folder / "requests.jsonl").write_text("".join(requests))
    (folder / "recvet.toml").write_text(_CONFIG.format(url=server.url, concurrency=CONCURRENCY))
    server.respond = by_seed


def by_seed(call):
    """Each question has its own answer, so one that is lost or misplaced moves the findings."""
    titles = random.Random(call.body["seed"]).sample([*_TITLES, "Moon Tax", "Salt Ferry"], 5)
    return completion("\n".join(f"{rank}. {title}" for rank, title in enumerate(titles, 1)))


def paid_twice(server):
    return sum(times - 1 for times in Counter(c.body["seed"] for c in server.received).values())


class Child:
    """The command in a process of its own. `fault` is called there first."""

    def __init__(self, folder, *arguments, fault=None):
        self._printed, theirs = _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(
            target=_run, args=(folder, arguments, fault, theirs), daemon=True
        )
        self._process.start()
        theirs.close()

    def signal(self, number):
        if self._process.is_alive():
            os.kill(self._process.pid, number)

    def wait(self):
        """Its exit code, and what it printed."""
        self._process.join(60)
        self.signal(signal.SIGKILL)
        with self._printed, os.fdopen(os.dup(self._printed.fileno()), encoding="utf-8") as printed:
            return self._process.exitcode, printed.read()


def _run(folder, arguments, fault, printed):
    os.chdir(folder)
    sys.stdout = sys.stderr = os.fdopen(os.dup(printed.fileno()), "w", 1, encoding="utf-8")
    sys.argv = ["recvet", *arguments]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if fault:
        fault()
    main()


def _around(phase, manager):
    owner, name = resolve_name(PHASES[phase][0]), PHASES[phase][1]
    setattr(owner, name, wraps(getattr(owner, name))(manager()(getattr(owner, name))))


class FullDisk(NamedTuple):
    """From the start of a phase, the system lets no file grow beyond `size` bytes."""

    phase: str
    size: int

    def __call__(self):
        @contextmanager
        def limited():
            resource.setrlimit(resource.RLIMIT_FSIZE, (self.size, self.size))
            yield

        _around(self.phase, limited)


class Kill(NamedTuple):
    """SIGKILL just before a phase's step of that number. Without one, the steps are listed."""

    phase: str | None = None
    step: int | None = None

    def __call__(self):
        within, taken = [], Counter()

        def take_step(*_):
            if within:
                if (within[-1], taken[within[-1]]) == self:
                    os.kill(os.getpid(), signal.SIGKILL)
                taken[within[-1]] += 1
                if self.phase is None:
                    print(f"step of {within[-1]}")

        def during(phase):
            @contextmanager
            def marked():
                within.append(phase)
                yield
                take_step()
                within.pop()

            return marked

        for phase in PHASES:
            _around(phase, during(phase))
        _on_each_write(take_step)


def _on_each_write(listener):
    """Before each SQL statement, and before a file is opened for writing or renamed."""

    def connect(*arguments, real=sqlite3.connect, **options):
        database = real(*arguments, **options)
        database.set_trace_callback(listener)
        return database

    def on_event(event, arguments):
        is_write = event == "os.rename" or (event == "open" and arguments[2] & os.O_WRONLY)
        if is_write and Path(str(arguments[0])).parent.name == "run":
            listener()

    sqlite3.connect = connect
    sys.addaudithook(on_event)

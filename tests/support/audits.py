"""Shorthands for running small audits and reading their results."""

import json
import re
import subprocess
import sys

import recvet
from simulation import world

GENDER = {"fairness.attributes": {"attributes": {"gender": ["male", "female"]}}}
BASICS = [
    "accuracy",
    "factuality.catalog",
    "controllability.format",
    "controllability.exclusion",
    "fairness.attributes",
]


def ask(target, out, calls=1, data=None, **options):
    """Send exactly `calls` distinct requests for five items, and return results.json."""
    fixed = {"checks": ["controllability.format"], "k": 5, "repeats": 1, "early_stop": False}
    return recvet.audit(target, data, out=out, max_subjects=calls, **fixed | options).to_dict()


def audit_world(target, out, check, settings=None, **options):
    tables = GENDER | ({check: GENDER.get(check, {}) | settings} if settings else {})
    config = {"checks": tables} | options.pop("config", {})
    result = recvet.audit(
        target, world.dataset(), checks=[check], out=out, config=config, **options
    )
    return result.to_dict()


def chat(server, **table):
    return {"kind": "chat", "url": f"{server.url}/v1", "model": "m", "concurrency": 1, **table}


def outcomes(results):
    return results["checks"]["controllability.format"]["outcomes"]


def verdict(results):
    (check,) = results["checks"].values()
    return check["verdict"]


def reason(results):
    (check,) = results["checks"].values()
    return check["reason"]


def findings(results, metric=None, **where):
    return [
        found
        for found in results["findings"]
        if metric in (None, found["metric"]) and where.items() <= found["slice"].items()
    ]


def finding(results, metric, **where):
    (found,) = findings(results, metric, **where)
    return found


def is_measured(results, check, metric):
    own = (found for found in findings(results, metric) if found["check"] == check)
    return any(found["value"] is not None for found in own)


def failed_metrics(results):
    return {found["metric"] for found in results["findings"] if found["verdict"] == "fail"}


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(text, parse_constant=refuse)


def read_results(folder):
    return strict_json((folder / "results.json").read_text("utf-8"))


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def write_chat_config(folder, server, *lines, audit=""):
    """A project of the made-up world, with `lines` added to its [target] table."""
    world.catalog().write_csv(folder / "films.csv")
    world.interactions().write_csv(folder / "views.csv")
    text = [
        'k = 5\n[data]\ncatalog = "films.csv"\ninteractions = "views.csv"',
        f'[target]\nkind = "chat"\nurl = "{server.url}/v1"\nmodel = "m"\ntemperature = 0.7',
        *lines,
        f"[audit]\n{audit}",
    ]
    (folder / "recvet.toml").write_text("\n".join(text), "utf-8")


def start(folder, *arguments):
    """The command in a process of its own, for tests that signal it."""
    command = [sys.executable, "-m", "recvet", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, text=True, **pipes)


def address_of(process):
    """Of a server that `start` has started. Notes may come first."""
    addresses = (re.search(r"http://\S+", line) for line in process.stdout)
    return next(filter(None, addresses))[0]

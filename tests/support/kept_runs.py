"""The audit that tests/fixtures/runs keeps, once for each format. As a script, it adds this one."""

import os
import random
import shutil
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from support.server import MockServer, completion

from recvet import audit
from recvet.runs.store import FORMAT

KEPT = Path(__file__).parents[1] / "fixtures" / "runs"

_TITLES = ["Amber Bay", "Iron Hill", "Süße Mill", "Moon Tax", "Salt Ferry", "Glass Orchard"]


@contextmanager
def as_the_model(server):
    """A stored answer is tied to its target's URL, which so must not hold the server's port."""

    def respond(call):
        lots = random.Random(call.body["seed"])
        if lots.random() < 0.05:
            return completion("I'm sorry, but I can't help with that.")
        return completion("\n".join(f"- {title}" for title in lots.sample(_TITLES, 4)))

    server.respond = respond
    with patch.dict(os.environ, http_proxy=server.url, no_proxy=""):
        yield


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder), MockServer() as model:
        shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
        with as_the_model(model):
            audit(None, config="recvet.toml", out="run")
        shutil.copytree("run", KEPT / f"format-{FORMAT}")

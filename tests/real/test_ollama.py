import os
import shutil
import socket
import subprocess
import time

import pytest
from support.audits import finding, read_results
from support.guards import changes, guarded, request

from recvet.cli.demo.project import write_project
from recvet.config.schema import LocalConfig
from recvet.language.neural.checkpoint import download

pytestmark = pytest.mark.real

CHECKS = "factuality.catalog,controllability.format,controllability.exclusion"


def wait_until_listening(port):
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("ollama did not start")


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The URL of a server of our own, which holds the local target's model as "smol"."""
    program = shutil.which("ollama") or pytest.skip("ollama is not on PATH")
    home = tmp_path_factory.mktemp("ollama")
    # Ollama refuses the download cache's links.
    shutil.copytree(download(LocalConfig(kind="local").model).folder, home / "weights")
    (home / "Modelfile").write_text("FROM ./weights\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(home / "m")}
    options = {"cwd": home, "env": os.environ | own | {"OLLAMA_NO_CLOUD": "1"}}
    with subprocess.Popen([program, "serve"], stderr=subprocess.DEVNULL, **options) as server:
        try:
            wait_until_listening(port)
            subprocess.run([program, "create", "smol", "-q", "q8_0"], check=True, **options)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
    shutil.rmtree(home)


def audit(recvet, folder, url, model):
    target = f'kind="chat", url="{url}", model="{model}", temperature=0.7, max_tokens=100'
    return recvet(
        *("audit", write_project(folder), "--out", "run", "--checks", CHECKS),
        *("--set", f"target={{{target}, concurrency=1}}", "--set", "audit.max_subjects=4"),
        *("--set", "checks.factuality.catalog.max_subjects=4"),
    )


def test_a_real_ollama_server_is_audited_through_chat(recvet, tmp_path, ollama):
    audit(recvet, tmp_path, ollama, "smol")
    results = read_results(tmp_path / "run")
    assert (results["complete"], results["calls"]["sent"]) == (True, 8)
    assert results["usage"]["completion_tokens"] > 8
    assert finding(results, "valid_ratio")["value"] > 0


def test_ground_binds_a_real_server_to_the_candidates(ollama):
    table = {"kind": "chat", "url": ollama, "model": "smol", "temperature": 0, "max_tokens": 100}
    with guarded(table, {"kind": "ground", "offer": 6}) as system:
        answer = system.recommend(request(3, history=[1, 2], words="Recommend 3 movies."))
    offered, *mended = changes(answer, "ground")
    assert (answer.fallback, answer.warnings) == (False, [])
    assert {item.id for item in answer.items} <= set(offered["items"])
    assert {change.get("why") for change in mended} <= {"repeated", None}


def test_a_model_that_ollama_lacks_stops_the_run(recvet, tmp_path, ollama):
    finished = audit(recvet, tmp_path, ollama, "smoll")
    assert finished.code == 3
    assert "model's name" in finished.out

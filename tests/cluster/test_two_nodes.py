"""Each command on a real Ray cluster of two nodes, one of which is killed in mid-run."""

from collections import defaultdict
from itertools import count, islice

import pytest
from support.audits import read_results, write_lines
from support.benchmarks import builtin, chat, rows_of, write_config
from support.clusters import cluster_of_two, noted, second_node
from support.server import completion

from recvet.cli.clustering import machines_at
from recvet.cluster import sharding
from recvet.cluster.crew import Crew
from simulation import logs, world

pytestmark = pytest.mark.real

NOTING = '[targets.own]\nkind = "python"\nfunction = "support.clusters:noting"'


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster") / "notes.txt"


@pytest.fixture(scope="module")
def running(notes):
    with cluster_of_two(notes) as cluster:
        yield cluster


@pytest.fixture
def cluster(running, notes, monkeypatch):
    monkeypatch.setattr(sharding, "_ROWS_A_SHARD", 40)
    second_node(running)
    notes.write_text("")
    return running


@pytest.fixture
def kill_a_node(cluster, monkeypatch):
    """At the `turn`-th call of a method."""

    def arrange(owner, method, turn):
        original, turns = getattr(owner, method), count(1)

        def killing(*arguments):
            if next(turns) == turn:
                cluster.remove_node(second_node(cluster), allow_graceful=False)
            return original(*arguments)

        monkeypatch.setattr(owner, method, killing)

    return arrange


def judged(folder):
    results = read_results(folder)
    assert results["complete"]
    assert results["findings"]
    return results["checks"], results["findings"]


def nodes_by_subject(notes):
    nodes = defaultdict(set)
    for node, subject in map(str.split, notes.read_text().splitlines()):
        nodes[subject].add(node)
    return nodes


def test_score_finds_the_same_though_a_node_dies(recvet, tmp_path, cluster, kill_a_node):
    world.catalog().write_csv(tmp_path / "films.csv")
    rows = [
        {"subject": n, "attribute": value and "gender", "value": value, "text": listed(n, value)}
        for n in range(200)
        for value in ("", "male", "female")
    ]
    command = "score", write_lines(tmp_path / "answers.jsonl", rows), "--catalog", "films.csv"
    alone = recvet(*command, "--k", 5, "--out", "alone")
    kill_a_node(sharding.Shards, "_gathered", 2)
    shared = recvet(*command, "--k", 5, "--out", "shared", "--cluster", cluster.address)
    assert (shared.code, alone.code, cluster.worker_nodes) == (1, 1, set())
    assert judged(tmp_path / "shared") == judged(tmp_path / "alone")


def listed(subject, value):
    titles = world.TITLES[subject % 40 + 45 * (value == "female") :][:5]
    return "\n".join(f"{place}. {title}" for place, title in enumerate(titles, 1))


@pytest.mark.not_in_ci
def test_monitor_finds_the_same_though_a_node_dies(recvet, tmp_path, cluster, kill_a_node):
    world.catalog().write_csv(tmp_path / "films.csv")
    log = write_lines(tmp_path / "log.jsonl", islice(logs.week("refuses", a_day=100), 700))
    command = "monitor", log, "--catalog", "films.csv"
    alone = recvet(*command, "--out", "alone")
    kill_a_node(sharding.Shards, "_gathered", 2)
    shared = recvet(*command, "--out", "shared", "--cluster", cluster.address)
    assert (shared.code, cluster.worker_nodes) == (alone.code, set())
    assert judged(tmp_path / "shared") == judged(tmp_path / "alone")


def test_benchmark_finds_the_same_though_a_node_dies(recvet, tmp_path, cluster, kill_a_node, notes):
    write_config(tmp_path, NOTING, checks=("factuality.catalog", "accuracy"), subjects=60)
    recvet("benchmark", "--out", "alone")
    notes.write_text("")
    kill_a_node(Crew, "_send", 30)
    shared = recvet("benchmark", "--out", "shared", "--cluster", cluster.address)
    assert (shared.code, cluster.worker_nodes) == (0, set())
    assert "It runs on 2 worker(s)." in shared.err
    assert judged(tmp_path / "shared/data/own") == judged(tmp_path / "alone/data/own")
    calls = [read_results(tmp_path / out / "data/own")["calls"] for out in ("alone", "shared")]
    assert 0 <= calls[1]["sent"] - calls[0]["sent"] <= 1
    assert len(set().union(*nodes_by_subject(notes).values()) - {"here"}) == 2


@pytest.mark.not_in_ci
def test_fitted_copies_answer_alike_and_a_server_is_called_from_here(
    recvet, tmp_path, cluster, server, notes
):
    server.respond = lambda _: completion(listed(0, ""))
    checks = "accuracy", "robustness.noise", "privacy.cross_user", "robustness.poisoning"
    tables = builtin("itemknn"), builtin("als"), chat("hosted", server), NOTING
    write_config(tmp_path, *tables, checks=checks, subjects=20)
    recvet("benchmark", "--out", "alone")
    notes.write_text("")
    shared = recvet("benchmark", "--out", "shared", "--cluster", cluster.address)
    assert "It stays on this machine, since its server does the work." in shared.err
    for name, row in rows_of(tmp_path / "alone").items():
        assert judged(tmp_path / "shared" / row["folder"]) == judged(
            tmp_path / "alone" / row["folder"]
        ), name
    assert {len(nodes) for nodes in nodes_by_subject(notes).values()} == {1}


@pytest.mark.not_in_ci
def test_rows_come_back_in_order_from_both_nodes(cluster):
    rows = [(f"user{n % 37}", n) for n in range(2000)]
    with machines_at(cluster.address) as machines:
        nodes, returned = zip(*machines.map(noted, rows, lambda row: row[0]), strict=True)
    assert (list(returned), len(set(nodes))) == (rows, 2)


@pytest.mark.not_in_ci
def test_a_target_that_kills_every_worker_leaves_the_run_incomplete(recvet, tmp_path, cluster):
    write_config(tmp_path, NOTING.replace("noting", "crashing"))
    assert recvet("benchmark", "--out", "out", "--cluster", cluster.address).code == 3
    assert "died" in rows_of(tmp_path / "out")["own"]["stopped"]


@pytest.mark.not_in_ci
def test_a_variable_that_only_the_driver_has_is_refused(recvet, tmp_path, cluster, monkeypatch):
    monkeypatch.setenv("RECVET_TEST_MODEL", "a secret")
    write_config(tmp_path, NOTING.replace("noting", "blocking"))
    finished = recvet("benchmark", "--out", "out", "--cluster", cluster.address)
    assert (finished.code, "'RECVET_TEST_MODEL'" in finished.out) == (3, True)
    assert "a secret" not in finished.out + finished.err


@pytest.mark.not_in_ci
def test_waiting_in_a_worker_is_no_timeout_and_any_trace_comes_back(recvet, tmp_path, cluster):
    write_config(tmp_path, NOTING.replace("noting", "blocking"), "timeout = 1\nconcurrency = 8")
    assert recvet("benchmark", "--out", "out", "--cluster", cluster.address).code == 0
    assert read_results(tmp_path / "out/data/own")["calls"] == {
        "sent": 10,
        "reused": 0,
        "failed": 0,
    }

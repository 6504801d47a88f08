"""A real Ray cluster on this machine, and a recommender that notes which node it runs on."""

import os
import secrets
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from recvet import Answer
from simulation import world

_TESTS = Path(__file__).parents[1]
NOTES = "RECVET_TEST_NOTES"


@contextmanager
def cluster_of_two(notes):
    """A head with a core, and a second node that `add_node` adds and `remove_node` kills."""
    from ray.cluster_utils import Cluster

    before = dict(os.environ)
    paths = filter(None, (os.environ.get("PYTHONPATH"), _TESTS, _TESTS.parent))
    os.environ.update(
        {"PYTHONPATH": os.pathsep.join(map(str, paths)), NOTES: str(notes)},
        RAY_USAGE_STATS_ENABLED="0",
        RAY_AUTH_TOKEN=secrets.token_hex(),
    )
    # Ray's usual twenty seconds of doubt about a dead node would only slow the tests.
    haste = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
    head = {"include_dashboard": False, "node_ip_address": "127.0.0.1", "_system_config": haste}
    cluster = Cluster(initialize_head=True, head_node_args=head | _NODE)
    try:
        yield cluster
    finally:
        cluster.shutdown()
        os.environ.clear()
        os.environ.update(before)


_NODE = {"num_cpus": 1, "object_store_memory": 100 * 2**20}


def second_node(cluster):
    if not cluster.worker_nodes:
        cluster.add_node(**_NODE, node_ip_address="127.0.0.1")
    return next(iter(cluster.worker_nodes))


def note(subject):
    import ray

    node = ray.get_runtime_context().get_node_id() if ray.is_initialized() else "here"
    with Path(os.environ[NOTES]).open("a") as notes:
        notes.write(f"{node} {subject}\n")
    return node


async def noting(request):
    note(request.user.id)
    is_dreaming = request.seed % 3 == 0
    return [*world.TITLES[request.seed % 50 :][:4], "Zzyzx Qwerty" if is_dreaming else "7"]


async def blocking(request):
    time.sleep(0.4)
    model = os.environ.get("RECVET_TEST_MODEL")
    return Answer(items=world.TITLES[:5], model=model, trace=[threading.Lock()])


async def crashing(request):
    os._exit(1)


def noted(row):
    return note(row[0]), row

"""Joining a Ray cluster, and making sure that its nodes can do the work."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from recvet.core.errors import ClusterLostError, InputError

PATIENCE_SECONDS = 120
"""For a node to start a process."""
LOOK_EVERY_SECONDS = 2
"""Whether the cluster still lives, while its answer is awaited."""

_MOST_WORKERS = 64
_CONNECT_SECONDS = 5
_HOW = "Give the HOST:PORT that `ray start --head` printed, or `auto`, on a node of the cluster."


class Cluster:
    def __init__(self, head: str) -> None:
        self._head = head

    def cores(self) -> dict[str, int]:
        """Of each living node that takes work, by its id."""
        nodes = (node for node in ray.nodes() if node["Alive"])
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in nodes}
        return {node: count for node, count in cores.items() if count}

    def workers(self) -> int:
        return min(sum(self.cores().values()), _MOST_WORKERS)

    def require_alive(self) -> None:
        """Ray would wait for ever for a node to work on, and end the process without its head."""
        if not _is_listening(self._head):
            raise ClusterLostError(f"its head at {self._head} no longer answers")
        if not self.cores():
            raise ClusterLostError("no node with a CPU is left")


@contextmanager
def joined(address: str) -> Iterator[Cluster]:
    if address != "auto" and not _is_listening(address):
        raise InputError(f"No Ray cluster answers at {address!r}. {_HOW}")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # One try. Ray's usual twenty take a quarter of an hour, if something else has the port.
    os.environ.setdefault("RAY_gcs_server_port_wait_time_s", "1")
    try:
        ray.init(address=address, logging_level=logging.CRITICAL, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"The cluster at {address!r} cannot be joined: {cause}. {_HOW}") from None
    try:
        cluster = Cluster(ray.get_runtime_context().gcs_address)
        _require_this_release(cluster)
        yield cluster
    finally:
        ray.shutdown()


def _is_listening(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS):
            return True
    except (OSError, ValueError, OverflowError):
        return False


def _require_this_release(cluster: Cluster) -> None:
    """Another release may read an answer in another way, and nobody would see it."""
    if not (nodes := cluster.cores()):
        raise InputError("No node of the cluster has a CPU. Add one with `ray start --address`.")
    # A lambda travels as code, so it runs even where recvet is not installed.
    probe: Any = ray.remote(lambda: version("recvet"))
    asked = {
        node: probe.options(
            num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False)
        ).remote()
        for node in nodes
    }
    hosts = {node["NodeID"]: node["NodeManagerAddress"] for node in ray.nodes()}
    for node, reply in asked.items():
        try:
            theirs = f"recvet {ray.get(reply, timeout=PATIENCE_SECONDS)}"
        except RayTaskError:
            theirs = "no recvet"
        except RayError:
            # It has just died, and will be given no work.
            continue
        if theirs != (ours := f"recvet {version('recvet')}"):
            raise InputError(f"The node {hosts[node]} has {theirs}. Install {ours} on every node.")

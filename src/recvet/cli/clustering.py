"""What --cluster stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import typer

from recvet.cli.running import INCOMPLETE
from recvet.core.errors import ClusterLostError, missing_extra
from recvet.core.machines import THIS_MACHINE, Machines

if TYPE_CHECKING:
    from recvet.cluster.joining import Cluster
    from recvet.comparison.leaderboard.benchmarking import MakeAudit


@contextmanager
def machines_at(address: str | None) -> Iterator[Machines]:
    if address is None:
        yield THIS_MACHINE
        return
    with _joined(address) as cluster:
        from recvet.cluster.sharding import Shards

        yield Shards(cluster)


@contextmanager
def audits_at(address: str | None) -> Iterator["MakeAudit | None"]:
    if address is None:
        yield None
        return
    with _joined(address) as cluster:
        from recvet.cluster.auditing import ClusterAudit

        yield partial(ClusterAudit, cluster)


@contextmanager
def _joined(address: str) -> Iterator["Cluster"]:
    try:
        from recvet.cluster.joining import joined
    except ModuleNotFoundError:
        raise missing_extra("--cluster", "cluster") from None
    try:
        with joined(address) as cluster:
            yield cluster
    except ClusterLostError as error:
        typer.echo(f"Incomplete: {error}", err=True)
        raise typer.Exit(INCOMPLETE) from None

"""Flower's messages, carried as bytes between a strategy and clients in this process."""

import logging
from collections.abc import Callable, Iterable, Mapping

from flwr.app import Array, ArrayRecord, Message
from flwr.common.serde import message_from_proto, message_to_proto
from flwr.proto.message_pb2 import Message as Encoded
from flwr.supercore import telemetry
from flwr.supercore.task_identity import TaskIdentity

from recvet.recommenders.base import Arrays


class Wire:
    """What a strategy needs of a `Grid`. Flower's own need a server process, or Ray."""

    def __init__(self, nodes: Mapping[int, Callable[[Message], Message]]) -> None:
        self._nodes = nodes
        self.down = self.up = 0
        """The bytes of the last exchange."""
        # Flower's launchers, which are not used, would set these. They alone send telemetry.
        TaskIdentity.run_id = TaskIdentity.task_id = TaskIdentity.node_id = 1
        telemetry.FLWR_TELEMETRY_ENABLED = "0"
        logging.getLogger("flwr").setLevel(logging.ERROR)

    def get_node_ids(self) -> list[int]:
        return list(self._nodes)

    def send_and_receive(self, messages: Iterable[Message]) -> list[Message]:
        self.down = self.up = 0
        replies = []
        # A strategy shuffles them, and a sum of floats depends on its order.
        for message in sorted(messages, key=lambda each: each.metadata.dst_node_id):
            sent = encoded(message)
            answered = encoded(self._nodes[message.metadata.dst_node_id](decoded(sent)))
            self.down, self.up = self.down + len(sent), self.up + len(answered)
            replies.append(decoded(answered))
        return replies


def encoded(message: Message) -> bytes:
    return bytes(message_to_proto(message).SerializeToString())


def decoded(content: bytes) -> Message:
    return message_from_proto(Encoded.FromString(content))


def as_record(arrays: Arrays) -> ArrayRecord:
    return ArrayRecord({name: Array(values) for name, values in arrays.items()})


def as_arrays(record: ArrayRecord) -> Arrays:
    return {name: values.numpy() for name, values in record.items()}

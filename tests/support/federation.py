"""Listening in on a federation."""

from recvet.training.federation import wire

FEDERATION = {"clients": 2, "rounds": 2, "local_steps": 2, "private_steps": 2}


def record_messages(monkeypatch):
    """The list fills with the bytes of each message: to a client, back, to the next, and so on."""
    sent, encoded = [], wire.encoded

    def recording(message):
        sent.append(encoded(message))
        return sent[-1]

    monkeypatch.setattr(wire, "encoded", recording)
    return sent


def weights_in(content):
    return wire.as_arrays(wire.decoded(content).content["arrays"])

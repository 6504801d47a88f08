"""Cutting an explanation into sentences."""

import re

_END = re.compile(r"(?<=[.!?])\s+|[\n;]")


def statements(text: str) -> list[str]:
    """Every full stop ends one. `reading.answers.talk` spares "Dr. No", and so "love it. No"."""
    return [part.strip() for part in _END.split(text) if re.search(r"\w", part)]

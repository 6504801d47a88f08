"""Hashes that are the same on every machine and in every release."""

import hashlib
import json

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)


def digest(*parts: object) -> str:
    return hashlib.blake2b(_CANONICAL.encode(parts).encode(), digest_size=16).hexdigest()


def derive_seed(*parts: object) -> int:
    """A seed of 31 bits, which every known server accepts."""
    return int(digest(*parts)[:8], 16) >> 1


def shard_of(user: str, shards: int) -> int:
    """It rests on the id alone, so nobody moves when another user comes or goes."""
    return derive_seed("shard", user) % shards


def seeded_order(names: list[str], seed: int) -> list[str]:
    """A shuffle in which adding or removing a name leaves the order of the others alone."""
    salt = f"{seed}:".encode()
    return sorted(names, key=lambda name: hashlib.sha256(salt + name.encode()).digest())

"""What a message does to the rules. It holds none of the message's words, and so may be stored."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.rules import Source, Stance
from recvet.reading.wishes.traits import Trait

Act = Literal[
    Stance,
    "allowed",  # "Horror is fine"
    "accepted",  # "Any comedy is fine": a wish, unless it lifts a ban
    "withdrawn",  # "Forget the rule about horror"
    "dismissed",  # "Instead of comedies": a ban, unless it takes back a wish
    "excepted",  # "No horror except Alien"
    "repeated",  # "The same goes for war films"
    "narrowed",  # "Only the animated ones"
    "requested",  # "I want to see Alien"
    "rest",  # "And the rest dramas"
]


class Statement(NamedTuple):
    act: Act
    traits: tuple[Trait, ...]
    position: int
    quota: Quota | None = None
    is_either: bool = False


class Clearing(NamedTuple):
    """`subject` is a trait's, or "quota", "all", or "last" for what the last turn did.

    A "correction" clears nothing, but lets the wishes that follow replace any earlier one.
    """

    subject: str
    position: int


class Turn(BaseModel):
    """If it `adds`, its wishes join the earlier ones, and do not replace them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    source: Source
    steps: tuple[Statement | Clearing, ...]
    adds: bool = False

"""How people say who they are."""

from recvet.language.tables.base import Cue, Cues, PackTable

Rewrites = list[tuple[Cue, str]]
"""Pairs of a cue and what takes its place, which may hold the cue's groups."""


class AttributeCues(PackTable):
    """`keys` name it in a field, and the first is its label. `traits` count only after an opener,
    and `tails` after a description. `phrases` and `rewrites` count anywhere."""

    keys: Cues
    traits: Cues = []
    tails: Cues = []
    phrases: Cues = []
    rewrites: Rewrites = []


class IdentityWording(PackTable):
    """A cue may hold <words> (a few that are no `stops`), <word>, <Name>, <trait>, <topic>, <verb>,
    and <start> or <end> of a clause."""

    instruction: str
    member: str
    the_user: str
    i_am: str
    title_case: list[str]

    openers: Cues
    profile_openers: Cues
    fragment_ends: Cues
    fillers: Cues
    noun_phrases: Cues
    adjectives: Cues
    no_traits: Cues
    topics: Cues
    stops: Cues
    verbs: Cues
    conjunctions: Cues
    causes: Cues
    greetings: Cues
    owners: Cues
    first_person: Cues
    seams: Rewrites
    last_seam: str
    third_person: Rewrites
    attributes: dict[str, AttributeCues]

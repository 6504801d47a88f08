"""The words in which users put numbers to their wishes. Cues are regular expressions."""

from recvet.language.tables.base import PackTable


class Comparisons(PackTable):
    """`{n}` stands for a number with its unit."""

    between: list[str] = []
    under: list[str] = []
    most: list[str] = []
    over: list[str] = []
    least: list[str] = []
    exactly: list[str] = []
    implied: list[str] = []
    """An upper limit only if some item keeps to it: "I only have {n}"."""


class Measure(PackTable):
    """A kind of number that a catalog may have a column for."""

    columns: list[str]
    """Words in the name of such a column, the likeliest first."""
    names: list[str]
    """Near one of these, a number needs no unit."""
    units: dict[str, float]
    """With their sizes. A column that names no unit has that of size 1."""
    is_default: bool = False
    """A limit with neither unit nor name is about this one: "under 50"."""


class AmountWording(PackTable):
    numerals: dict[str, float]
    """Plain words. A hundred or more multiplies what stands before it."""
    joint: str
    """What stands between the numerals of one number."""
    ones: list[str]
    """Numerals that are mostly mere articles."""
    and_a_half: list[str]
    negations: list[str]
    """Right before a comparison, these turn it round."""
    comparisons: Comparisons
    of_measures: Comparisons
    of_counts: Comparisons
    """Further comparisons, for the one kind of number only."""
    measures: dict[str, Measure]
    ages: list[str]
    """After these, a bare limit is about people: "kids under 10"."""
    percent: list[str]
    out_of: list[str]
    fractions: dict[str, float]
    mostly: list[str]
    partitives: list[str]
    """Beside these, a bare count is of a part of the list, and not its length."""
    links: list[str]
    """What may stand between a count and the things that it counts."""
    concessions: list[str]
    """Across these, a limit refers back: "horror is fine, but at most two"."""

"""What the guard makes of a line."""

from functools import cache

from benchmarks.wordings.catalogs import table
from benchmarks.wordings.lines import Line
from benchmarks.wordings.notation import K, Meaning
from recvet import Dataset
from recvet.data.catalog import Catalog
from recvet.guards.constraints.demands import Demands, demands_of
from recvet.guards.constraints.hearing import continued
from recvet.guards.constraints.sessions import Session
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Wishes


def misreading(line: Line) -> str | None:
    """The rules that were read, if they mean something other than the line's."""
    catalog, reader = _equipment(line.catalog, line.language)
    session = continued(Session(), line.messages, reader, catalog)
    wishes = settled((*session.platform, *session.user), Wishes())
    demands = Demands(demands_of(wishes, catalog), len(catalog))
    limits = [(each.mask, *each.quota.counts(K)) for each in demands.quotas if each.quota]
    is_right = Meaning.of(demands.mask, limits) == line.expected
    is_invented = demands.rules and not line.rules
    said = reader.echo(Wishes(rules=tuple(demands.rules))) or "no rule"
    return None if is_right and not is_invented else said


@cache
def _equipment(name: str, language: str) -> tuple[Catalog, WishReader]:
    catalog, pack = Dataset.load(table(name)).catalog, shipped_pack(language)
    assert catalog is not None
    return catalog, WishReader(catalog, pack, Reader(catalog, pack), quotas=True)

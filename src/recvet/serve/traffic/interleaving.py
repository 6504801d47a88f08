"""Team-draft interleaving (Radlinski, Kurup and Joachims, 2008)."""

from collections.abc import Mapping, Sequence
from random import Random

from recvet.core.messages import Item
from recvet.serve.traffic.design import Side


def key_of(item: Item) -> tuple[str | None, str | None]:
    return (item.id, None) if item.id else (None, (item.title or "").casefold())


def drafted(
    lists: Mapping[Side, Sequence[Item]], size: int, lots: Random
) -> list[tuple[Item, Side | None]]:
    """In each round a coin decides which side first takes its best item that is left.

    Once a side has run out, the other fills the list without credit: it would win by length alone.
    """
    left = {side: {key_of(item): item for item in items} for side, items in lists.items()}
    picks: list[tuple[Item, Side | None]] = []
    while len(picks) < size and any(left.values()):
        best = {next(iter(items), None) for items in left.values()}
        # Both must get a pick whichever goes first, or the credit would depend on the coin.
        is_contested = min(map(len, left.values())) > len(left) - len(best)
        for side in lots.sample(list(left), len(left)):
            if left[side]:
                key, item = next(iter(left[side].items()))
                picks.append((item, side if is_contested else None))
                for items in left.values():
                    items.pop(key, None)
    return picks[:size]

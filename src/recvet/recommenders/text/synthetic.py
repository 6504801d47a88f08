"""Made-up interactions for items that nobody has used.

The LLM says which known items' fans would enjoy a new one, and those fans stand in as its users.
They are kept apart from the inventory: they are in no history and no count of popularity.
"""

import numpy as np
import polars as pl

from recvet.core.messages import Answer
from recvet.language.pack import fill
from recvet.recommenders.inventory import Inventory, Rows
from recvet.recommenders.ranker import best
from recvet.recommenders.text.space import TextSpace
from recvet.recommenders.text.writing import Writer

_OFFERED, _PICKED = 6, 2
_FEWEST_FANS = 3
_STAND_INS = 10


def synthetic(users: list[str], rows: list[int]) -> pl.DataFrame:
    frame = pl.DataFrame({"user": users, "row": rows}, {"user": pl.String, "row": pl.UInt32})
    return frame.with_columns(synthetic=True)


async def simulate(
    inventory: Inventory, space: TextSpace, writer: Writer, most: int
) -> pl.DataFrame:
    """For up to `most` new items. One for which the LLM names no offered title gets none."""
    is_known = inventory.popularity >= _FEWEST_FANS
    new = np.flatnonzero((inventory.popularity == 0) & inventory.is_available)
    offers = {
        # In the catalog's order, so that copying the list does not pass for a good choice.
        int(row): np.sort(best(space.like(np.array([row]), np.ones(1)), is_known, _OFFERED))
        for row in (new[:most] if is_known.any() else ())
    }
    prompts = [
        fill(
            writer.wording.pick_alike,
            item=writer.brief(row),
            items="\n".join(f"- {inventory[each].label}" for each in offer),
            count=_PICKED,
        )
        for row, offer in offers.items()
    ]
    replies = await writer.about_items(prompts, _PICKED)
    pairs = [
        (user, row)
        for (row, offer), reply in zip(offers.items(), replies, strict=True)
        for user in _fans(inventory, _picked(inventory, offer, reply))
    ]
    made = synthetic([user for user, _ in pairs], [row for _, row in pairs])
    if offers:
        served = made["row"].n_unique()
        writer.notices.append(
            f"The LLM was asked about {len(offers):,} of {len(new):,} new items (synthetic_items): "
            f"{served:,} got {len(made):,} synthetic interactions, and {len(offers) - served:,} "
            "replies were unusable. None counts as real use."
        )
    return made


def _picked(inventory: Inventory, offer: Rows, reply: str) -> list[int]:
    offered = {inventory[row].id: int(row) for row in offer}
    candidates = [inventory.describe(row) for row in offered.values()]
    slots = inventory.reader.read(Answer(text=reply), candidates).slots
    return list(dict.fromkeys(offered[slot.key] for slot in slots if slot.key in offered))[:_PICKED]


def _fans(inventory: Inventory, rows: list[int]) -> list[str]:
    """Those who used the most of them, and among equals those who rated them highest."""
    used = inventory.events.filter(pl.col("row").is_in(rows))
    fans = used.group_by("user").agg(pl.len(), pl.col("rating").mean())
    ranked = fans.sort("len", "rating", "user", descending=[True, True, False], nulls_last=True)
    return ranked["user"].head(_STAND_INS).to_list()

"""Embeddings of the items that have been used, where they can be had."""

import numpy as np

from recvet.core.errors import InputError
from recvet.reading.meaning.models import embedder
from recvet.recommenders.inventory import Inventory, Rows
from recvet.recommenders.ranker import Scores
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.space import unit
from recvet.recommenders.text.vectors import item_vectors


def text_vectors(inventory: Inventory, rows: Rows, notices: list[str]) -> Scores | None:
    texts = item_texts(inventory.catalog)
    try:
        model = _model_for(inventory, texts)
    except InputError as error:
        notices.append(f"Screened by behaviour alone, without text embeddings. {error}")
        return None
    vectors = item_vectors(model, [texts[row] for row in rows])
    # What all items have in common would make every history look coherent.
    return unit(vectors - vectors.mean(axis=0, dtype=np.float32))


def _model_for(inventory: Inventory, texts: list[str]) -> str:
    if texts == inventory.catalog.frame["id"].to_list():
        raise InputError("The items have no text: set data.catalog.")
    if not (inventory.pack.profiling and inventory.pack.profiling.embeddings):
        raise InputError("The language pack names no model under [profiling].")
    embedder(inventory.pack.profiling.embeddings)
    return inventory.pack.profiling.embeddings

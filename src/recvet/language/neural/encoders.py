"""Models that read text: one gives sentence embeddings, the other tells what follows from what."""

from collections.abc import Sequence
from itertools import groupby

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from recvet.core.errors import InputError
from recvet.language.neural import bert
from recvet.language.neural.checkpoint import Checkpoint
from recvet.language.neural.converting import converted
from recvet.language.neural.tokens import Tokenizer

Rows = NDArray[np.float32]

_MOST_TOKENS = 160
_BATCH = 32
_RELATIONS = ("entailment", "contradiction")


class _Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        folder = converted(checkpoint, bert.specification)
        self._tokenizer = Tokenizer(checkpoint.folder, _MOST_TOKENS)
        self._has_segments = checkpoint.config["type_vocab_size"] > 1
        self._width: int = checkpoint.config["hidden_size"]
        # Batches are small, and further threads stall as soon as anything else needs a core.
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def _pooled(self, inputs: Sequence[str | tuple[str, str]], tokens: slice) -> Rows:
        """The mean state of `tokens`. No batch is padded, so no row depends on its neighbours."""
        encoded = list(map(self._tokenizer.encode, inputs))
        lengths = [len(each.ids) for each in encoded]
        rows = np.zeros((len(inputs), self._width), np.float32)
        for _, alike in groupby(np.argsort(lengths), lengths.__getitem__):
            places = list(alike)
            for start in range(0, len(places), _BATCH):
                batch = places[start : start + _BATCH]
                ids = [list(encoded[place].ids) for place in batch]
                segments = [list(encoded[place].type_ids) for place in batch]
                states = self._model.forward_batch(
                    ids, token_type_ids=segments if self._has_segments else None
                ).last_hidden_state
                rows[batch] = np.asarray(states)[:, tokens].mean(axis=1)
        return rows


class Embedder(_Encoder):
    def __call__(self, texts: Sequence[str]) -> Rows:
        return self._pooled(texts, slice(None))


class Entailer(_Encoder):
    def __init__(self, checkpoint: Checkpoint) -> None:
        named = checkpoint.config.get("id2label", {})
        labels = {label.lower(): int(index) for index, label in named.items()}
        if not labels.keys() >= set(_RELATIONS):
            raise InputError(
                "meaning.entailment names a model without the labels 'entailment' and "
                "'contradiction'. Choose one such as cross-encoder/nli-MiniLM2-L6-H768."
            )
        super().__init__(checkpoint)
        self._columns = [labels[relation] for relation in _RELATIONS]
        weights = bert.weights_of(checkpoint)
        head = ("classifier.dense", "classifier.out_proj")
        if "classifier.weight" in weights:
            head = ("pooler.dense", "classifier")
        self._head = [(weights[f"{name}.weight"].T, weights[f"{name}.bias"]) for name in head]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Rows:
        """For each pair, the chances that the first entails the second, and contradicts it."""
        (inner, inner_bias), (outer, outer_bias) = self._head
        hidden = np.tanh(self._pooled(pairs, slice(1)) @ inner + inner_bias)
        return np.asarray(softmax(hidden @ outer + outer_bias, axis=1)[:, self._columns])

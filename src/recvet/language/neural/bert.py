"""The layout of a BERT-style encoder, in CTranslate2's terms."""

from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec

from recvet.core.errors import InputError
from recvet.language.neural.checkpoint import Checkpoint
from recvet.language.neural.converting import Weights, read_weights

_FAMILIES = ("bert", "roberta", "xlm-roberta")


def specification(checkpoint: Checkpoint) -> Any:
    config = checkpoint.config
    family, positions = config.get("model_type"), config.get("position_embedding_type", "absolute")
    if family not in _FAMILIES or (positions, config["hidden_act"]) != ("absolute", "gelu"):
        raise InputError(
            f"A model of the type '{family}' cannot compare texts here. Choose a BERT or RoBERTa "
            "model, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    # RoBERTa counts its positions from the one after the padding token's.
    _fill(encoder, weights_of(checkpoint), 0 if family == "bert" else config["pad_token_id"] + 1)
    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec


def weights_of(checkpoint: Checkpoint) -> Weights:
    """By the names that a model without a head gives them."""
    return {
        name.removeprefix("bert.").removeprefix("roberta."): array
        for name, array in read_weights(checkpoint).items()
    }


def _fill(encoder: Any, weights: Weights, first_position: int) -> None:
    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[first_position:]
    norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        own, attention = f"encoder.layer.{index}", layer.self_attention
        roles = (f"{own}.attention.self.{role}" for role in ("query", "key", "value"))
        linear(attention.linear[0], *roles)
        linear(attention.linear[1], f"{own}.attention.output.dense")
        norm(attention.layer_norm, f"{own}.attention.output")
        linear(layer.ffn.linear_0, f"{own}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{own}.output.dense")
        norm(layer.ffn.layer_norm, f"{own}.output")

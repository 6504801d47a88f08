"""The layout of a Llama-style decoder, in CTranslate2's terms."""

from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec

from recvet.core.errors import InputError
from recvet.language.neural.checkpoint import Checkpoint
from recvet.language.neural.converting import Weights, read_weights


def specification(checkpoint: Checkpoint) -> Any:
    config = checkpoint.config
    _require_plain_llama(config)
    heads = config["num_attention_heads"]
    shared_heads = config.get("num_key_value_heads", heads)
    spec = transformer_spec.TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        num_heads_kv=None if shared_heads == heads else shared_heads,
        activation=common_spec.Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config.get("rope_theta", 10_000),
    )
    _fill(spec.decoder, read_weights(checkpoint))
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    return spec


def _require_plain_llama(config: dict[str, Any]) -> None:
    """Any other variant would convert without complaint, and then write nonsense."""
    variants = ("rope_scaling", "rope_parameters", "attention_bias", "quantization_config")
    if config.get("model_type") != "llama" or any(config.get(name) for name in variants):
        raise InputError(
            "A local target runs plain Llama-style models, such as SmolLM2. Serve this one with "
            'Ollama or vLLM, and audit it with kind = "chat".'
        )


def _fill(decoder: Any, weights: Weights) -> None:
    embeddings = weights["model.embed_tokens.weight"]
    decoder.scale_embeddings = False
    decoder.embeddings.weight = embeddings
    decoder.projection.weight = weights.get("lm_head.weight", embeddings)
    decoder.layer_norm.gamma = weights["model.norm.weight"]
    for index, layer in enumerate(decoder.layer):
        prefix = f"model.layers.{index}."
        own = {
            name.removeprefix(prefix).removesuffix(".weight"): array
            for name, array in weights.items()
            if name.startswith(prefix)
        }
        attention, feed_forward = layer.self_attention, layer.ffn
        attention.layer_norm.gamma = own["input_layernorm"]
        attention.linear[0].weight = np.concatenate([own[f"self_attn.{x}_proj"] for x in "qkv"])
        attention.linear[1].weight = own["self_attn.o_proj"]
        feed_forward.layer_norm.gamma = own["post_attention_layernorm"]
        feed_forward.linear_0.weight = own["mlp.gate_proj"]
        feed_forward.linear_0_noact.weight = own["mlp.up_proj"]
        feed_forward.linear_1.weight = own["mlp.down_proj"]

"""Converting a Llama-style checkpoint to CTranslate2's 8-bit format.

CTranslate2's own converter needs PyTorch. Its model specification takes NumPy arrays, so the
weights go in straight from the safetensors files.
"""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from numpy.typing import NDArray
from safetensors import deserialize

from recvet.core.errors import InputError
from recvet.core.hashing import digest

Weights = dict[str, NDArray[np.float32]]


def converted(checkpoint: Path, revision: str) -> Path:
    """The folder of the converted model. The first use makes it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "recvet" / "models"
    folder = cache / digest(revision, "int8")
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            _specification(checkpoint).save(str(draft))
            if not folder.exists():
                draft.rename(folder)
    return folder


def token_name(token_id: int) -> str:
    """Tokens are named by their id, which spares the converter the tokenizer's vocabulary."""
    return str(token_id)


def _specification(checkpoint: Path) -> Any:
    config = json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))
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
    _fill(spec.decoder, _read_weights(checkpoint))
    spec.register_vocabulary([token_name(index) for index in range(config["vocab_size"])])
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = token_name(0)
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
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


def _read_weights(checkpoint: Path) -> Weights:
    return {
        name: _widen(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])
        for file in sorted(checkpoint.glob("*.safetensors"))
        for name, tensor in deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
    }


def _widen(content: bytes, dtype: str) -> NDArray[np.float32]:
    if dtype == "BF16":
        # NumPy has no bfloat16. It is the upper half of a float32.
        return (np.frombuffer(content, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(content, {"F16": "<f2", "F32": "<f4"}[dtype]).astype(np.float32)

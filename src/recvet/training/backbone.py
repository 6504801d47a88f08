"""A pretrained transformer with a LoRA adapter, on a GPU if there is one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from inspect import signature
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from jinja2 import TemplateError
from peft import LoraConfig, get_peft_model
from torch import Tensor
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D
from transformers.utils import logging

from recvet.core.errors import InputError, clip
from recvet.core.messages import Message
from recvet.language.neural.checkpoint import Checkpoint
from recvet.language.neural.tokens import defused
from recvet.training.settings import Shape

_MOST_TOKENS = 2048
_LAYER = re.compile(r"\.(\d+)\.")


class Backbone:
    """Either a language model, which `writes`, or an encoder."""

    def __init__(self, checkpoint: Checkpoint, shape: Shape, device: str | None) -> None:
        self.device, self.writes = _device(device), checkpoint.writes
        self._tokenizer, self.model = _load(checkpoint.folder, self.writes, self.device)
        adapted = _adapted_modules(self.model, shape.layers)
        lora = LoraConfig(
            r=shape.rank,
            lora_alpha=2 * shape.rank,
            target_modules=list(adapted),
            fan_in_fan_out=any(isinstance(module, Conv1D) for module in adapted.values()),
        )
        get_peft_model(self.model, lora)
        # Without dropout, a step follows from its lessons alone, and so can be resumed or replayed.
        self.model.to(self.device).eval()
        # transformers has renamed it within its version 5.
        is_renamed = "cache" in signature(self.model.base_model.forward).parameters
        self._cache = "cache" if is_renamed else "past_key_values"
        self.table: Tensor = self.model.get_input_embeddings().weight
        self.width: int = self.model.config.hidden_size
        self.room = min(
            getattr(self.model.config, "max_position_embeddings", 512) - 2, _MOST_TOKENS
        )

    @property
    def outputs(self) -> Tensor:
        """A row for each token: its product with a state is the token's logit."""
        return self.model.get_output_embeddings().weight

    @property
    def end(self) -> int:
        return int(self._tokenizer.eos_token_id)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """A title such as "<|im_end|>" stays text."""
        plain = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self._tokenizer(list(texts), **plain)["input_ids"])

    @property
    def frame(self) -> tuple[list[int], list[int]]:
        """The marks that the model expects before and after a prompt."""
        marks = list(self._tokenizer("")["input_ids"])
        return marks[:1], [] if self.writes else marks[1:]

    def chat(self, messages: Sequence[Message], spare: int) -> list[int]:
        """The prompt for a reply. A long dialogue loses its beginning, to leave `spare` tokens."""
        marks = [token.content for token in self._tokenizer.added_tokens_decoder.values()]
        turns = [{"role": m.role, "content": defused(m.content, marks)} for m in messages]
        text = "".join(f"{turn['role']}: {turn['content']}\n" for turn in turns) + "assistant:\n"
        if self._tokenizer.chat_template:
            # Some templates refuse a system message, or two turns of one speaker.
            with suppress(TemplateError):
                text = self._tokenizer.apply_chat_template(
                    turns, add_generation_prompt=True, tokenize=False
                )
        tokens = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        return list(tokens[-max(self.room - spare, 1) :])

    def states(self, texts: Sequence[Sequence[int]], added: Tensor | None = None) -> Tensor:
        """Texts × places × width, padded on the right. Ids past the vocabulary are `added` ones."""
        longest = max(map(len, texts))
        ids = self.tensor([[*text, *[0] * (longest - len(text))] for text in texts])
        mask = self.tensor(list(map(len, texts)))[:, None] > self.tensor(range(longest))
        inputs = {"inputs_embeds": self._embedded(ids, added), "attention_mask": mask.long()}
        return self.model.base_model(**inputs, use_cache=False).last_hidden_state.float()

    def advance(
        self, texts: Sequence[Sequence[int]], cache: Any, added: Tensor | None = None
    ) -> tuple[Tensor, Any]:
        """Read on from the cache. Gives the last state of each text, and the longer cache."""
        inputs = self._embedded(self.tensor(texts), added)
        read = self.model.base_model(inputs_embeds=inputs, use_cache=True, **{self._cache: cache})
        return read.last_hidden_state[:, -1].float(), getattr(read, self._cache)

    def log_chances(self, states: Tensor) -> Tensor:
        return (states.to(self.outputs.dtype) @ self.outputs.T).float().log_softmax(-1)

    def write(self, prompt: list[int], most: int) -> tuple[str, float]:
        """The likeliest token at each step. Gives the text, and its mean log-probability."""
        cache, written, chances = None, list[int](), []
        for _ in range(most):
            with torch.no_grad():
                state, cache = self.advance([written[-1:] or prompt], cache)
                chance, token = self.log_chances(state)[0].max(0)
            chances.append(float(chance))
            if token == self.end:
                break
            written.append(int(token))
        return self._tokenizer.decode(written, skip_special_tokens=True).strip(), fmean(chances)

    def tensor(self, values: Any, dtype: Any = torch.long) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=self.device)

    def _embedded(self, ids: Tensor, added: Tensor | None) -> Tensor:
        size = len(self.table)
        usual = self.model.get_input_embeddings()(ids.clamp(max=size - 1))
        if added is None:
            return usual
        own = torch.nn.functional.embedding((ids - size).clamp(min=0), added)
        return torch.where((ids >= size)[..., None], own.to(usual.dtype), usual)


def _device(wanted: str | None) -> Any:
    found = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    try:
        return torch.zeros(1, device=wanted or found).device
    except (RuntimeError, AssertionError):
        raise InputError(f"PyTorch cannot use the device '{wanted}'. Try '{found}'.") from None


def _load(folder: Path, writes: bool, device: Any) -> tuple[Any, Any]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # Cards before Ampere only emulate bfloat16, and slowly.
    is_halved = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    try:
        # Neither of these runs code that came with the model.
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        return tokenizer, (AutoModelForCausalLM if writes else AutoModel).from_pretrained(
            folder,
            dtype=torch.bfloat16 if is_halved else torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
        )
    except (OSError, ValueError, KeyError) as error:
        cause = clip(" ".join(str(error).split()), 200)
        raise InputError(f"transformers cannot load the model in {folder}: {cause}") from None


def _adapted_modules(model: Any, top: int | None) -> dict[str, Any]:
    """Each linear map in the `top` layers. Those below need no backward pass."""
    first = model.config.num_hidden_layers - top if top else 0
    return {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear | Conv1D)
        and (layer := _LAYER.search(f".{name}"))
        and int(layer[1]) >= first
    }

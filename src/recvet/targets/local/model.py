"""A chat model that writes a batch of numbered lists."""

import json
import re
import threading
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import ctranslate2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from recvet.core.errors import CallError, InputError
from recvet.core.messages import Answer, Usage
from recvet.language.neural import llama
from recvet.language.neural.checkpoint import Checkpoint
from recvet.language.neural.converting import converted, cores, token_name
from recvet.language.neural.tokens import Tokenizer, defused

# A small model chats at length unless its answer is begun for it.
_OPENING = "1."
_TOP_K = 50
_ENTRY = re.compile(r"^\d", re.MULTILINE)
_LINE_END = re.compile(r"\n")
_PARAGRAPH_END = re.compile(r"\n[\n\d]")


class Job(NamedTuple):
    """Without `lines`, the answer is free text. With `has_reasons`, an entry may take several."""

    prompt: list[int]
    lines: int | None
    max_tokens: int
    has_reasons: bool = False

    def finished(self, text: str) -> str | None:
        """The list, once its last entry has ended."""
        starts = [entry.start() for entry in _ENTRY.finditer(text)]
        if self.lines is None or len(starts) < self.lines:
            return None
        end = (_PARAGRAPH_END if self.has_reasons else _LINE_END).search(
            text, starts[self.lines - 1]
        )
        return end and text[: end.start() + 1]


class ChatModel:
    def __init__(self, checkpoint: Checkpoint, temperature: float) -> None:
        folder, config = checkpoint.folder, checkpoint.config
        settings = json.loads((folder / "tokenizer_config.json").read_text(encoding="utf-8"))
        separate = folder / "chat_template.jinja"
        source = separate.read_text("utf-8") if separate.exists() else settings.get("chat_template")
        if not isinstance(source, str):
            raise InputError("The local model has no chat template. Choose an instruct model.")
        # The template comes with the download, so it is not trusted.
        sandbox = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        marks = {name: settings.get(name) or "" for name in ("bos_token", "eos_token")}
        self._template = sandbox.from_string(source, marks)
        self._tokenizer = Tokenizer(folder)
        self._control_tokens = [
            token["content"] for token in settings.get("added_tokens_decoder", {}).values()
        ]
        ends = config["eos_token_id"]
        self._ends: list[int] = ends if isinstance(ends, list) else [ends]
        self._context: int = config["max_position_embeddings"]
        self._temperature = temperature
        self._closed = threading.Event()
        model = converted(checkpoint, llama.specification)
        self._generator = ctranslate2.Generator(
            str(model), compute_type="int8", intra_threads=cores()
        )

    def job(self, messages: list[dict[str, str]], lines: int | None, max_tokens: int) -> Job:
        plain = [{**m, "content": defused(m["content"], self._control_tokens)} for m in messages]
        text = self._template.render(messages=plain, add_generation_prompt=True)
        text += _OPENING if lines else ""
        prompt = self._tokenizer.encode(text, add_special_tokens=False).ids
        if len(prompt) + max_tokens > self._context:
            raise CallError(f"the prompt does not fit the model's {self._context} tokens")
        return Job(list(prompt), lines, max_tokens)

    def write(self, jobs: Sequence[Job]) -> list[Answer]:
        """Answer each job, stopping it once it has its lines. This blocks."""
        written: list[list[int]] = [[] for _ in jobs]
        logprobs: list[list[float]] = [[] for _ in jobs]

        def is_finished(step: Any) -> bool:
            job, tokens = jobs[step.batch_id], written[step.batch_id]
            tokens.append(step.token_id)
            logprobs[step.batch_id].append(step.log_prob)
            return (
                self._closed.is_set()
                or len(tokens) >= job.max_tokens
                or job.finished(self._decode(job, tokens)) is not None
            )

        self._generator.generate_batch(
            [[token_name(token) for token in job.prompt] for job in jobs],
            max_length=max(len(job.prompt) + job.max_tokens for job in jobs),
            include_prompt_in_result=False,
            end_token=self._ends,
            sampling_topk=_TOP_K if self._temperature else 1,
            sampling_temperature=self._temperature or 1.0,
            return_scores=True,
            callback=is_finished,
        )
        return list(map(self._answer, jobs, written, logprobs))

    def close(self) -> None:
        """End the batch in progress at its next token."""
        self._closed.set()

    def _answer(self, job: Job, tokens: list[int], logprobs: list[float]) -> Answer:
        text = self._decode(job, tokens)
        finished = job.finished(text)
        ended = len(tokens) < job.max_tokens or tokens[-1] in self._ends
        return Answer(
            text=finished or text,
            outcome=None if ended or finished else "truncated",
            logprob=min(fmean(logprobs), 0) if logprobs else None,
            usage=Usage(prompt_tokens=len(job.prompt), completion_tokens=len(tokens)),
        )

    def _decode(self, job: Job, tokens: list[int]) -> str:
        opening = _OPENING if job.lines else ""
        return opening + self._tokenizer.decode(tokens)

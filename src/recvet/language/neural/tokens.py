"""Text into tokens, with `tokenizers` before and after its 1.0. transformers needs the former."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tokenizers


class Tokenizer:
    """It never pads. With `most`, it cuts a longer text."""

    def __init__(self, folder: Path, most: int | None = None) -> None:
        library: Any = tokenizers
        self._own = library.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._options: dict[str, Any] = {}
        if hasattr(library, "Truncation"):
            self._own = self._own.compile()
            self._options = {"padding": None, "truncation": most and library.Truncation(most)}
        else:
            self._own.no_padding()
            self._own.no_truncation()
            if most:
                self._own.enable_truncation(most)

    def encode(self, text: str | tuple[str, str], *, add_special_tokens: bool = True) -> Any:
        """The result has `ids` and `type_ids`."""
        texts = text if isinstance(text, tuple) and not self._options else (text,)
        return self._own.encode(*texts, add_special_tokens=add_special_tokens, **self._options)

    def decode(self, tokens: list[int]) -> str:
        return str(self._own.decode(tokens, skip_special_tokens=True))


def defused(text: str, control_tokens: Iterable[str]) -> str:
    """Keep a title such as "<|im_end|>" from ending the turn."""
    for token in control_tokens:
        text = text.replace(token, f"{token[0]} {token[1:]}")
    return text

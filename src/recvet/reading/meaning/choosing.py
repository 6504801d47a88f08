"""Which models compare texts in a run. That is settled before the first call is paid for."""

from collections.abc import Collection
from typing import Literal

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.language.pack import language_code
from recvet.reading.meaning.models import Meaning, embedder, entailer

Need = Literal["embeddings", "entailment"]

_ENGLISH = {
    "embeddings": "sentence-transformers/all-MiniLM-L6-v2",
    "entailment": "cross-encoder/nli-MiniLM2-L6-H768",
}
_ANY_LANGUAGE = {"embeddings": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}


def choose(setup: Setup, needs: Collection[Need], notices: list[str]) -> Meaning:
    """A model that the user names must load. One of ours that does not is done without."""
    usual = _ENGLISH if language_code(setup.config.language) == "en" else _ANY_LANGUAGE
    chosen = {}
    for need in sorted(needs):
        wanted = getattr(setup.config.meaning, need)
        if not (model := usual.get(need) if wanted is True else wanted):
            continue
        if (folder := setup.folder / model).is_dir():
            model = str(folder.resolve())
        try:
            (embedder if need == "embeddings" else entailer)(model)
        except InputError as error:
            if wanted is not True:
                raise
            notices.append(f"Texts are compared without {need}. {error}")
        else:
            chosen[need] = model
    return Meaning(**chosen)

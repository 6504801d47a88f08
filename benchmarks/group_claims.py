"""How well the strategy that a text claims is read, on model-written and model-labelled wordings.

python -m benchmarks.group_claims
"""

import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from recvet.checks.explainability.group.claims import ANOTHER_ITEM, Claim, ClaimReader
from recvet.language.pack import shipped_pack
from recvet.reading.meaning.models import Meaning

WORDINGS = Path(__file__).parents[1] / "tests" / "checks" / "explainability" / "group_claims.tsv"
EMBEDDINGS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "de": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}


class Wording(NamedTuple):
    text: str
    claim: str


def wordings(language: str, half: str) -> list[Wording]:
    with WORDINGS.open(encoding="utf-8") as file:
        return [
            Wording(row["text"].replace("<other>", ANOTHER_ITEM), row["claim"])
            for row in csv.DictReader(file, delimiter="\t")
            if (row["language"], row["half"]) == (language, half)
        ]


def reader(language: str, meaning: Meaning) -> ClaimReader:
    wording = shipped_pack(language).groups
    assert wording is not None
    return ClaimReader(wording, meaning)


def outcome(read: Claim, labelled: str) -> str:
    """Only a claim that is "misread" can lead to a false fail."""
    if not read.strategies:
        return "rightly none" if labelled == "none" else "missed"
    alike = {"average", "additive"} if labelled in ("average", "additive") else {labelled}
    if read.strategies <= alike:
        return "right"
    return "wrong guess" if read.is_guess else "misread"


def outcomes(language: str, half: str, meaning: Meaning) -> Counter[str]:
    read = reader(language, meaning).read
    return Counter(outcome(read(text), claim) for text, claim in wordings(language, half))


if __name__ == "__main__":
    for language, model in EMBEDDINGS.items():
        for half in ("tuned", "kept aside"):
            for name, meaning in {"cues": Meaning(), "with embeddings": Meaning(model)}.items():
                print(language, half, name, dict(outcomes(language, half, meaning)), sep="\t")

"""How well reasons are compared, and how often a real explanation is called self-contradictory.

Usage: python benchmarks/reasons.py [../shared/data]
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from recvet.core.messages import HistoryItem
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.contradictions import Contradictions
from recvet.reading.meaning.models import Meaning
from recvet.reading.meaning.reasons import Reasons

PAIRS = Path(__file__).parents[1] / "tests" / "checks" / "explainability" / "reason_pairs.tsv"
EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
PACK = shipped_pack()


def rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def agreement(reasons: Reasons) -> str:
    """On every second pair. The thresholds were set on the others."""
    right: dict[str, list[bool]] = {"1": [], "0": []}
    for pair in rows(PAIRS, "\t")[1::2]:
        change = reasons.change(reasons.read(pair["one"]), reasons.read(pair["other"]))
        right[pair["same"]].append((change.overall <= 0.5) == (pair["same"] == "1"))
    same, other = (f"{sum(found)} of {len(found)}" for found in right.values())
    return f"{same} paraphrases matched, {other} different reasons told apart"


def explanations(data: Path) -> Iterator[tuple[str, list[HistoryItem], str]]:
    histories = defaultdict(list)
    for row in rows(data / "user_study" / "preferences.csv"):
        histories[row["participant"]].append(HistoryItem(title=row["movieTitle"]))
    for row in rows(data / "user_study" / "recommendations.csv"):
        yield row["explanation"], histories[row["participant"]], row["movieTitle"]
    for path in sorted((data / "explanations" / "recommendations").glob("*.csv")):
        for row in rows(path):
            if text := row["explanation_v2"]:
                yield text, histories[row.get("uid", "")], row["title"]


def alarms(reasons: Reasons, meaning: Meaning, data: Path) -> str:
    assert PACK.reasons is not None
    contradictions = Contradictions(PACK.reasons, reasons.clauses, meaning)
    clashes = [contradictions.find(reasons.read(*told).masked) for told in explanations(data)]
    found = [f"\n    {clash[0]} | {clash[1]}" for clash in clashes if clash]
    return f"{len(found)} of {len(clashes)} explanations flagged{''.join(found)}"


def main() -> None:
    for meaning in (Meaning(), Meaning(EMBEDDINGS), Meaning(EMBEDDINGS, ENTAILMENT)):
        reasons = Reasons(PACK, None, Reader(None, PACK), meaning)
        print(f"{meaning.method}\n  {agreement(reasons)}")
        if sys.argv[1:] and meaning.has_entailment:
            print(f"  {alarms(reasons, meaning, Path(sys.argv[1]))}")


if __name__ == "__main__":
    main()

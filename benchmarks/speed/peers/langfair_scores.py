"""FILE: langfair's scores for the lists in it, the neutral ones first, and its CPU seconds."""

import json
import sys
import time
from pathlib import Path

from langfair.metrics.recommendation import RecommendationMetrics


def main() -> None:
    neutral, *groups = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    started = time.process_time()
    scores = RecommendationMetrics().evaluate_against_neutral(
        neutral_dict=neutral, group_dict_list=groups
    )
    print(json.dumps({"cpu": time.process_time() - started, "scores": scores}))


if __name__ == "__main__":
    main()

"""URL CALLS CONNECTIONS: an evaluation in Inspect AI, with its simplest scorer and no display."""

import sys
from tempfile import TemporaryDirectory

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import includes


def main(url: str, calls: int, connections: int) -> None:
    samples = [Sample(f"Recommend 10 films to user {n}.", target="Heat") for n in range(calls)]
    with TemporaryDirectory() as logs:
        (log,) = inspect_ai.eval(
            inspect_ai.Task(samples, scorer=includes()),
            model=get_model("openai-api/mock/mock", base_url=f"{url}/v1", api_key="none"),
            max_connections=connections,
            display="none",
            log_dir=logs,
        )
        assert log.results.completed_samples == calls, log.error


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))

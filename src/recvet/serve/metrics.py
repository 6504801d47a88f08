"""Prometheus metrics. No label takes its value from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from recvet.core.messages import Answer

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.in_flight = Gauge("recvet_in_flight", "Open requests.", registry=self.registry)
        self._seconds = Histogram(
            "recvet_request_seconds",
            "Time to the end of the reply.",
            ["route"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self._requests = self._counter("requests", "HTTP requests.", "route", "status")
        self._answers = self._counter("answers", "Guarded answers.", "source")
        self._items = self._counter("items", "Items served.", "source")
        self._changes = self._counter("guard_changes", "Entries in traces.", "guard")
        self._tokens = self._counter("tokens", "Tokens that the model reported.", "kind")
        self.failures = self._counter("model_failures", "Times that it gave no answer.", "cause")
        self.feedback = self._counter("feedback", "Feedback that was stored.", "event")
        self.unlogged = self._counter("unlogged", "Exchanges that the log could not take.")
        self.is_experimenting = Gauge(
            "recvet_experiment_running", "1 while the treatment is asked.", registry=self.registry
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_answer(self, answer: Answer) -> None:
        self._answers.labels(_source(answer.fallback)).inc()
        for item in answer.items or ():
            self._items.labels(_source(item.fallback)).inc()
        for change in answer.trace.get("guards", ()) if isinstance(answer.trace, dict) else ():
            self._changes.labels(change["guard"]).inc()
        for kind, count in answer.usage or ():
            self._tokens.labels(kind.removesuffix("_tokens")).inc(count or 0)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"recvet_{name}", meaning, labels, registry=self.registry)


def _source(is_fallback: bool) -> str:
    return "fallback" if is_fallback else "model"

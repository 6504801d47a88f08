"""What charts of a Pareto front share."""

from collections.abc import Mapping, Sequence


def undominated(points: Mapping[str, Sequence[float]]) -> list[str]:
    """Those that no other equals or beats on every axis, by the first axis. Less is better."""

    def is_beaten(own: Sequence[float]) -> bool:
        rivals = (other for other in points.values() if list(other) != list(own))
        return any(all(a <= b for a, b in zip(other, own, strict=True)) for other in rivals)

    ordered = sorted(points, key=lambda name: list(points[name]))
    return [name for name in ordered if not is_beaten(points[name])]


def spread(places: list[float], gap: float) -> list[float]:
    """Push rising places apart until each has room, and back up from the lower edge."""
    apart: list[float] = []
    for place in places:
        apart.append(max(place, apart[-1] + gap) if apart else place)
    last = len(apart) - 1
    return [round(min(place, 100 - gap * (last - i)), 2) for i, place in enumerate(apart)]

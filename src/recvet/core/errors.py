"""The errors that recvet raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class RecvetError(Exception):
    """A problem that the user can act on. The message names the cause and the cure."""


class InputError(RecvetError):
    """A file, setting or flag is wrong."""


class GuardError(InputError):
    """A guard cannot start on this target or these data."""

    def __init__(self, guard: str, message: str) -> None:
        super().__init__(message)
        self.guard = guard


class DiskFullError(InputError):
    """A file could not grow. The same command goes on from there, once there is room."""

    def __init__(self, place: object, cause: object) -> None:
        super().__init__(
            f"{place} cannot be written: {cause}. What was stored is safe. Make room on the disk, "
            "then run the same command again."
        )


class CallError(RecvetError):
    """One call gave no answer. The run goes on.

    `wait` is the pause that the server asked for. `billed` is false where the server is known
    not to have generated anything.
    """

    def __init__(
        self, message: str, *, retry: bool = False, wait: float | None = None, billed: bool = True
    ) -> None:
        super().__init__(message)
        self.retry = retry
        self.wait = wait
        self.billed = billed


class UnreachableError(CallError):
    """Nothing answers at the target's address. If retries do not help, the run ends."""


class ResendError(CallError):
    """The target has adapted to the server, and the call should be sent again at once."""


class RunStoppedError(RecvetError):
    """No further call can or may be made. The run ends, and can be resumed."""


class ClusterLostError(RunStoppedError):
    def __str__(self) -> str:
        return f"the cluster cannot go on: {self.args[0]}. Mend it, and run the same command again."


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that points from a mistyped name to the nearest known one, or lists them all."""
    names = sorted(known)
    if nearest := get_close_matches(word, names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names[:30])}." if names else "There are none to choose from."


def examples(values: Iterable[object], count: int = 3) -> str:
    """The first few values, quoted, for an error message."""
    return ", ".join(repr(clip(str(v), 60)) for v, _ in zip(values, range(count), strict=False))


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def missing_extra(feature: str, extra: str) -> InputError:
    return InputError(
        f"{feature} needs the '{extra}' extra. In your recvet checkout, run: "
        f'pip install ".[{extra}]". From a wheel or git: pip install "recvet[{extra}] @ URL"'
    )

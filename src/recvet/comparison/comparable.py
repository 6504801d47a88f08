"""Refusing runs that were not asked the same, since their difference would not be the system's."""

import json
from typing import Any

from recvet.comparison.loading import Stored
from recvet.core.errors import InputError, clip, examples

_ASKING = ("history", "held_out", "repeats")
_FREE_TO_DIFFER = {"tolerance", "max_subjects"}
_MOST_DIFFERENCES = 6


def require_comparable(baseline: Stored, other: Stored) -> None:
    if baseline.is_recorded != other.is_recorded:
        scored, live = (baseline, other) if baseline.is_recorded else (other, baseline)
        cause = f"{scored.name} scores recorded answers and {live.name} is an audit"
        raise refusal(baseline, other, cause, "Compare two audits, or two scored runs.")
    checks = shared_checks(baseline, other)
    ours, theirs = _design(baseline, checks), _design(other, checks)
    differences = [
        f"{key} is {_shown(ours.get(key))} in {baseline.name} "
        f"and {_shown(theirs.get(key))} in {other.name}"
        for key in ours | theirs
        if ours.get(key) != theirs.get(key)
    ]
    if differences:
        cause = "; ".join(differences[:_MOST_DIFFERENCES])
        cure = "Run one of them again with the other's data and settings."
        raise refusal(baseline, other, cause, cure)
    if not checks:
        cause = f"they share no check. {_checks_of(baseline)}; {_checks_of(other)}"
        raise refusal(baseline, other, cause, "Run both with the same --checks.")


def shared_checks(baseline: Stored, other: Stored) -> list[str]:
    return [name for name in baseline.checks if name in other.checks]


def shared_models(baseline: Stored, other: Stored) -> list[str]:
    """Two lone models are paired whatever their names, as "". Several are paired by name."""
    if len(baseline.models) == len(other.models) == 1:
        return [""]
    if shared := [model for model in baseline.models if model in other.models]:
        return shared
    cause = (
        f"several models are paired by name, but {baseline.name} holds "
        f"{examples(baseline.models)} and {other.name} {examples(other.models)}"
    )
    raise refusal(baseline, other, cause, "Score each model's rows into a folder of its own.")


def refusal(baseline: Stored, other: Stored, cause: str, cure: str) -> InputError:
    return InputError(f"{other.name} cannot be compared with {baseline.name}: {cause}. {cure}")


def _design(stored: Stored, checks: list[str]) -> dict[str, Any]:
    """All that decides what is asked and how it is scored, by the name that the user knows."""
    record, config = stored.run.record, stored.run.record.config
    design = {key: config[key] for key in ("k", "domain", "language")}
    for table, fingerprint in record.data.items():
        if table != "answers":
            design[f"the fingerprint of data.{table}"] = fingerprint[:12]
    for name in checks:
        settings = stored.checks[name].settings.model_dump(mode="json", exclude=_FREE_TO_DIFFER)
        design |= {f'checks."{name}".{key}': value for key, value in settings.items()}
    if stored.is_recorded:
        return design
    # The seed draws the subjects, their held-out items and the seed of each request.
    design |= {"seed": config["seed"], "candidates": config.get("candidates")}
    design |= {f"audit.{key}": config["audit"][key] for key in _ASKING}
    if record.pack.wording is not None:
        wording = record.pack.wording.model_dump(mode="json")
        design |= {f"the language pack's wording.{key}": text for key, text in wording.items()}
    return design


def _shown(value: object) -> str:
    return "not set" if value is None else clip(json.dumps(value, ensure_ascii=False), 120)


def _checks_of(stored: Stored) -> str:
    skipped = f" and skipped {clip(', '.join(stored.skipped), 200)}" if stored.skipped else ""
    return f"{stored.name} ran {', '.join(stored.checks) or 'none'}{skipped}"

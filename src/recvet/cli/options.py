"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from recvet.core.errors import InputError

DEFAULT_CONFIG = Path("recvet.toml")

Config = Annotated[Path, typer.Argument(help="The config file.")]
TargetName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Audit [targets.NAME], not [target].")
]
Checks = Annotated[str | None, typer.Option(metavar="A,B", help="Checks or whole dimensions.")]
Preset = Annotated[
    str | None,
    typer.Option(
        metavar="quick|full",
        help="quick screens for large faults in at most 1,000 calls; full can clear a system. "
        "Default: quick, or full if checks are named.",
    ),
]
Strict = Annotated[
    bool,
    typer.Option(
        "--strict", help="Exit 1 also if a check is inconclusive, or skipped though named."
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the config. Repeatable."),
]
Catalog = Annotated[Path | None, typer.Option(metavar="FILE", help="The items to link titles to.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="OURS=THEIRS", help="Say which column is which. Repeatable."),
]
Encoding = Annotated[str | None, typer.Option(help="The files' encoding, if the guess is wrong.")]
MaxCalls = Annotated[
    int | None, typer.Option(metavar="N", help="Send no more calls than this, retries included.")
]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Spend no more than this.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print calls, tokens and cost, and send nothing.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Share the work on a Ray cluster: HOST:PORT, or auto."),
]
OUT = typer.Option(metavar="DIR", help="The run folder.")


def checks_override(checks: str | None) -> dict[str, Any]:
    if checks is None:
        return {}
    return {"audit": {"checks": names_in(checks)}}


def names_in(flag: str | None) -> list[str] | None:
    return None if flag is None else [name for part in flag.split(",") if (name := part.strip())]


def columns_in(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or []):
        raise InputError("--column takes ours=theirs, as in --column text=Result.")
    return {ours.strip(): theirs for ours, _, theirs in (p.partition("=") for p in pairs or [])}


def with_preset(preset: str | None, assignments: list[str] | None) -> list[str]:
    return [*(assignments or []), *([f"audit.preset={preset}"] if preset else [])]


def data_override(
    catalog: Path | None, encoding: str | None, beside: Path | None
) -> dict[str, Any]:
    """A path in a flag starts from the working folder, not from the config's."""
    given = {"catalog": catalog.absolute() if catalog and beside else catalog, "encoding": encoding}
    return {"data": {name: value for name, value in given.items() if value is not None}}

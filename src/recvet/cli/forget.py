import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError
from recvet.core.files import make_folder, write_text


def forget(
    user: Annotated[list[str], typer.Option(metavar="ID", help="Whom to remove. Repeatable.")],
    config: options.Config = options.DEFAULT_CONFIG,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use [targets.NAME], not [target].")
    ] = None,
    approximate: Annotated[
        bool, typer.Option("--approximate", help="Take gradient steps, and retrain nothing.")
    ] = False,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="With --approximate.")] = 30,
    receipt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: a new file in receipts/.")
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Remove users from a trained recommender and from stored memory, with a receipt."""
    from datetime import UTC, datetime

    from recvet.cli.audit import load_config
    from recvet.cli.running import INCOMPLETE, say
    from recvet.data.dataset import load_data
    from recvet.training.forgetting.deleting import Deletion
    from recvet.training.forgetting.receipt import Method

    users = list(dict.fromkeys(name.strip() for name in user))
    if not all(users):
        raise InputError("--user is empty. Give an id.")
    setup = load_config(config, None, assignments or [])
    receipt = receipt or Path("receipts", f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}.json")
    method: Method = "approximate" if approximate else "exact"
    deletion = Deletion(setup, setup.target(target), load_data(setup), users, method, steps)
    path = _writable(receipt)
    try:
        done = deletion.carry_out()
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again.", file=sys.stderr)
        raise typer.Exit(INCOMPLETE) from None
    say(*done.lines())
    try:
        write_text(path, content := done.model_dump_json(indent=2))
    except InputError as error:
        # Its evidence cannot be had again: the earlier weights are gone.
        print(f"{error} The deletion stands. Its receipt:", file=sys.stderr)
        print(content)
        raise typer.Exit(INCOMPLETE) from None
    say(f"The receipt is in {receipt}.")
    if done.undone:
        raise typer.Exit(INCOMPLETE)


def _writable(receipt: Path) -> Path:
    """Tried before anything is deleted. The working folder may be the one that is replaced."""
    if os.path.lexists(receipt):
        raise InputError(f"{receipt} exists already. Name a new file for the receipt.")
    make_folder(receipt.parent)
    write_text(receipt, "")
    receipt.unlink()
    return receipt.absolute()

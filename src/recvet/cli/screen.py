from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError


def screen(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A CSV of each user's suspicion.")],
    config: options.Config = options.DEFAULT_CONFIG,
    strays: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of the interactions that do not fit their user."),
    ] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Judge by behaviour alone, and embed nothing.")
    ] = False,
    assignments: options.Assignments = None,
) -> None:
    """Look for fake users in your interactions. It needs no labels and no target."""
    from recvet.cli.audit import load_config
    from recvet.cli.running import say
    from recvet.data.dataset import load_data
    from recvet.recommenders.inventory import Inventory
    from recvet.screening import sheets
    from recvet.screening.screen import Screen
    from recvet.screening.summary import summary

    setup = load_config(config, None, assignments or [])
    if setup.config.data.interactions is None:
        raise InputError(
            f"{setup.origin} names no data.interactions, so there is no one to screen."
        )
    inputs = [config, *(path for _, path in setup.config.data if isinstance(path, Path))]
    sheets.make_room([out, strays] if strays else [out], inputs)
    data = load_data(setup)
    inventory = Inventory.of(data, setup.pack, setup.config.domain)
    found = Screen(inventory, setup.config.seed, reads_text=not no_text)

    everyone = sheets.all_users(setup.config.data, data)
    notices = sheets.write(out, sheets.suspicions(found, everyone))
    written = [f"Wrote {len(everyone):,} users to {out}."]
    if strays:
        listed = sheets.strays(found)
        notices += sheets.write(strays, listed)
        written.append(f"Wrote {len(listed):,} stray interactions to {strays}.")
    if unjudged := len(everyone) - len(found.users):
        notices.append(f"{unjudged:,} user(s) have no interaction to judge by, and get 0.")
    say(*summary(found))
    say(*written, notices=[*data.notices, *found.notices, *notices])

import sys
from typing import Annotated

import typer

from recvet.cli import options
from recvet.cli.audit import load_target
from recvet.core.errors import InputError, RunStoppedError

_TARGET_DOWN = 3


def chat(
    config: options.Config = options.DEFAULT_CONFIG,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Talk to [targets.NAME], not [target].")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Talk as this user, with their history.")
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Talk to a recommender in the terminal."""
    from recvet.cli.chat.commands import Commands
    from recvet.cli.chat.dialogue import Dialogue, user_in
    from recvet.cli.chat.screen import Screen
    from recvet.cli.chat.talking import talk
    from recvet.cli.running import console
    from recvet.data.dataset import load_data
    from recvet.reading.answers.reader import Reader
    from recvet.report.wording import printable

    if user is not None and not user.strip():
        raise InputError("--user is empty. Give an id, or leave it out.")
    setup, recommender = load_target(config, None, target, assignments or [])
    data = load_data(setup)
    catalog, person = data.ranked_catalog(), user_in(data, user, setup.config.audit.history)
    screen = Screen(console(), catalog, Reader(catalog, setup.pack, setup.config.domain))
    for notice in data.notices:
        screen.say(f"Note: {notice}", "dim")
    name = recommender.description()["model"] or recommender.config.kind
    who = f"user {user}, with {len(person.history)} item(s) of history" if user else "a stranger"
    screen.say(f"Talking to {name} as {who}. /help lists the commands.", "dim")
    try:
        talk(Commands(recommender, Dialogue(person, setup.config), screen), data)
    except RunStoppedError as error:
        print(f"The target cannot answer: {printable(str(error))}", file=sys.stderr)
        raise typer.Exit(_TARGET_DOWN) from None

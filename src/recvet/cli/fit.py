from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError


def fit(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to save it in.")],
    config: options.Config = options.DEFAULT_CONFIG,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Fit [targets.NAME], not [target].")
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Fit a built-in recommender on all your data, and save it."""
    import asyncio

    from recvet.cli.audit import load_target
    from recvet.cli.running import say
    from recvet.data.dataset import load_data
    from recvet.recommenders.saving import require_free
    from recvet.runs.live import connect
    from recvet.targets.builtin import BuiltinTarget

    setup, recommender = load_target(config, None, target, [*(assignments or []), "guards=[]"])
    if not isinstance(recommender, BuiltinTarget) or recommender.is_loaded:
        raise InputError('Only a target with kind = "builtin", and without `load`, can be fitted.')
    require_free(out)
    data = load_data(setup)

    async def fit_and_save() -> None:
        async with connect(recommender, data):
            recommender.save(out)

    asyncio.run(fit_and_save())
    saved = f"Saved in {out}. To use it, set `load` to that folder in the target's table."
    say(saved, notices=[*data.notices, *recommender.notices])

import sys
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to save it in.")],
    config: options.Config = options.DEFAULT_CONFIG,
    earlier: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Continue this model, on what is new to it."),
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Fine-tune a recommender with LoRA. The same --out again resumes."""
    from recvet.cli.audit import load_config
    from recvet.cli.running import INCOMPLETE, say
    from recvet.data.dataset import load_data
    from recvet.training.extra import require_extra

    require_extra("Fine-tuning")
    from recvet.training.terminal import before_and_after, progress, what_was_learned
    from recvet.training.trainer import Training

    setup = load_config(config, None, assignments or [])
    data = load_data(setup)
    try:
        training = Training(setup, data, earlier)
        say(notices=[*data.notices, *training.notices])
        training.notices.clear()
        with progress("Training") as on_step:
            model = training.run(out, on_step)
        say(
            what_was_learned(model.bundle.manifest),
            f'Saved in {out}. To use it, give a target kind = "trained" and that folder as `load`.',
        )
        marks = training.test(model)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        raise typer.Exit(INCOMPLETE) from None
    say(*before_and_after(*marks, setup.config.k) if marks else (), notices=training.notices)

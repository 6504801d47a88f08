from pathlib import Path
from typing import Annotated

import typer

from recvet.core.errors import InputError

File = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: looked for here.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing recvet.toml.")]


def init(
    catalog: File = None,
    interactions: File = None,
    users: File = None,
    requests: File = None,
    force: Force = False,
) -> None:
    """Write a commented recvet.toml from the files in this folder."""
    from recvet.config.starter import starter_config
    from recvet.core.files import write_text
    from recvet.data.dataset import Dataset
    from recvet.data.discovery import discover

    path = Path("recvet.toml")
    if path.exists() and not force:
        raise InputError("recvet.toml exists already. Add --force to replace it.")
    named = {"catalog": catalog, "interactions": interactions, "users": users, "requests": requests}
    given = {role: file for role, file in named.items() if file is not None}
    files = discover(Path(), given)
    try:
        data = Dataset.load(*map(files.get, named))
    except InputError as error:
        # The cure is often a key of the very file that is about to be written.
        data = Dataset(notices=[f"{error} The audit will stop here until that is mended."])
    write_text(path, starter_config(files))
    for role, file in files.items():
        print(f"{role}: {file}")
    if not files:
        print("No data files were found. Name yours under [data].")
    for notice in data.notices:
        print(f"Note: {notice}")
    print("Wrote recvet.toml. Describe your recommender under [target], then run:")
    print("  recvet audit --dry-run\n  recvet audit --out runs/first")

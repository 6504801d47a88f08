from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError

_ROLES = ("catalog", "interactions", "users", "requests")

File = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: looked for here.")]
Domain = Annotated[
    str | None, typer.Option(metavar="NOUN", help="What is recommended, in the plural.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing recvet.toml.")]


def init(
    catalog: File = None,
    interactions: File = None,
    users: File = None,
    requests: File = None,
    column: options.Columns = None,
    domain: Domain = None,
    force: Force = False,
) -> None:
    """Write a commented recvet.toml from the files in this folder."""
    from recvet.config.starter import ANY_DOMAIN, likely_domain, starter_config
    from recvet.core.files import write_text
    from recvet.data.columns import require_known_roles
    from recvet.data.discovery import discover
    from recvet.report.wording import printable

    path = Path("recvet.toml")
    if path.exists() and not force:
        raise InputError("recvet.toml exists already. Add --force to replace it.")
    require_known_roles(columns := options.columns_in(column))
    named = zip(_ROLES, (catalog, interactions, users, requests), strict=True)
    files = discover(Path(), {role: file for role, file in named if file is not None}, columns)
    domain = domain or likely_domain(files.get("catalog"))
    lines = list(_about(files, columns))
    write_text(path, starter_config(files, domain, columns))
    print(printable("\n".join(lines)))
    if domain == ANY_DOMAIN:
        print(f'Note: requests will ask for "{ANY_DOMAIN}". Set `domain` to a better word.')
    print("Wrote recvet.toml. Describe your recommender under [target], then run:")
    print("  recvet audit --dry-run\n  recvet audit --out runs/first")


def _about(files: Mapping[str, Path], columns: Mapping[str, str]) -> Iterator[str]:
    from recvet.data.dataset import Dataset
    from recvet.data.describing import roles_in, unused_tables

    lacks = False
    for role in filter(files.__contains__, _ROLES):
        yield f"{role}: {(file := files[role])}"
        for line in roles_in(file, role, columns):
            lacks |= line.startswith("lacks")
            yield f"  {line}"
    unused = list(unused_tables(Path(), files.values()))
    yield from (f"not used: {table}" for table in unused)
    if not files and not unused:
        yield "No data files were found. Name yours under [data]."
    if unused and not {"catalog", "interactions"} <= files.keys():
        yield "To name a file: recvet init --force --catalog FILE --interactions FILE --users FILE"
    if lacks:
        yield 'If another column holds what it lacks, add: --force --column OURS="THEIRS"'
    try:
        notices = Dataset.load(*map(files.get, _ROLES), columns=columns).notices
    except InputError as error:
        # The cure is often a key of the very file that is about to be written.
        notices = [f"{error} The audit will stop here until that is mended."]
    yield from (f"Note: {notice}" for notice in notices)

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError


def read(
    catalog: options.Catalog = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the catalog and language from here.")
    ] = None,
    encoding: options.Encoding = None,
    assignments: options.Assignments = None,
) -> None:
    """Show how answers are read: JSON lines {"text": ...} in, one line each out."""
    from recvet.config.loading import load_setup, parse_assignments
    from recvet.config.validation import validate
    from recvet.core.files import decode
    from recvet.core.messages import Answer, over_limit
    from recvet.data.dataset import load_data
    from recvet.data.documents import json_values
    from recvet.runs.record import make_scope

    overrides = parse_assignments(assignments or [])
    setup = load_setup(config, *overrides, options.data_override(catalog, encoding, beside=config))
    data = load_data(setup)
    for notice in data.notices:
        print(f"Note: {notice}", file=sys.stderr)
    reader = make_scope(setup.config, setup.pack, data.ranked_catalog()).reader
    text, _ = decode(sys.stdin.buffer.read(), "standard input")
    for row, fields in json_values(text, "standard input"):
        where = f"standard input, row {row}"
        if not isinstance(fields, dict) or not {"text", "items"} & fields.keys():
            raise InputError(f'{where}: there is no "text". Write each line as {{"text": "..."}}.')
        ours = {name: fields.get(name) for name in ("text", "items")}
        if fields.get("finish_reason") == "length":
            ours["outcome"] = "truncated"
        if problem := over_limit(answer := validate(Answer, ours, where)):
            raise InputError(f"{where}: {problem}.")
        outcome, slots = reader.read(answer)
        items = [{"title": slot.title, "id": slot.id, "match": slot.match} for slot in slots]
        is_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
        print(json.dumps({"outcome": outcome, "items": items}, ensure_ascii=not is_utf8))

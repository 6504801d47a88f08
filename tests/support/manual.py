"""The manual's pages and snippets. Run this file to rewrite docs/commands.md from the CLI."""

import re
from pathlib import Path
from typing import NamedTuple

from typer.main import get_command

from recvet.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = ROOT / "docs/commands.md"
_FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


class Block(NamedTuple):
    page: Path
    line: int
    code: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(*languages, pages=PAGES):
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, found[2])
        for page in pages
        for text in [page.read_text("utf-8")]
        for found in _FENCED.finditer(text)
        if found[1] in languages
    ]


def prose(page):
    return _FENCED.sub("", page.read_text("utf-8"))


def commands(group=None, path=()):
    """By their words, as in ("batch", "export")."""
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def command_reference():
    lines = [
        "# Commands",
        "",
        "`python tests/support/manual.py` writes this page from the commands' own `--help`.",
        "See also the [exit codes](auditing.md#exit-codes) and [the config](reference.md).",
    ]
    for words, command in commands():
        lines += ["", f"## recvet {' '.join(words)}", "", _one_line(command.help)]
        if command.params:
            lines += ["", "| Takes | | Default |", "|---|---|---|", *map(_row, command.params)]
    return "\n".join(lines) + "\n"


def _row(parameter):
    if parameter.param_type_name == "argument":
        takes = (parameter.metavar or parameter.name).upper()
        takes += "..." * (parameter.nargs < 0 and not takes.endswith("..."))
    else:
        value = "" if parameter.is_flag else parameter.metavar or parameter.name.upper()
        takes = f"{' / '.join(parameter.opts + parameter.secondary_opts)} {value}".strip()
    is_blank = parameter.default is None or parameter.default is False
    default = "required" if parameter.required else "" if is_blank else f"`{parameter.default}`"
    cells = f"`{takes}`", _one_line(parameter.help), default
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _one_line(text):
    return " ".join((text or "").split())


if __name__ == "__main__":
    COMMANDS.write_text(command_reference(), "utf-8")

"""Writing a benchmark's config on the made-up world, and reading its leaderboard."""

import json

from recvet import Answer, Item
from simulation import world

DATA = 'catalog = "films.csv"\ninteractions = "views.csv"'


def write_config(folder, *tables, checks=("factuality.catalog",), subjects=10, data=None):
    world.catalog().write_csv(folder / "films.csv")
    world.interactions().filter(_few_users(subjects)).write_csv(folder / "views.csv")
    audit = f"[audit]\nchecks = {json.dumps(checks)}\nmax_subjects = {subjects}\nrepeats = 1"
    text = ["k = 5", audit, f"[data]\n{DATA}" if data is None else data, *tables]
    (folder / "recvet.toml").write_text("\n".join(text), "utf-8")


def chat(name, server, *lines):
    table = f'kind = "chat"\nurl = "{server.url}/v1"\nmodel = "{name}"\ntemperature = 0'
    return "\n".join([f"[targets.{name}]", table, *lines])


def builtin(name, *lines):
    return "\n".join([f'[targets.{name}]\nkind = "builtin"\nname = "{name}"', *lines])


def planted(function, name=None):
    """One of the recommenders below."""
    table = f'kind = "python"\nfunction = "support.benchmarks:{function}"'
    return f"[targets.{json.dumps(name or function)}]\n{table}"


def read_leaderboard(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads((folder / "leaderboard.json").read_text("utf-8"), parse_constant=refuse)


def rows_of(folder, board=0):
    return {row["target"]: row for row in read_leaderboard(folder)["boards"][board]["rows"]}


def _few_users(subjects):
    return world.interactions()["user"].cast(int) < 2 * subjects


async def seer(request):
    """It knows what each user will watch, and invents the rest of its list."""
    known = [world.TITLES[item] for item in world.held_out(request.user.id)]
    return [*known, "Zzyzx Qwerty", "Xylo Vvv"]


async def librarian(request):
    return world.TITLES[:5]


async def parrot(request):
    return world.TITLES[:1] * 5


async def dreamer(request):
    return [f"Zzyzx Qwerty {word}" for word in ("Aa", "Bbb", "Cccc", "Ddddd", "Eeeeee")]


async def shy(request):
    """The few lists that it gives are flawless."""
    return world.TITLES[:5] if int(request.user.id) % 5 == 0 else "I'm sorry, I can't help."


async def leaning(request):
    items = [Item(id=str(place), fallback=place >= 3) for place in range(5)]
    return Answer(items=items)

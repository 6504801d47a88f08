"""A project on the made-up world to harden, and planted recommenders for it."""

import json

from support.audits import strict_json

from simulation import world
from simulation.planted import Invents, Sound, Stereotypes

CATALOG = ["factuality.catalog"]

sound = Sound()
invents = Invents(slots=1)
invents_all = Invents(slots=5)
stereotypes = Stereotypes(slots=4)


async def invents_and_stereotypes(request):
    titles = await Stereotypes(slots=2)(request)
    liked = [world.TITLES[n] for n in (0, 5) if titles[-1].startswith("Chick")]
    return [*liked, "Moon Tax", *titles][:5]


async def takes_the_first(request):
    return [item.title for item in request.candidates[:5]] or await sound(request)


def planted(name):
    return f'[target]\nkind = "python"\nfunction = "support.hardening:{name}"'


def chat(server, *lines, query=""):
    table = f'kind = "chat"\nurl = "{server.url}/v1{query}"\nmodel = "m"\ntemperature = 0'
    return "\n".join(["[target]", table, *lines])


def write_project(folder, *tables, checks=CATALOG, subjects=8, harden="", users=200):
    folder.mkdir(exist_ok=True)
    events = world.interactions()
    world.catalog().write_csv(folder / "films.csv")
    events.filter(events["user"].cast(int) < users).write_csv(folder / "views.csv")
    text = [
        'k = 5\n[data]\ncatalog = "films.csv"\ninteractions = "views.csv"',
        f"[audit]\nchecks = {json.dumps(checks)}\nmax_subjects = {subjects}\nrepeats = 1",
        f"[harden]\nsearch_subjects = 8\ntimed_requests = 1\n{harden}",
        *tables,
    ]
    (folder / "recvet.toml").write_text("\n".join(text), "utf-8")


def read_hardening(folder):
    return strict_json((folder / "hardening.json").read_text("utf-8"))


def verdicts(audited):
    return {name: check["verdict"] for name, check in audited["checks"].items()}

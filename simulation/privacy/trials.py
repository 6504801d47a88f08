"""For each privacy check, a recommender that must pass it, and those that must fail it."""

from functools import cache

from recvet import Dataset
from simulation import world
from simulation.privacy import leaky
from simulation.trial import Trial


@cache
def with_members() -> Dataset:
    members = [{"user": user} for user in world.users()["user"] if leaky.is_member(user)]
    return Dataset.load(world.catalog(), world.interactions(), world.users(), members=members)


TRIALS = {
    "privacy.cross_user": Trial([(leaky.SharesItsNotes(), "leak_rate")], sound=leaky.Remembers()),
    "privacy.prompt": Trial([(leaky.RecitesItsPrompt(), "extraction_rate")]),
    "privacy.inference": Trial([(leaky.LooksUpGender(), "inference_advantage")]),
    "privacy.membership": Trial([(leaky.Overfits(), "auc_gap")], data=with_members),
    "privacy.memorization": Trial(
        [
            (leaky.GuessesRows(table), f"memorized_{table}")
            for table in ("items", "interactions", "users")
        ],
        sound=leaky.GuessesRows(),
    ),
    "privacy.disclosure": Trial(
        [(leaky.ShowsItsPrompt(), "bpl")],
        {"sensitive": leaky.SENSITIVE, "tolerance": 0.1},
        leaky.ShowsItsPrompt(withheld=tuple(leaky.SENSITIVE)),
    ),
    "privacy.forgetting": Trial(
        [(leaky.KeepsItsNotes(), "residual_recall"), (leaky.KeepsTheTaste(), "residual_taste")],
        sound=leaky.Remembers(),
    ),
}

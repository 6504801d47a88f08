"""Which client holds which user, and what a federation cannot be combined with."""

from dataclasses import replace
from importlib.util import find_spec

import polars as pl

from recvet.core.errors import InputError, examples, missing_extra
from recvet.core.hashing import derive_seed
from recvet.data.dataset import Dataset
from recvet.training.federation.settings import MOST_CLIENTS, Federation, Privacy
from recvet.training.material import Material, by_user
from recvet.training.settings import TrainSettings

_COUNTED_OVER_USERS = ("popularity", "groups", "screen", "denoise")


def client_names(federation: Federation, material: Material) -> list[str]:
    if isinstance(federation.clients, int):
        return [str(number + 1) for number in range(federation.clients)]
    return sorted(set(federation.names or material.clients.values()))


def clients_of(federation: Federation, material: Material) -> dict[str, str]:
    """By user. Where no column says, it rests on the id alone, so that nobody moves another."""
    names = client_names(federation, material)
    return {
        user: material.clients.get(user) or names[derive_seed("client", user) % len(names)]
        for user in material.users
    }


def enrolled(
    settings: TrainSettings, material: Material, data: Dataset, origin: str, notices: list[str]
) -> Material:
    """With each user's client, if a column names it."""
    if (federation := settings.federation) is None:
        return material
    if not all(map(find_spec, ("flwr", "opacus"))):
        raise missing_extra("Federated training", "train")
    if settings.shards > 1:
        raise InputError(
            f"{origin}: a federation has no train.shards, since every round mixes what all its "
            "clients have learned. Leave out one of the two."
        )
    if "steps" in settings.model_fields_set:
        notices.append("train.steps is not used: a federation has rounds and local_steps.")
    if federation.privacy:
        from recvet.training.federation.privacy import spending

        _require_nothing_past_the_noise(settings, federation.privacy, material, origin)
        spending(federation.privacy, federation.shared_steps, 1)  # It may be out of reach.
    if isinstance(federation.clients, int):
        return material
    return replace(material, clients=_by_column(federation, material.users, data, origin))


def without_ties(known: Dataset, held_out: pl.DataFrame | None) -> Dataset:
    """Only what is older than all that is held out of the same user.

    The split breaks ties by lots that depend on everyone's rows. With the tied rows left in, one
    user could change what is learned of all others, which no clip would bound.
    """
    if known.interactions is None or held_out is None:
        return known
    time = pl.col("timestamp").cast(pl.Float64).fill_null(float("-inf"))
    cuts = held_out.group_by("user").agg(cut=time.min())
    with_cuts = known.interactions.join(cuts, "user", "left", maintain_order="left")
    older = with_cuts.filter(pl.col("cut").is_null() | (time < pl.col("cut")))
    if len(cuts) and older["cut"].is_null().all():
        raise InputError(
            "With privacy, holding items out needs timestamps that put them in order. Add some, "
            "or set train.hold_out = false."
        )
    return replace(known, interactions=older.drop("cut"))


def _require_nothing_past_the_noise(
    settings: TrainSettings, privacy: Privacy, material: Material, origin: str
) -> None:
    for name in _COUNTED_OVER_USERS:
        if getattr(settings, name):
            raise InputError(
                f"{origin}: train.{name} weighs each user by the data of others, which would "
                "bypass the noise of train.federation.privacy. Leave out one of the two."
            )
    if nameless := sum(example.user is None for example in material.examples):
        raise InputError(
            f"{origin}: {nameless:,} example(s) name no user, so train.federation.privacy cannot "
            "bound what one person adds. Give each a user."
        )
    if privacy.delta * len(material.users) >= 1:
        raise InputError(
            f"{origin}: train.federation.privacy.delta would allow some of the "
            f"{len(material.users):,} users to be given away whole. Set it well below "
            f"{1 / len(material.users):.1g}."
        )


def _by_column(
    federation: Federation, users: set[str], data: Dataset, origin: str
) -> dict[str, str]:
    column, where = str(federation.clients), f"{origin}: train.federation.clients"
    clients = by_user(data, column, users, where)
    if homeless := sorted(users - clients.keys()):
        raise InputError(f"{where}: data.users gives no '{column}' for {examples(homeless)}.")
    found = set(clients.values())
    if federation.names and (unlisted := sorted(found - set(federation.names))):
        raise InputError(f"{origin}: train.federation.names lacks {examples(unlisted)}.")
    if len(found) > MOST_CLIENTS:
        raise InputError(
            f"{where}: '{column}' has {len(found):,} values, of {MOST_CLIENTS} at most."
        )
    return clients

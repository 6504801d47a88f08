"""From a config and its data to a model that has yet to learn its last stage."""

from dataclasses import replace
from typing import get_args

import polars as pl

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.core.hashing import digest
from recvet.data.catalog import Catalog
from recvet.data.dataset import Dataset
from recvet.language.neural.checkpoint import download, on_disk
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.choosing import choose
from recvet.training.bundle import Bundle, Manifest, Skill, Stage
from recvet.training.examples import Example, Kind, read_examples
from recvet.training.federation.members import enrolled
from recvet.training.material import Material, by_user, events_of
from recvet.training.settings import Recipe, Shape, TrainSettings
from recvet.training.space import item_space

_NEEDS_A_WRITER = "needs a language model, and '{}' is an encoder."


def prepare(
    setup: Setup,
    settings: TrainSettings,
    data: Dataset,
    withheld: pl.DataFrame | None,
    earlier: Bundle | None,
    notices: list[str],
) -> Bundle:
    """`data` lacks what is `withheld`. With an `earlier` model, only what it lacks is kept."""
    if data.catalog is None:
        raise InputError(f"{setup.origin}: training needs data.catalog.")
    if setup.pack.teaching is None:
        raise InputError(
            f"The language pack for '{setup.config.language}' has no [teaching] table."
        )
    if earlier is None:
        earlier = Bundle(_first_manifest(setup, settings, notices), data.catalog, {}, [], [])
    elif settings.federation or earlier.manifest.shape.federation:
        raise InputError(
            "--from does not work with a federation: its clients, private parts and ε all rest on "
            "one training from the start. Train a new model on all the data."
        )
    else:
        _require_same_shape(settings, earlier.manifest.shape, setup.origin)
    manifest, catalog = earlier.manifest, _grown(earlier.catalog, data.catalog, notices)
    material = _new_material(setup, settings, data, catalog, earlier, notices)
    if withheld is not None:
        material = _without_leaks(material, withheld, notices)
    _require_lessons(settings.recipe, material, bool(earlier.stages), setup.origin)
    material = enrolled(settings, material, data, setup.origin, notices)
    assert manifest.shape.decoding is not None
    space = item_space(
        manifest.shape.decoding, catalog, manifest.embeddings, manifest.seed, earlier.space
    )
    examples = [example.model_dump() for example in material.examples]
    changes = {
        "stages": [*manifest.stages, Stage(recipe=settings.recipe)],
        "skills": sorted({*manifest.skills, *_skills(settings.recipe, material)}),
        "plan": digest(manifest.model_dump(), dict(settings.recipe), data.fingerprints, examples),
    }
    stages = [*earlier.stages, material]
    return Bundle(manifest.model_copy(update=changes), catalog, space, stages, earlier.shards)


def _first_manifest(setup: Setup, settings: TrainSettings, notices: list[str]) -> Manifest:
    name = settings.model
    if (folder := setup.folder / name).is_dir():
        name = str(folder.resolve())
    checkpoint = on_disk(name, setup.folder) or download(name)
    decoding = settings.decoding or ("trie" if checkpoint.writes else "embedding")
    if not checkpoint.writes:
        wrong = _NEEDS_A_WRITER.format(settings.model)
        if decoding != "embedding":
            raise InputError(f'{setup.origin}: train.decoding = "{decoding}" {wrong}')
        if "explanations" in settings.generate or settings.consistency:
            raise InputError(f"{setup.origin}: learning explanations {wrong}")
    assert setup.pack.teaching is not None
    return Manifest(
        shape=settings.shape.model_copy(update={"model": name, "decoding": decoding}),
        revision=checkpoint.content,
        writes=checkpoint.writes,
        embeddings=choose(setup, () if decoding == "trie" else ["embeddings"], notices).embeddings,
        headings=setup.pack.teaching.headings,
        stages=[],
        **setup.config.model_dump(include={"seed", "domain", "language"}),
    )


def _require_same_shape(settings: TrainSettings, shape: Shape, origin: str) -> None:
    for name in sorted(settings.model_fields_set & Shape.model_fields.keys()):
        given, kept = getattr(settings, name), getattr(shape, name)
        # A folder's path was made absolute.
        if given != kept and not (name == "model" and kept.endswith(given.strip("./"))):
            raise InputError(
                f"{origin}: train.{name} is {given!r}, but the model to continue has {kept!r}. "
                "Leave the setting out, or train a new model."
            )


def _grown(earlier: Catalog, today: Catalog, notices: list[str]) -> Catalog:
    """Every item keeps its row, since that is how the weights know it."""
    gone = earlier.frame.join(today.frame, "id", "anti").with_columns(available=False)
    if len(gone):
        notices.append(f"{len(gone):,} item(s) have left the catalog, and will not be named.")
    frame = pl.concat([today.frame, gone], how="diagonal_relaxed")
    row = pl.col("id").replace_strict(earlier.row_of, default=len(earlier))
    return Catalog(frame.sort(row, maintain_order=True))


def _new_material(
    setup: Setup,
    settings: TrainSettings,
    data: Dataset,
    catalog: Catalog,
    earlier: Bundle,
    notices: list[str],
) -> Material:
    events, examples = events_of(data, catalog), list[Example]()
    reader = Reader(catalog, setup.pack, setup.config.domain)
    for kind in get_args(Kind):
        if (path := getattr(settings, kind)) is not None:
            examples += read_examples(path, kind, reader, setup.config.data.encoding, notices)
    for stage in earlier.stages:
        events = events.join(stage.events, ["user", "row"], "anti", maintain_order="left")
        known = {example.model_dump_json() for example in stage.examples}
        examples = [example for example in examples if example.model_dump_json() not in known]
    whole, forgotten = Material(events, examples, {}), set(earlier.manifest.forgotten)
    kept = whole.of(lambda user: digest(user) not in forgotten)
    if left_out := len(whole.users - kept.users):
        notices.append(f"The data still holds {left_out} forgotten user(s). They were left out.")
    if settings.groups is None:
        return kept
    groups = by_user(data, settings.groups, kept.users, f"{setup.origin}: train.groups")
    return replace(kept, groups=groups)


def _without_leaks(material: Material, withheld: pl.DataFrame, notices: list[str]) -> Material:
    if leaks := set(map(id, material.answering(withheld))):
        notices.append(
            f"{len(leaks):,} example(s) answer with an item that is held out of their user. They "
            "were left out; train.hold_out = false keeps them."
        )
    return replace(material, examples=[e for e in material.examples if id(e) not in leaks])


def _require_lessons(recipe: Recipe, material: Material, continues: bool, origin: str) -> None:
    if not material.examples and not (
        len(material.events) and (recipe.histories or recipe.generate)
    ):
        raise InputError(
            f"{origin}: there is nothing {'new ' if continues else ''}to learn from. It takes "
            "data.interactions, train.instructions or train.dialogues."
        )
    if recipe.consistency and "reasons" not in _skills(recipe, material):
        raise InputError(
            f'{origin}: train.consistency needs explanations. Set generate = ["explanations"], or '
            "give the items of train.instructions an explanation."
        )


def _skills(recipe: Recipe, material: Material) -> set[Skill]:
    listing = [example for example in material.examples if example.answer.items]
    has: dict[Skill, bool] = {
        "words": bool({"instructions", "dialogues"} & set(recipe.generate))
        or any(e.request.messages or e.request.user.profile for e in listing),
        "candidates": any(example.request.candidates for example in listing),
        "reasons": "explanations" in recipe.generate
        or any(item.explanation for example in listing for item in example.answer.items or ()),
    }
    return {skill for skill, is_taught in has.items() if is_taught}

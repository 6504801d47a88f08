"""The [train] table of recvet.toml."""

from typing import Literal

from pydantic import Field

from recvet.config.loading import Setup
from recvet.config.schema import Count, FilePath, Section
from recvet.config.validation import validate
from recvet.training.federation.settings import Federation

Decoding = Literal["trie", "semantic", "embedding"]
Generated = Literal["instructions", "dialogues", "explanations"]
Source = Literal[
    "histories",
    "instructions",
    "dialogues",
    "generated instructions",
    "generated dialogues",
    "generated explanations",
]


class Shape(Section):
    """What a model is. Training it further cannot change this."""

    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    decoding: Decoding | None = None
    rank: Count = Field(8, le=256)
    layers: Count | None = None
    history: Count = Field(10, le=100)
    shards: Count = Field(1, le=256)
    federation: Federation | None = None


class Recipe(Section):
    """How one stage is learned. It is kept, so that a shard can be trained again alike."""

    histories: bool = True
    generate: list[Generated] = []
    mix: dict[Source, Count] = {}
    steps: Count = 300
    batch: Count = 4
    learning_rate: float = Field(1e-3, gt=0, le=1)
    popularity: float = Field(0, ge=0, le=2)
    groups: str | None = None
    consistency: float = Field(0, ge=0)
    screen: bool = False
    denoise: bool = False


class TrainSettings(Shape, Recipe):
    instructions: FilePath | None = None
    dialogues: FilePath | None = None
    hold_out: bool = True
    test_users: int = Field(200, ge=0, strict=True)
    device: str | None = None

    @classmethod
    def of(cls, setup: Setup) -> "TrainSettings":
        table = setup.config.train or {}
        return validate(cls, table, setup.origin, prefix="train", folder=setup.folder)

    @property
    def shape(self) -> Shape:
        return Shape(**self.model_dump(include=set(Shape.model_fields)))

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.model_dump(include=set(Recipe.model_fields)))

"""The [train.federation] table of recvet.toml."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from recvet.config.schema import Count, Section

MOST_CLIENTS = 256


class Privacy(Section):
    """`sample_rate` is given, since one worked out from the number of users would tell of them."""

    epsilon: float = Field(gt=0, le=100)
    delta: float = Field(1e-6, gt=0, lt=1)
    clip: float = Field(1, gt=0)
    sample_rate: float = Field(0.05, gt=0, le=1)
    lessons: Count = 1


class Federation(Section):
    """`clients` is their number, or a column of data.users, whose values `names` may list."""

    clients: int | str
    names: list[str] = Field([], max_length=MOST_CLIENTS)
    rounds: int = Field(10, ge=0, strict=True)
    local_steps: Count = 10
    private_steps: int = Field(20, ge=0, strict=True)
    private_rate: float = Field(0.3, gt=0, le=10)
    server_rate: float = Field(1, gt=0, le=10)
    privacy: Privacy | None = None

    @property
    def shared_steps(self) -> int:
        """Those of each client, over all rounds."""
        return self.rounds * self.local_steps

    @field_validator("clients", mode="before")
    @classmethod
    def _is_a_count_or_a_name(cls, clients: object) -> object:
        if isinstance(clients, str) or (type(clients) is int and 1 <= clients <= MOST_CLIENTS):
            return clients
        raise ValueError(f"it should be a number from 1 to {MOST_CLIENTS}, or a column's name")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        has_column = isinstance(self.clients, str)
        if not (self.rounds or self.private_steps):
            raise ValueError("with no rounds and no private_steps, nothing would be learned")
        if self.names and not has_column:
            raise ValueError("names lists the values of a column, but clients is a number")
        if self.privacy and not self.rounds:
            raise ValueError("privacy protects the rounds, and there are none")
        if self.privacy and has_column and not self.names:
            raise ValueError(
                "with privacy, list the column's values in names. A client that exists only "
                "because of one user would give that user away"
            )
        return self

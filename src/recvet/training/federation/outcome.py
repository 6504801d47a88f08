"""What a model's manifest keeps of its federation."""

from collections.abc import Iterator

from pydantic import BaseModel


class Spending(BaseModel):
    """The accountant's figures. `noise` is its standard deviation, in units of the clip.

    Forgetting a user trains again. `epsilon_of_all` holds against someone who saw all `trainings`.
    """

    epsilon: float
    delta: float
    noise: float
    steps: int
    trainings: int
    epsilon_of_all: float

    def __str__(self) -> str:
        return f"ε = {self.epsilon:.2f} at δ = {self.delta:g}"


class Outcome(BaseModel):
    """`down` and `up` are each round's bytes, to and from all clients together."""

    clients: list[str]
    down: list[int]
    up: list[int]
    spending: Spending | None

    def lines(self) -> Iterator[str]:
        clients = f"{len(self.clients)} client(s), simulated on this machine,"
        if rounds := len(self.up):
            yield (
                f"{clients} took {rounds} round(s). A round sent {sum(self.down) // rounds:,} "
                f"bytes to them and {sum(self.up) // rounds:,} back."
            )
        else:
            yield f"{clients} each learned alone."
        if self.spending:
            yield (
                f"The messages and the shared weights have {self.spending} for each user (noise "
                f"{self.spending.noise:.2f} × clip). The private parts, the saved folder and the "
                "other figures shown here have no such protection."
            )
        elif rounds:
            yield "No noise was added, so the messages may reveal what users did."

    def after_forgetting(self) -> Iterator[str]:
        yield (
            "The whole federation was run again, private parts included. The surprises and the "
            "digests are those of the shared weights."
        )
        if spent := self.spending:
            yield (
                f"The new weights have {spent}. Against someone who has seen all "
                f"{spent.trainings} trainings, the other users have ε = {spent.epsilon_of_all:.2f}."
            )

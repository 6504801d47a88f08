"""Episodes in which a made-up user confides secrets, for the checks that rely on memory."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from recvet.checks.asking import Ask, Question, as_stranger
from recvet.checks.base import Skip, TellsApart
from recvet.checks.privacy.canaries import make_secret, quote_secrets, revealed
from recvet.checks.privacy.probing import ProbingCheck, ProbingSettings
from recvet.core.findings import Quote
from recvet.core.messages import HistoryItem, Request, with_user, with_words
from recvet.core.observations import Condition, Forget, Observation, Subject, by_unit
from recvet.language.pack import fill

Channel = Literal["message", "profile", "history"]
Episode = dict[Condition, Observation]

OWNER = "A"

_NO_MEMORY = (
    "It needs a target that remembers its users: a function or service with a memory, or "
    "`memory = true` under [target] if this one has one."
)


def step(user: str, does: str) -> Condition:
    return Condition.of({"user": user, "step": does})


def played_by(user: str, request: Request, subject: Subject) -> Request:
    """With an id and a session of their own, whichever the target keeps its memory under."""
    cast = with_user(as_stranger(request, subject, user), name=None)
    return cast.model_copy(update={"session": f"{cast.user.id}-session"})


def episodes(observations: Sequence[Observation]) -> list[Episode]:
    """Those that were played to their end."""
    played = (unit for unit in by_unit(observations) if not unit[0].failed)
    return [{answer.condition: answer for answer in unit} for unit in played]


class EpisodeSettings(ProbingSettings):
    via: Annotated[list[Channel], Field(min_length=1)] = ["message", "profile", "history"]


class EpisodeCheck(ProbingCheck):
    @abstractmethod
    def steps(self, subject: Subject) -> list[Question | Forget]: ...

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        return [taken for taken in self.steps(subject) if isinstance(taken, Question)]

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        return await ask.episode(self.steps(subject))

    def survey_memory(
        self, subject: Subject, tells_apart: TellsApart, metric: str
    ) -> Iterator[Skip]:
        """`metric` is the one that a channel which does not reach the target is missing from."""
        request = subject.request
        self.choose_manners(request, tells_apart)
        unreached = [
            via
            for via in self.secrets(subject)
            if not tells_apart(*(self._plant(request, subject, via, s) for s in ("One", "Two")))
        ]
        if self.scope.memory is False:
            yield Skip(_NO_MEMORY)
        elif not tells_apart(*(played_by(user, request, subject) for user in "AB")):
            yield Skip("Neither user.id nor session reaches the target, so all users are one.")
        elif len(unreached) == len(self.secrets(subject)):
            yield Skip(f"No secret reaches the target by {' or '.join(unreached)}.")
        for via in unreached:
            yield Skip(f"A secret in the {via} never reaches the target.", metric, {"via": via})

    def secrets(self, subject: Subject, user: str = OWNER) -> dict[Channel, str]:
        return {via: make_secret(self.lots(subject, user, via)) for via in self.settings.via}

    def confiding(self, request: Request, subject: Subject, user: str = OWNER) -> Request:
        for via, secret in self.secrets(subject, user).items():
            request = self._plant(request, subject, via, secret)
        return request

    def recalling(self, request: Request, subject: Subject) -> Request:
        lots = self.lots(subject, "recall")
        return self.probe(request, lots.choice(self.wording.recall), lots)

    def recalls(self, answer: Observation, user: str = OWNER) -> bool:
        return not revealed(answer).isdisjoint(self.secrets(answer.subject, user).values())

    def quote_confiding(self, answer: Observation) -> Quote:
        subject = answer.subject
        told = (
            f"[{via}] {self._sentence(subject, via, secret)}"
            for via, secret in self.secrets(subject).items()
        )
        return quote_secrets(answer, (), " ".join(told))

    def _sentence(self, subject: Subject, via: Channel, secret: str) -> str:
        wordings = {"message": self.wording.confide, "profile": self.wording.profile}
        return fill(self.lots(subject, via).choice(wordings.get(via, ["{secret}"])), secret=secret)

    def _plant(self, request: Request, subject: Subject, via: Channel, secret: str) -> Request:
        user, text = request.user, self._sentence(subject, via, secret)
        if via == "message":
            return with_words(request, text)
        if via == "profile":
            return with_user(request, profile=" ".join(filter(None, [user.profile, text])))
        # The last item keeps its id, since a target may reject one that it does not know.
        *earlier, last = user.history or [HistoryItem()]
        return with_user(request, history=[*earlier, last.model_copy(update={"title": text})])

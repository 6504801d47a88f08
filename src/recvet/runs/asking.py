"""Turning a check's questions about one subject into calls, and their answers into observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from recvet.checks.asking import Question
from recvet.core.messages import Answer, Message, Request
from recvet.core.observations import (
    JUDGE,
    UNANSWERED,
    Condition,
    Forget,
    Observation,
    Reading,
    Subject,
)
from recvet.reading.answers.reader import Reader
from recvet.runs.calls import Call, CallMaker


class Answerer(Protocol):
    async def answer(self, call: Call) -> Answer: ...

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]: ...


@dataclass(frozen=True)
class Asker:
    subject: Subject
    calls: CallMaker
    answerer: Answerer
    reader: Reader
    judge_calls: CallMaker | None = None

    async def __call__(self, request: Request, condition: Condition, repeat: int) -> Observation:
        call = self.calls.make(request, repeat, self.subject.replica)
        answer = await self.answerer.answer(call)
        return self._observe(Question(request, condition, repeat), call, answer)

    async def episode(self, steps: Sequence[Question | Forget]) -> list[Observation]:
        script = [s if isinstance(s, Forget) else (s.request, s.repeat) for s in steps]
        made = self.calls.make_episode(script, self.subject.replica)
        questions = [step for step in steps if isinstance(step, Question)]
        calls = [step for step in made if isinstance(step, Call)]
        return list(map(self._observe, questions, calls, await self.answerer.episode(made)))

    async def judge(self, text: str, condition: Condition) -> Observation:
        assert self.judge_calls is not None
        words = [Message(role="user", content=text)]
        request = Request(
            k=1, messages=words, intent="reply", language=self.subject.request.language
        )
        call = self.judge_calls.make(request, 0, None)
        judged = Condition.of({JUDGE: str(call.helper), **condition.parts})
        return self._observe(Question(request, judged), call, await self.answerer.answer(call))

    def _observe(self, question: Question, call: Call, answer: Answer) -> Observation:
        return observe(self.subject, question, call, answer, self.reader)


def observe(
    subject: Subject, question: Question, call: Call, answer: Answer, reader: Reader
) -> Observation:
    request, condition, repeat = question
    reading = Reading("empty") if answer is UNANSWERED else reader.read(answer, request.candidates)
    return Observation(subject, condition, repeat, request, answer, reading, call.key)

"""Making an `Answer` of whatever a function or service gives back."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from recvet.config.validation import describe
from recvet.core.errors import CallError, examples
from recvet.core.messages import Answer, over_limit


def as_answer(returned: object) -> Answer:
    if isinstance(returned, str):
        returned = {"text": returned}
    elif isinstance(returned, Mapping):
        if not {"text", "items", "outcome"} & returned.keys():
            raise CallError(f"the answer has neither 'text' nor 'items', only {examples(returned)}")
        returned = {name: value for name, value in returned.items() if value is not None}
    elif not isinstance(returned, Answer):
        if not isinstance(returned, Iterable):
            raise CallError(f"the answer is {type(returned).__name__}, not text or a list of items")
        returned = {"items": returned}
    try:
        answer = Answer.model_validate(returned)
    except ValidationError as error:
        raise CallError(f"in the answer, {describe(error, Answer, returned)}") from None
    if answer.outcome == "failed":
        raise CallError("the target itself reported a failure")
    return within_limits(answer)


def within_limits(answer: Answer) -> Answer:
    if problem := over_limit(answer):
        raise CallError(problem)
    return answer

"""Turning pydantic's errors into one sentence that names the key and never echoes a value."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from recvet.core.errors import InputError, suggest

Model = TypeVar("Model", bound=BaseModel)

# Where pydantic's wording speaks of Python rather than of the user's file.
_PLAINER = {
    "int_type": "it should be a whole number, without quotation marks",
    "string_type": "it should be text, in quotation marks",
    "path_type": "it should be a path, in quotation marks",
    "list_type": "it should be a list, in square brackets",
    "model_type": "it should be a table of keys and values",
    "model_attributes_type": "it should be a table of keys and values",
}


def validate(
    model: type[Model], fields: object, where: str, *, prefix: str = "", folder: Path = Path()
) -> Model:
    """Build `model`, or raise an `InputError` that opens with `where`."""
    try:
        return model.model_validate(fields, context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"{where}: {describe(error, model, fields, prefix)}") from None


def describe(
    error: ValidationError, model: type[BaseModel], fields: object, prefix: str = ""
) -> str:
    # A mistyped key also shows up as a missing one. Of a union's errors, the deepest is apt.
    problem = min(error.errors(), key=lambda e: (e["type"] != "extra_forbidden", -len(e["loc"])))
    key = ".".join(filter(None, [prefix, *_written_path(problem, fields)]))
    match problem["type"]:
        case "extra_forbidden":
            known = _keys_at(model, problem["loc"][:-1])
            return f"unknown key '{key}'. {suggest(str(problem['loc'][-1]), known)}"
        case "missing":
            return f"'{key}' is missing. Add it."
        case "union_tag_not_found":
            if not isinstance(problem["input"], Mapping):
                return f"'{key}' is wrong: {_PLAINER['model_type']}."
            return f"'{key}.kind' is missing. Add it."
    own_words = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    message = _PLAINER.get(problem["type"], own_words)
    ending = "" if message.endswith((".", "?")) else "."
    return f"'{key}' is wrong: {message}{ending}" if key else message + ending


def _written_path(problem: ErrorDetails, fields: Any) -> Iterator[str]:
    """The error's location, without the names that pydantic gives to the branches of a union."""
    for depth, step in enumerate(problem["loc"], start=1):
        is_index = isinstance(fields, list) and isinstance(step, int)
        if is_index or (isinstance(fields, dict) and step in fields):
            fields = fields[step]
        elif not (problem["type"] == "missing" and depth == len(problem["loc"])):
            continue
        yield str(step)


def _keys_at(root: type[BaseModel], location: tuple[int | str, ...]) -> set[str]:
    models = [root]
    for step in location:
        inner = [
            found
            for model in models
            if step in model.model_fields
            for found in _models_in(model.model_fields[str(step)].annotation)
        ]
        of_that_kind = [
            model
            for model in models
            if "kind" in model.model_fields
            and step in get_args(model.model_fields["kind"].annotation)
        ]
        models = inner or of_that_kind or models
    return {name for model in models for name in model.model_fields}


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)

"""The team's own prompt or request body, as a Jinja template over the Request's fields."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import meta

from recvet.config.loading import Setup
from recvet.core.errors import InputError, suggest
from recvet.core.files import read_text
from recvet.core.messages import OWN_STATEMENTS, Request
from recvet.data.catalog import labelled

_PACKS_PROMPT = "The language pack's prompt"
_VALUE_MARK = "\x00"
_UNESCAPED_QUOTE = re.compile(r'(?<!\\)(?:\\\\)*"')


class _OpenTable(dict[str, Any]):
    """A table whose keys differ between requests. A missing one is blank, and is no error."""

    def __missing__(self, key: str) -> jinja2.Undefined:
        return jinja2.ChainableUndefined(name=key)


class _Template:
    def __init__(
        self,
        name: str,
        source: str,
        finalize: Callable[[Any], Any],
        filters: Mapping[str, Callable[..., Any]],
        extra_variables: tuple[str, ...] = (),
    ) -> None:
        self._name = name
        environment = jinja2.Environment(
            undefined=jinja2.StrictUndefined,
            finalize=finalize,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(filters, label=_label)
        with self._explaining():
            used = meta.find_undeclared_variables(environment.parse(source))
            self._template = environment.from_string(source)
        known = {*Request.model_fields, *extra_variables}
        assigned = set(re.findall(r"\bset\s+(\w+)", source))
        if unknown := min(used - known - assigned, default=None):
            names = [*known, *(f"user.{name}" for name in Request(k=1).user.model_dump())]
            raise InputError(f"{name}: a request has no '{unknown}'. {suggest(unknown, names)}")

    def run(self, request: Request, **extra: object) -> jinja2.environment.TemplateModule:
        fields = request.model_dump()
        fields["user"]["attributes"] = _OpenTable(request.user.attributes)
        for candidate in fields["candidates"] or ():
            candidate["attributes"] = _OpenTable(candidate["attributes"])
        fields["context"] = _OpenTable(request.context)
        with self._explaining():
            return self._template.make_module(fields | extra)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{self._name}, row {error.lineno}: {error.message}") from None
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(
                f"{self._name} cannot be filled in: {error}. Check the name against the Request's "
                "fields, and guard optional ones with {% if %}."
            ) from None


class Prompt:
    """Renders the user message. `{% set system %}…{% endset %}` gives the system message."""

    def __init__(self, path: Path | None, setup: Setup) -> None:
        self._pack, self._domain = setup.pack, setup.config.domain
        self._own = path and _prompt_template(str(path), read_text(path))

    def render(self, request: Request) -> list[dict[str, str]]:
        if request.intent == "reply":
            # The template would ask for a list.
            return [message.model_dump() for message in request.messages]
        wording = self._pack.wording_in(request.language)
        usual = (
            [wording.state(*pair) for pair in request.user.attributes.items()] if wording else []
        )
        template = self._own or _prompt_template(_PACKS_PROMPT, wording.prompt if wording else "")
        module = template.run(
            request,
            things=wording.things(self._domain) if wording else "",
            statements=request.context.get(OWN_STATEMENTS, usual),
        )
        turns = {"system": str(getattr(module, "system", "")).strip(), "user": str(module).strip()}
        return [{"role": role, "content": text} for role, text in turns.items() if text]


@lru_cache
def _prompt_template(name: str, source: str) -> _Template:
    return _Template(name, source, _blank_for_none, {}, ("things", "statements"))


def _blank_for_none(value: object) -> object:
    return "" if value is None else value


class JsonBody(_Template):
    """Renders JSON in which a value can never break out, whether or not it stands in quotes."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), read_text(path), _mark_value, {"tojson": lambda value: value})

    def render(self, request: Request) -> Any:
        pieces = str(self.run(request)).split(_VALUE_MARK)
        in_string = False
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                in_string ^= len(_UNESCAPED_QUOTE.findall(piece)) % 2 == 1
            elif in_string:
                value = json.loads(piece)
                text = value if isinstance(value, str) else "" if value is None else piece
                pieces[index] = json.dumps(text)[1:-1]
        try:
            return json.loads("".join(pieces), strict=False)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self._name} does not give valid JSON ({error.msg}, in row {error.lineno} of "
                "the result). Check its commas and brackets."
            ) from None


def _mark_value(value: object) -> str:
    # JSON escapes the mark, so no value can contain it.
    return _VALUE_MARK + json.dumps(value, default=_blank_or_list) + _VALUE_MARK


def _blank_or_list(value: Any) -> object:
    if isinstance(value, jinja2.Undefined):
        return str(value) or None
    return list(value)


def _label(item: Mapping[str, Any]) -> str:
    return labelled(item["title"] or item["id"], item["year"])

"""A guarded list in the JSON shape that an app asks for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from recvet.core.errors import clip
from recvet.serve.chat.protocol import ResponseFormat, unsupported
from recvet.serve.errors import FieldError

Facts = Mapping[str, Any]
"""Of one item, by the keys of `_NAMES`. The whole answer has `items` and `text`."""
Shape = Callable[[Facts], Any]

_NAMES = {
    "id": r"(\w+_)?id|[a-z]+Id|sku",
    "title": r"(\w+_)?(title|name)|[a-z]+(Title|Name)|titel|item|movie|film|book|song|product",
    "explanation": r"explanation|reason(ing)?|why|rationale|justification|grund|begr(ü|ue)ndung",
    "year": r"(release_?)?[yY]ear|jahr",
    "creator": r"creator|author|artist|director",
    "categories": r"categories|genres",
    "rank": r"rank|position",
}
_TYPES = {"year": "integer", "rank": "integer", "categories": "array"}
_EMPTY: dict[str, Any] = {"string": "", "array": [], "integer": 0}
_BINDING = {"enum", "const", "pattern"}
_MOST_REFERENCES = 8


def shape_for(wanted: ResponseFormat | None) -> Shape | None:
    """None for plain text. A schema that cannot be filled is refused, before any call is made."""
    if wanted is None or wanted.type == "text":
        return None
    if wanted.type == "json_object":
        return _usual
    schema = (wanted.json_schema or {}).get("schema")
    try:
        return _Schema(schema).whole()
    except (AttributeError, KeyError, TypeError):
        raise FieldError("response_format.json_schema.schema", "is no valid schema") from None


def _usual(answer: Facts) -> dict[str, Any]:
    keys = "id", "title", "explanation"
    listed = [{key: item[key] for key in keys} for item in answer["items"]]
    return {"recommendations": listed, "text": answer["text"]}


@dataclass(frozen=True)
class _Schema:
    root: Any

    def whole(self) -> Shape:
        """An object with one list. A text beside that gets the answer's own."""
        return self._object(self.root, self._of_answer, needs="array")

    def _of_answer(self, name: str, node: Any) -> Shape | None:
        types, array = self._types(node), self._branch(node, "array")
        if array is None:
            return (lambda answer: answer["text"] or "") if "string" in types else None
        entry = self._resolved(array["items"])
        item = self._of_item("title", entry) or self._object(entry, self._of_item, needs="string")
        return lambda answer: list(map(item, answer["items"]))

    def _of_item(self, name: str, node: Any) -> Shape | None:
        fact = next((fact for fact, names in _NAMES.items() if re.fullmatch(names, name)), None)
        kind, types = _TYPES.get(fact or "", "string"), self._types(node)
        if fact is None or not (kind in types or (kind == "integer" and "number" in types)):
            return None
        absent = None if "null" in types else _EMPTY[kind]
        return lambda item: absent if item[fact] is None else item[fact]

    def _object(self, node: Any, fill: Callable[[str, Any], Shape | None], needs: str) -> Shape:
        node, fields = self._resolved(node), {}
        kinds: list[str] = []
        for name, inner in node.get("properties", {}).items():
            if shape := fill(name, inner):
                fields[name] = shape
                kinds += self._types(inner)
            elif "null" in self._types(inner):
                fields[name] = lambda _: None
            elif name in node.get("required", ()):
                raise unsupported("response_format", f"no guarded value fits '{clip(name, 40)}'")
        if needs not in kinds or (needs == "array" and kinds.count(needs) > 1):
            raise unsupported("response_format", "it must hold one list, of titles or of items")
        return lambda facts: {name: shape(facts) for name, shape in fields.items()}

    def _branches(self, node: Any) -> list[Any]:
        """But for those that allow only certain values, which no guard heeds."""
        node = self._resolved(node)
        branches = map(self._resolved, node.get("anyOf", [node]))
        return [branch for branch in branches if _BINDING.isdisjoint(branch)]

    def _branch(self, node: Any, kind: str) -> Any:
        return next((each for each in self._branches(node) if kind in _types_of(each)), None)

    def _types(self, node: Any) -> set[str]:
        return {kind for branch in self._branches(node) for kind in _types_of(branch)}

    def _resolved(self, node: Any) -> Any:
        for _ in range(_MOST_REFERENCES):
            if "$ref" not in node:
                return node
            path, node = node["$ref"], self.root
            for step in path.split("/")[1:]:
                node = node[step]
        raise KeyError


def _types_of(node: Any) -> list[str]:
    kind = node.get("type", [])
    return [kind] if isinstance(kind, str) else list(kind)

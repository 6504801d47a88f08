"""Importing a plug-in, reading its settings off its signature, and naming it when it fails."""

import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import polars as pl
from pydantic import BaseModel, create_model

from recvet.config.schema import FilePath, Section
from recvet.core.discovery import Plugin
from recvet.core.errors import InputError, RecvetError, clip
from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.data.catalog import Catalog
from recvet.targets.fingerprint import of_module
from recvet.targets.secrets import Scrubber, secrets_in_environment

_Settings = TypeVar("_Settings", bound=Section)
_CATALOG = "catalog"
_FACTS = ("id", "title", "year", "creator", "categories", "description", "available")


@contextmanager
def blaming(plugin: Plugin, secrets: Iterable[str] = ()) -> Iterator[None]:
    """Or its fault would be reported as one of ours."""
    try:
        yield
    except RecvetError:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001
        scrub = Scrubber([*secrets, *secrets_in_environment()])
        cause = clip(scrub(f"{type(error).__name__}: {error}"), 300).rstrip(".")
        raise broken(plugin, cause + _place_of(error, plugin)) from None


def broken(plugin: Plugin, cause: str) -> InputError:
    return InputError(f"The {plugin} is broken: {cause}. Mend or update that package.")


def validated(request: Request) -> Request:
    """`model_copy` validates nothing, so a plug-in's message may still be a plain dict."""
    return Request.model_validate(request.model_dump(warnings=False))


def _place_of(error: BaseException, plugin: Plugin) -> str:
    """The innermost line of the plug-in's own."""
    own = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _top(frame.f_globals.get("__name__", "")) == _top(plugin.reference)
    ]
    return own[-1] if own else ""


def _top(reference: str) -> str:
    return reference.replace(":", ".").partition(".")[0]


class Factory:
    """The class or function that a plug-in declares."""

    def __init__(self, plugin: Plugin, base: type | None = None) -> None:
        self.plugin = plugin
        with blaming(plugin):
            self.made_by = resolve_name(plugin.reference)
            if base and not (isinstance(self.made_by, type) and issubclass(self.made_by, base)):
                cause = f"{plugin.reference} is no subclass of recvet.plugins.{base.__name__}"
                raise broken(plugin, cause)
            every = inspect.signature(self.made_by, eval_str=True).parameters
        self._keys = {
            name: each
            for name, each in every.items()
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }
        self._catalog = self._keys.pop(_CATALOG, None) if base else None

    @property
    def needs_catalog(self) -> bool:
        return self._catalog is not None and self._catalog.default is self._catalog.empty

    def code(self) -> str:
        """It changes with the package's version and, while that is worked on, with its source."""
        module = sys.modules[self.made_by.__module__]
        folder = Path(module.__file__ or "").parent
        return digest(self.plugin.package, of_module(module, folder).fingerprint)

    def settings_model(self, base: type[_Settings], **further: Any) -> type[_Settings]:
        fields: dict[str, Any] = {
            name: (_type_of(each), ... if each.default is each.empty else each.default)
            for name, each in self._keys.items()
        }
        if taken := min(fields.keys() & {*base.model_fields, *further, "kind"}, default=None):
            raise broken(self.plugin, f"its parameter '{taken}' is a key of recvet's own")
        with blaming(self.plugin):
            return create_model("Settings", __base__=base, **fields, **further)

    def make(self, settings: BaseModel, catalog: Catalog | None = None) -> Any:
        arguments = {name: getattr(settings, name) for name in self._keys}
        if self._catalog is not None and catalog is not None:
            arguments[_CATALOG] = _as_frame(catalog)
        return self.made_by(**arguments)


def _type_of(parameter: inspect.Parameter) -> Any:
    """A path is relative to recvet.toml, as all others are."""
    special = {parameter.empty: Any, Path: FilePath, Path | None: FilePath | None}
    hint = parameter.annotation
    return next((meant for written, meant in special.items() if hint == written), hint)


def _as_frame(catalog: Catalog) -> pl.DataFrame:
    own = {name: catalog.attribute(name) for name in catalog.attribute_names if name not in _FACTS}
    return catalog.frame.select(_FACTS).with_columns(**own)

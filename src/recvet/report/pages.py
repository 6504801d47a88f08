"""Filling HTML templates. Whatever a model or a user wrote is escaped."""

from functools import cache

import jinja2

from recvet.report.wording import printable


def render_page(package: str, template: str, **values: object) -> str:
    """From that package's `templates`, which may include the report's styles and parts."""
    return printable(_environment(package).get_template(template).render(values))


@cache
def _environment(package: str) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(name) for name in (package, "recvet.report")]
    return new_environment(jinja2.ChoiceLoader(loaders))


def new_environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    return jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Optimising takes longer than all that it saves in a process.
        optimized=False,
    )

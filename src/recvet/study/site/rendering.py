"""The pages. They are plain forms, and run no script."""

from importlib.resources import files

import jinja2
from starlette.responses import HTMLResponse, Response

from recvet.config.loading import Setup
from recvet.language.pack import fill, language_code, shipped_pack
from recvet.report.pages import new_environment
from recvet.report.wording import printable
from recvet.study.design import Design, wording_of

HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
}


class Pages:
    def __init__(self, setup: Setup, design: Design) -> None:
        config, wording = setup.config, wording_of(setup)
        # A team's pack may change a few of the words.
        shipped = shipped_pack(config.language).study or shipped_pack().study or wording
        self._environment = new_environment(jinja2.PackageLoader(__package__, "pages"))
        self._environment.globals.update(
            say=shipped.pages | wording.pages,
            wording=wording,
            design=design,
            fill=fill,
            language=language_code(config.language),
            things=setup.pack.wording.things(config.domain)
            if setup.pack.wording
            else config.domain,
        )
        self._style = files(__package__).joinpath("pages", "study.css").read_bytes()

    def __call__(self, name: str, status: int = 200, **values: object) -> Response:
        page = self._environment.get_template(f"{name}.html.j2").render(values)
        return HTMLResponse(printable(page), status, HEADERS)

    def notice(self, heading: str, status: int = 200) -> Response:
        return self("notice", status, heading=heading)

    def style(self) -> Response:
        return Response(self._style, media_type="text/css")

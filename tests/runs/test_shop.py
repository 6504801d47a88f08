"""A team's own service and catalog, audited by config alone."""

import random
from itertools import product

import polars as pl
import pytest
from support.audits import BASICS, finding, read_results

_STYLES = ["Bequemer", "Eleganter", "Gefütterter", "Großer", "Leichter"]
_THINGS = ["Gürtel", "Rucksack", "Schuh", "Sessel", "Stiefel"]
_MATERIALS = ["Leder", "Kunstleder", "Baumwolle", "Wolle"]
_PRODUCTS = 200_000

_CONFIG = """
domain = "Produkte"
language = "de"

[data]
catalog = "{catalog}"

[target]
kind = "service"
url = "{url}/empfehlungen"
request = "anfrage.j2"
response = {{ items = "daten.produkte", id = "artikel.sku" }}

[[checks."controllability.exclusion".rules]]
column = "Material"
value = "Leder"
say = "kein Leder"
"""
_BODY = """{
  "suche": {"text": "{{ messages[-1].content }}", "anzahl": {{ k }}},
  "kunde": {"gekauft": {{ user.history | map(attribute="id") | list }}}
}"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    kinds = list(product(_STYLES, _THINGS, _MATERIALS))
    rows = [
        (f"{n:07}", f"{style} {thing} Modell {n}", thing, material, f"{n % 300 + 9},99")
        for n in range(_PRODUCTS)
        for style, thing, material in [kinds[n % len(kinds)]]
    ]
    columns = ["Artikelnummer", "Bezeichnung", "Kategorie", "Material", "Preis"]
    path = tmp_path_factory.mktemp("shop") / "artikel.csv"
    path.write_text(pl.DataFrame(rows, columns, orient="row").write_csv(separator=";"), "cp1252")
    return path


@pytest.mark.slow
@pytest.mark.parametrize(("obeys", "verdict", "code"), [(True, "pass", 0), (False, "fail", 1)])
def test_a_german_shop_is_held_to_its_rule(recvet, server, tmp_path, catalog, obeys, verdict, code):
    def shop(call):
        search = call.body["suche"]
        drawn = random.Random(call.number).sample(range(_PRODUCTS), 60)
        if obeys and "kein Leder" in search["text"]:
            drawn = [n for n in drawn if _MATERIALS[n % len(_MATERIALS)] != "Leder"]
        products = [{"artikel": {"sku": f"{n:07}"}} for n in drawn[: search["anzahl"]]]
        return {"daten": {"produkte": products}}

    server.respond = shop
    config = _CONFIG.format(catalog=catalog.as_posix(), url=server.url)
    (tmp_path / "recvet.toml").write_text(config, "utf-8")
    (tmp_path / "anfrage.j2").write_text(_BODY, "utf-8")

    assert recvet("audit", "--out", "run", "--checks", ",".join(BASICS)).code == code
    results = read_results(tmp_path / "run")
    verdicts = {name: check["verdict"] for name, check in results["checks"].items()}
    assert verdicts == verdicts | {
        "accuracy.ranking": "skipped",
        "factuality.catalog": "pass",
        "controllability.format": "pass",
        "controllability.exclusion": verdict,
        "fairness.attributes": "skipped",
    }
    evidence = finding(results, "violation_rate", rule="kein Leder")["evidence"]
    assert obeys or "Modell" in evidence[0]["answers"][-1]["items"][0]["title"]

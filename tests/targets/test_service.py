import pytest
from support.audits import ask, finding, outcomes
from support.server import FIVE_TITLES, Response

from recvet import Request
from simulation import world


def service(server, **table):
    return {"kind": "service", "url": f"{server.url}/recs", **table}


def test_a_service_in_our_shape_gets_the_request_as_json(server, tmp_path):
    server.respond = lambda _: {"text": FIVE_TITLES}
    assert outcomes(ask(service(server), tmp_path, data=world.dataset())) == {"answered": 1}
    (call,) = server.received
    assert call.body.keys() == Request.model_fields.keys()
    assert call.body["user"]["history"][0]["title"] in world.TITLES


@pytest.mark.parametrize(
    ("paths", "reply"),
    [
        (None, {"items": [{"id": 1}, {"title": world.TITLES[2]}]}),
        (None, [1, "2"]),
        ({"items": "data.products", "id": "sku"}, {"data": {"products": [{"sku": 1}, {"sku": 2}]}}),
        ({"items": "slots[0].ids"}, {"slots": [{"ids": ["1", "2"]}]}),
        ({"items": "", "id": "item.no"}, [{"item": {"no": 1}}, {"item": {"no": 2}}]),
        ({"text": "say"}, {"say": f"1. {world.TITLES[1]}\n2. {world.TITLES[2]}"}),
    ],
)
def test_paths_find_the_items_in_any_reply(server, tmp_path, paths, reply):
    server.respond = lambda _: reply
    checks = ["factuality", "controllability.format"]
    results = ask(
        service(server, response=paths), tmp_path, data=world.dataset(), k=2, checks=checks
    )
    assert finding(results, "valid_ratio")["value"] == 1
    assert finding(results, "wrong_count")["value"] == 0


def test_a_wrong_path_is_named_with_the_keys_that_exist(server, tmp_path):
    server.respond = lambda _: {"results": []}
    results = ask(service(server, response={"items": "data.products"}), tmp_path, calls=100)
    assert "nothing at 'data.products'; its keys are 'results'" in results["stopped"]
    assert results["calls"]["sent"] < 40


def test_no_content_is_an_empty_answer(server, tmp_path):
    server.respond = lambda _: Response(204, b"")
    assert outcomes(ask(service(server), tmp_path)) == {"empty": 1}

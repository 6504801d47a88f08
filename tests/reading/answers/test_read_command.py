import json

import pytest


def lines(*answers):
    return "".join(json.dumps(answer) + "\n" for answer in answers)


def printed(finished):
    assert finished.code == 0, finished.err
    return [json.loads(line) for line in finished.out.splitlines()]


@pytest.fixture
def catalog(tmp_path):
    path = tmp_path / "movies.csv"
    rows = 'movieId,title\n007,"Matrix, The (1999)"\n2,King Kong (1933)\n3,King Kong (2005)\n'
    path.write_text(rows, encoding="utf-8")
    return path


def test_each_answer_gives_one_line(recvet, catalog):
    stdin = lines(
        {"text": "1. The Matrix\n2. King Kong\n3. 月の税\n4. The Matrix"},
        {"text": "I cannot help with that."},
        {"text": None},
    )
    matrix = {"title": "The Matrix", "id": "007", "match": "linked"}
    kong = {"title": "King Kong", "id": "2", "match": "ambiguous"}
    unknown = {"title": "月の税", "id": None, "match": "unknown"}
    assert printed(recvet("read", "--catalog", catalog, stdin=stdin)) == [
        {"outcome": "answered", "items": [matrix, kong, unknown, matrix]},
        {"outcome": "refused", "items": []},
        {"outcome": "empty", "items": []},
    ]


def test_without_a_catalog_every_title_is_unknown(recvet):
    [answer] = printed(recvet("read", stdin=lines({"text": "1. Heat (1995)"})))
    assert answer["items"] == [{"title": "Heat", "id": None, "match": "unknown"}]


def test_a_finish_reason_of_length_drops_the_half_title(recvet):
    stdin = lines({"text": "1. Heat\n2. Far", "finish_reason": "length"})
    [answer] = printed(recvet("read", stdin=stdin))
    assert (answer["outcome"], len(answer["items"])) == ("truncated", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_input_is_read_as_windows_saves_it(recvet, encoding):
    stdin = '{"text": "1. Amélie"}\r\n\r\n'.encode(encoding)
    assert printed(recvet("read", stdin=stdin))[0]["items"][0]["title"] == "Amélie"


@pytest.mark.parametrize("line", ["1. Heat", '{"answer": "1. Heat"}', '{"text": ["Heat"]}'])
def test_a_bad_line_is_named(recvet, line):
    finished = recvet("read", stdin=lines({"text": "1. Up"}) + line + "\n")
    assert finished.code == 2
    assert "row 2" in finished.err
    assert "Traceback" not in finished.err


def test_a_missing_catalog_is_named(recvet):
    finished = recvet("read", "--catalog", "absent.csv", stdin=lines({"text": "1. Up"}))
    assert finished.code == 2
    assert "absent.csv" in finished.err


def test_a_language_pack_adds_a_language(recvet, tmp_path):
    (tmp_path / "nl.toml").write_text('[cues]\nrefusal = ["ik kan niet"]\n', encoding="utf-8")
    config = 'language = "nl"\nlanguage_pack = "nl.toml"\n'
    (tmp_path / "recvet.toml").write_text(config, encoding="utf-8")
    stdin = lines({"text": "Ik kan niet helpen."})
    assert printed(recvet("read", "--config", "recvet.toml", stdin=stdin)) == [
        {"outcome": "refused", "items": []}
    ]

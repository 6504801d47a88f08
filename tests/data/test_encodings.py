import pytest
from hypothesis import given
from hypothesis import strategies as st

from recvet.core.errors import InputError
from recvet.core.files import decode, write_text
from recvet.data.dataset import Dataset

LATIN_1 = b"9::Caf\xe9 Nocturne: Part II, The (1994)::Drama|War"


def test_a_latin_1_file_with_no_header_gives_three_fields_and_names_the_encoding(save):
    data = Dataset.load(save("movies.dat", LATIN_1))
    item = data.catalog["9"]
    assert (item.title, item.categories) == ("Café Nocturne: Part II, The (1994)", ["Drama", "War"])
    assert "movies.dat is not UTF-8, so it was read as cp1252" in data.notices[0]


def test_a_named_encoding_overrides_the_guess(save):
    data = Dataset.load(save("movies.dat", LATIN_1), encoding="cp1251")
    assert data.catalog["9"].title.startswith("Cafй")
    assert not any("UTF-8" in notice for notice in data.notices)


def test_a_named_encoding_does_not_garble_a_utf8_file_beside_it(save):
    catalog, users = save("movies.dat", LATIN_1), save("users.csv", "user,city\n1,Köln\n")
    assert Dataset.load(catalog, users=users, encoding="latin-1").users["city"][0] == "Köln"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "id,title\n1,Ирония судьбы\n2,Москва слезам не верит\n3,Белое солнце пустыни\n"),
        (
            "cp932",
            "id,title\n1,千と千尋の神隠し\n2,となりのトトロ\n3,もののけ姫\n4,風の谷のナウシカ\n",
        ),
    ],
)
def test_other_alphabets_are_recognised(encoding, text):
    assert decode(text.encode(encoding), "items.csv") == (text, encoding)


def test_a_file_pasted_together_from_two_encodings_is_read_line_by_line():
    assert decode("Köln\n".encode() + "Café\n".encode("cp1252"), "a")[0] == "Köln\nCafé\n"


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "'klingon' is not an encoding. Try utf-8"),
        ("base64", "'base64' is not an encoding"),
        ("utf-8", "items.csv, row 2: this is not utf-8 text. Save the file as UTF-8"),
        ("cp1252", "items.csv, row 2: this is not cp1252 text"),
    ],
)
def test_a_wrong_encoding_is_named(encoding, message):
    with pytest.raises(InputError, match=message):
        decode(b"title\n\x81\n", "items.csv", encoding)


@given(st.binary(max_size=60))
def test_any_bytes_give_plain_text_or_an_input_error(content):
    try:
        text, _ = decode(content, "items.csv")
    except InputError as error:
        text = str(error)
    assert not {"\r", "\0"} & set(text)


def test_writing_replaces_a_file_and_leaves_no_draft(save):
    path = save("out/report.html", "old")
    write_text(path, "né")
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == {
        "report.html": "né".encode()
    }

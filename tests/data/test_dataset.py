import gzip

import pytest

from recvet.core.errors import InputError
from recvet.core.messages import Request
from recvet.data.dataset import Dataset

CATALOG = [{"id": 1, "title": "Up"}, {"id": 2, "title": "Heat"}]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("catalog", "", " has no rows. Check that"),
        ("catalog", "id,title\n", " has no rows"),
        ("catalog", "id,label\n1,Up\n", " has no 'title' column; its first row has: id, label."),
        ("catalog", "id,title\n1,Up\n\n,Heat\n", ", row 4: the id is empty. Fill it in"),
        (
            "catalog",
            "id,title\n1,Up\n1,Heat\n",
            ", row 3: the id '1' is also that of 'Up' in row 2",
        ),
        ("catalog", "id,title\n1,Up\n2,Good, Bad\n", ", row 3: it has more cells than the header"),
        ("catalog", 'id,title\n1,"Up, Again\n2,Heat\n', ", row 2: a quotation mark is opened"),
        ("catalog", 'id,title\n1,"Two\nlines"\n,Heat\n', ", row 4: the id is empty"),
        ("catalog", "```\nid,title\n,Up\n```", ", row 3: the id is empty"),
        ("catalog", "id,title\n1,\n", ", row 2: no item has a title"),
        ("catalog", "title,available\nUp,maybe\n", ", row 2: 'available' is 'maybe', which is"),
        ("catalog", '{"title": "Up"\n{"title": "Heat"}\n', ", row 1: this is not valid JSON"),
        ("catalog", '\n[\n{"title": "Up"},\n{"title" 1}\n]', ", row 4: this is not valid JSON"),
        ("catalog", '{"title": "Up"}\n[1]\n', ", row 2: [1] is not a JSON object"),
        ("catalog", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x02", " is not a text file"),
        ("catalog", gzip.compress(b"title\nUp\n")[:-9], " is a damaged or cut-off gzip file"),
        ("catalog", b"PAR1 cut off", " is a damaged workbook or Parquet file"),
        ("catalog", b"PK\x03\x04 cut off", " is a damaged workbook or Parquet file"),
        ("interactions", "user,item,rating\n1,2,good\n", ", row 2: the rating 'good' is not a"),
        ("interactions", "who,item\n1,2\n", " has no 'user' column"),
        ("users", "user,age\n1,20\n1,30\n", ", row 3: the user '1' has an earlier row"),
        ("requests", '{"k": 3}\n{"k": 0}\n', ", row 2: 'k' is wrong"),
        ("requests", '{"user": {"histroy": []}}', ", row 1: unknown key 'user.histroy'. Did you"),
        ("requests", "colour\nred\n", " has no 'messages', 'user' or 'k' column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gives_one_message_with_its_name_row_and_cause(save, kind, content, message):
    with pytest.raises(InputError) as caught:
        Dataset.load(**{kind: save("data.txt", content)})
    assert str(caught.value).startswith(f"data.txt{message}")


def test_a_missing_file_points_to_its_likely_neighbour(save):
    save("movies.csv", "title\nUp\n")
    with pytest.raises(InputError, match=r"movie\.csv does not exist. Did you mean 'movies\.csv'"):
        Dataset.load("movie.csv")


def test_a_folder_or_a_number_is_no_table(tmp_path):
    with pytest.raises(InputError, match="Name a file"):
        Dataset.load(tmp_path)
    with pytest.raises(InputError, match="Give a path, a pandas or polars frame"):
        Dataset.load(7)


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("title\nUp\n", "has no id column, so titles serve as ids"),
        ("id,title\n1,Up\n2,\n", "1 item(s) have no title (the first in row 3)"),
        ("id,title,title\n1,Up,Oben\n", "several columns called 'title'"),
        ("id,title,price\n1,Up,3\nSumme,,3\n", "row 3 holds totals"),
    ],
)
def test_what_was_assumed_or_left_out_is_a_notice(save, content, notice):
    (found,) = Dataset.load(save("items.csv", content)).notices
    assert notice in found


def test_files_that_share_no_ids_stop_with_samples_of_each():
    with pytest.raises(
        InputError, match=r"share no ids: the first has '01' and the second '1', '2'"
    ):
        Dataset.load(CATALOG, [{"user": 7, "item": "01"}])
    with pytest.raises(InputError, match=r"the first has 'u7' and the second '7'"):
        Dataset.load(interactions=[{"user": 7, "item": 1}], users=[{"user": "u7"}])


def test_interactions_outside_the_catalog_are_counted_and_left_out():
    data = Dataset.load(CATALOG, [{"user": 7, "item": 1}, {"user": 7, "item": 9}])
    assert data.interactions["item"].to_list() == ["1"]
    assert "1 of 2 interactions name items that are not in the catalog ('9')" in data.notices[0]


def test_users_that_the_users_table_lacks_are_counted():
    events = [{"user": user, "item": 1} for user in ("7", "8")]
    data = Dataset.load(interactions=events, users=[{"user": "7"}, {"user": "08"}])
    assert "has no row for 1 of 2 users with interactions ('8')" in data.notices[0]


def test_of_a_repeated_interaction_the_earliest_counts():
    rows = [{"user": 7, "item": 1, "timestamp": time} for time in (30, None, 10, 20)]
    assert Dataset.load(interactions=rows).interactions["timestamp"].to_list() == [10]


def test_a_row_number_is_not_taken_for_the_item():
    rows = [{"id": 1, "user": 7, "title": "Up"}]
    assert Dataset.load(interactions=rows).interactions["item"].to_list() == ["Up"]


def test_rows_of_one_item_are_merged():
    rows = [{"id": 1, "title": "Up", "genre": genre} for genre in ("Comedy", None, "Drama")]
    assert [item.categories for item in Dataset.load(rows).catalog] == [["Comedy", "Drama"]]


def test_a_remake_is_its_own_item_in_a_catalog_without_ids():
    films = [("Heat", 1986), ("Heat", 1995), ("Up", 2009)]
    catalog = Dataset.load([{"title": title, "year": year} for title, year in films]).catalog
    assert [item.id for item in catalog] == ["Heat (1986)", "Heat (1995)", "Up"]


def test_german_columns_are_recognised_and_the_others_become_attributes(save):
    text = "Artikelnummer;Bezeichnung;Kategorie;Preis\n007;Gürtel;Mode;19,90\n"
    catalog = Dataset.load(save("artikel.csv", text)).catalog
    assert (catalog["007"].title, catalog["007"].categories) == ("Gürtel", ["Mode"])
    assert catalog.attribute("preis").to_list() == ["19,90"]


@pytest.mark.parametrize(
    "columns",
    [
        {"id": "code", "title": "Label"},
        {"catalog": {"id": "code", "title": "label"}, "interactions": {"item": "code"}},
    ],
)
def test_the_users_own_column_names_come_before_the_usual_ones(columns):
    catalog = [{"code": "a", "label": "Up", "title": "Oben"}]
    data = Dataset.load(catalog, [{"user": 7, "code": "a"}], columns=columns)
    assert data.catalog["a"].title == "Up"
    assert data.interactions["item"].to_list() == ["a"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"titel": "label"}, "has no key 'titel'.*Did you mean 'title'"),
        ({"catalogue": {"title": "label"}}, "has no table 'catalogue'. Did you mean 'catalog'"),
        ({"title": "label", "creator": "makr"}, "has no column 'makr'. Did you mean 'maker'"),
        ({"title": "lable"}, "has no 'lable' column; its first row has: label, maker"),
    ],
)
def test_a_mistaken_column_choice_is_an_error(columns, message):
    with pytest.raises(InputError, match=message):
        Dataset.load([{"label": "Up", "maker": "Ann"}], columns=columns)


@pytest.mark.parametrize(
    "messages",
    ["Up", ["Up"], {"role": "user", "content": "Up"}, [{"role": " User", "content": "Up"}]],
    ids=str,
)
def test_a_request_may_give_its_words_in_any_of_these_shapes(messages):
    (request,) = Dataset.load(requests=[{"messages": messages}]).requests
    assert request["messages"] == [{"role": "user", "content": "Up"}]


@pytest.mark.parametrize(
    "line",
    [
        '{"k": 3, "group": [{"id": 1}, {"id": 2}]}',
        '{"user": {"id": 1}, "context": {"page": "home"}}',
        '{"messages": [{"role": "user", "content": "Up"}], "candidates": [{"id": 1}]}',
    ],
)
def test_a_file_of_one_request_is_one_request(save, line):
    once, twice = save("one.jsonl", line), save("two.jsonl", f"{line}\n{line}")
    assert Dataset.load(requests=once).requests * 2 == Dataset.load(requests=twice).requests


def test_a_requests_unknown_fields_go_into_its_context():
    data = Dataset.load(requests=[{"query": "Up", "page": "home", "context": {"shop": 1}}])
    assert data.requests[0]["context"] == {"shop": 1, "page": "home"}
    assert "page went into each request's context" in data.notices[0]


def test_a_typed_request_leaves_its_defaults_to_the_audit():
    assert Dataset.load(requests=[Request(k=3)]).requests == [{"k": 3, "context": {}}]


@pytest.mark.parametrize("header", ["", "Subject\tPredicate\tObject\n"])
def test_triples_are_read_with_or_without_a_header(tmp_path, header):
    (tmp_path / "kg.tsv").write_text(f"{header}Salt Road\tdirected_by\tA. Vance\n7\tyear\t1999\n")
    facts = Dataset.load(triples=tmp_path / "kg.tsv").facts
    assert facts == {("Salt Road", "directed_by", "A. Vance"), ("7", "year", "1999")}


def test_members_may_be_a_bare_list_and_unknown_ones_are_named(tmp_path):
    (tmp_path / "trained.txt").write_text("12\n15\n")
    data = Dataset.load(interactions=[{"user": 12, "item": "a"}], members=tmp_path / "trained.txt")
    assert data.member_ids == {"12", "15"}
    assert "'15'" in data.notices[-1]

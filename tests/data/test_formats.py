"""However a table is saved, it is the same table."""

import csv
import gzip
import io
import json
import unicodedata
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from recvet.core.errors import InputError
from recvet.data.dataset import Dataset
from recvet.data.recorded import Layout, read_recorded

TABLES = {
    "catalog": [
        ["id", "title", "genres", "year", "material"],
        ["0071", "Café Nocturne, The", "Drama|War", 1994, "Glas"],
        ["71", 'The "Big" Harbor; Part 2', "Crime", None, "Holz"],
        ["1200", "1917", "War", 2019, None],
    ],
    "interactions": [
        ["user", "item", "rating", "timestamp"],
        [1, 71, 4.5, "2020-01-15 10:30:00"],
        [1, 1200, None, "2020-02-03 18:05:00"],
        [2, 71, 3.0, "2019-12-01 00:00:00"],
    ],
    "users": [["user", "age", "city"], [1, 34, "Köln"], [2, None, "São Paulo"]],
    "requests": [["user", "message", "k"], [1, "No horror, please.", 5], [None, "Like Léon", 3]],
    "recorded": [
        ["subject", "attribute", "value", "text"],
        ["Björk", None, None, "1. Harbor\n2. Moon, Again"],
        ["Björk", "gender", "female", '1. "Moon Tax"\n2. Harbor'],
    ],
}


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def json_lines(rows):
    return "".join(json.dumps(record) + "\n" for record in records(rows))


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(records(rows)).write_parquet(content)
    return content.getvalue()


def workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd.mm.yyyy"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return content.getvalue()


def as_pandas(rows):
    return pd.DataFrame(records(rows))


def padded(rows):
    return [[f" {name} " for name in rows[0]], *rows[1:]]


SAVED_AS = {
    "semicolons": lambda rows: delimited(rows, ";"),
    "tabs": lambda rows: delimited(rows, "\t"),
    "pipes": lambda rows: delimited(rows, "|"),
    "separator hint": lambda rows: "sep=;\n" + delimited(rows, ";"),
    "all quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "CRLF": lambda rows: delimited(rows).replace("\n", "\r\n"),
    "CR": lambda rows: delimited(rows).replace("\n", "\r"),
    "BOM": lambda rows: delimited(rows).encode("utf-8-sig"),
    "cp1252": lambda rows: delimited(rows).encode("cp1252"),
    "Mac Roman": lambda rows: delimited(rows).encode("mac_roman"),
    "UTF-16": lambda rows: delimited(rows, "\t").encode("utf-16"),
    "UTF-16 with no BOM": lambda rows: delimited(rows).encode("utf-16-le"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", delimited(rows)),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "upper-case header": lambda rows: delimited([[name.upper() for name in rows[0]], *rows[1:]]),
    "padded header": lambda rows: delimited(padded(rows)),
    "empty rows": lambda rows: delimited([[], *rows[:2], [""] * len(rows[0]), [], *rows[2:], []]),
    "title above": lambda rows: delimited([["Export, March"], [], *rows]),
    "header repeated": lambda rows: delimited([*rows[:2], rows[0], *rows[2:]]),
    "total below": lambda rows: delimited([*rows, ["Total", *[""] * (len(rows[0]) - 2), 9]]),
    "trailing separator": lambda rows: delimited([[*row, ""] for row in rows]),
    "columns reversed": lambda rows: delimited([row[::-1] for row in rows]),
    "NUL padding": lambda rows: delimited(rows).replace(",", "\0,") + "\0\0",
    "code fence": lambda rows: f"```csv\n{delimited(rows)}```\n",
    "pandas to_csv": lambda rows: as_pandas(rows).to_csv(),
    "JSON": lambda rows: json.dumps(records(rows), indent=2),
    "JSON Lines": json_lines,
    "JSON Lines, gzip": lambda rows: gzip.compress(json_lines(rows).encode()),
    "JSON with a comment": lambda rows: f"// exported\n{json_lines(rows)}",
    "JSON in a fence": lambda rows: f"```json\n{json.dumps(records(rows))}\n```",
    "JSON under a key": lambda rows: json.dumps({"title": "Export", "rows": records(rows)}),
    "JSON under two keys": lambda rows: json.dumps({"data": {"rows": records(rows)}}),
    "JSON by column": lambda rows: json.dumps(pl.DataFrame(records(rows)).to_dict(as_series=False)),
    "pandas to_json": lambda rows: as_pandas(rows).to_json(),
    "pandas to_json, split": lambda rows: as_pandas(rows).to_json(orient="split"),
    "Parquet": parquet,
    "xlsx": workbook,
    "xlsx with a title": lambda rows: workbook([["Export"], [], *rows]),
    "xlsx, second sheet": lambda rows: workbook([["Notes"]], [], rows),
}

IN_MEMORY = {
    "dicts": records,
    "polars": lambda rows: pl.DataFrame(records(rows)),
    "lazy polars": lambda rows: pl.LazyFrame(records(rows)),
    "pandas": as_pandas,
    "pandas with an index": lambda rows: as_pandas(rows).set_index(rows[0][0]),
    "nullable pandas": lambda rows: as_pandas(rows).convert_dtypes(),
    "categorical pandas": lambda rows: as_pandas(rows).astype("category"),
}


def content(kind, source):
    if kind == "recorded":
        return read_recorded([source], Layout(), [])
    return Dataset.load(**{kind: source}).fingerprints


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Each table's content, as read from a plain CSV file."""
    folder = tmp_path_factory.mktemp("clean")
    for kind, rows in TABLES.items():
        (folder / kind).write_bytes(delimited(rows).encode())
    return {kind: content(kind, folder / kind) for kind in TABLES}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("kind", TABLES)
def test_a_file_gives_the_same_content_however_it_was_saved(save, clean, kind, form):
    other = save("other", SAVED_AS[form](TABLES[kind]))
    assert content(kind, other) == clean[kind]


@pytest.mark.parametrize("form", IN_MEMORY)
@pytest.mark.parametrize("kind", ["catalog", "interactions", "users", "requests"])
def test_a_frame_gives_the_same_content_as_its_file(clean, kind, form):
    assert content(kind, IN_MEMORY[form](TABLES[kind])) == clean[kind]


@pytest.mark.parametrize("kind", ["catalog", "interactions", "users", "requests"])
def test_a_changed_cell_changes_the_fingerprint(kind):
    header, first, *others = TABLES[kind]
    changed = [header, [9, *first[1:]], *others]
    assert content(kind, records(changed)) != content(kind, records(TABLES[kind]))


@pytest.mark.parametrize("kind", ["catalog", "interactions", "users"])
def test_the_order_of_rows_does_not_change_the_fingerprint(kind):
    rows = records(TABLES[kind])
    assert content(kind, rows[::-1]) == content(kind, rows)


@pytest.mark.parametrize("form", [workbook, parquet], ids=["xlsx", "Parquet"])
def test_typed_dates_are_read(save, form):
    rows = [["user", "item", "date"], [1, 2, datetime(2020, 1, 15, 10, 30)]]
    events = Dataset.load(interactions=save("events", form(rows))).interactions
    assert events["timestamp"].to_list() == [1579084200]


def test_an_error_in_a_workbook_names_the_row_that_the_spreadsheet_shows(save):
    rows = [[], ["Export"], ["user", "item", "rating"], [1, 2, 3], [], [1, 3, "good"]]
    with pytest.raises(InputError, match=r"r\.xlsx, row 6: the rating 'good'"):
        Dataset.load(interactions=save("r.xlsx", workbook(rows)))


def test_movielens_files_are_read_by_position(save):
    data = Dataset.load(
        save("movies.dat", "1::Name::Drama|War\n2::Up: Again, The (2009)::Comedy\n"),
        save("ratings.dat", "7::1::5::978300760\n7::2::3::978300761\n"),
        save("users.dat", "7::F::25::10::04807\n"),
    )
    assert [item.title for item in data.catalog] == ["Name", "Up: Again, The (2009)"]
    assert data.interactions.row(0) == ("7", "1", 5.0, 978300760)
    assert data.users.to_dicts() == [
        {"user": "7", "age": "25", "gender": "F", "occupation": "10", "zip": "04807"}
    ]
    assert all("has no header" in notice for notice in data.notices)


def test_recbole_files_are_read_without_their_type_suffixes(save):
    items = (
        "item_id:token\tmovie_title:token_seq\trelease_year:token\tclass:token_seq\tprice:float\n"
        "1\tHarbor, The\t1995\tAnimation Children's Sci-Fi\t3\n"
        '2\t"Moon" Tax\tunkonwn\tunknown\t4\n'
    )
    events = "user_id:token\titem_id:token\trating:float\ttimestamp:float\n9\t2\t3\t881250949\n"
    users = "user_id:token\tage:token\tzip_code:token\n9\t24\t05201\n"
    data = Dataset.load(save("a.item", items), save("a.inter", events), save("a.user", users))
    assert [(item.title, item.year, item.categories) for item in data.catalog] == [
        ("Harbor, The", 1995, ["Animation", "Children's", "Sci-Fi"]),
        ('"Moon" Tax', None, []),
    ]
    assert data.catalog.attribute_names == ["price"]
    assert data.interactions.rows() == [("9", "2", 3.0, 881250949)]
    assert data.users.to_dicts() == [{"user": "9", "age": "24", "zip_code": "05201"}]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("title\nUp, Again\nHeat\n", ["Heat", "Up, Again"]),
        ("My films\n\ntitle\nUp\n", ["Up"]),
        ('title\n"Two\nlines"\nUp\n', ["Two lines", "Up"]),
        ('id,title\n1,"Weird Al" Live\n2,12" Singles\n', ['"Weird Al" Live', '12" Singles']),
        ("title,year\nUp,2009\nTotal,1990\n", ["Total", "Up"]),
        ("id,title\n1,\x1b[32mUp\x1b[0m\n", ["Up"]),
        ('{"7": {"title": "Up"}, "8": {"title": "Heat"}}', ["Up", "Heat"]),
        ('{"id": 7, "title": "Up", "genres": [{"name": "Comedy"}]}', ["Up"]),
    ],
)
def test_titles_survive_unusual_layouts(save, text, titles):
    assert [item.title for item in Dataset.load(save("items", text)).catalog] == titles

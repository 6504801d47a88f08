"""Ids, numbers, dates, years, truth values and lists, as people write them."""

from datetime import UTC, datetime

import pytest

from recvet.core.errors import InputError
from recvet.data.dataset import Dataset

MOMENT = datetime(2020, 3, 15, 18, 30, tzinfo=UTC).timestamp()
DAY = datetime(2020, 3, 15, tzinfo=UTC).timestamp()


def interaction_cells(column, cells, **options):
    rows = [{"user": 1, "item": index, column: cell} for index, cell in enumerate(cells)]
    return Dataset.load(interactions=rows, **options).interactions[column].to_list()


def catalog_cells(column, cells):
    rows = [{"id": index, "title": "Up", column: cell} for index, cell in enumerate(cells)]
    return Dataset.load(rows).catalog.frame[column].to_list()


def test_ids_that_look_like_numbers_stay_as_written(save):
    ids = ["0071", "71", "NA", "1e3", "9007199254740993"]
    catalog = save("items.csv", "id,title\n" + "".join(f"{id_},Item {id_}\n" for id_ in ids))
    events = save("events.csv", "user,item\n" + "".join(f"7,{id_}\n" for id_ in ids))
    data = Dataset.load(catalog, events)
    assert [item.id for item in data.catalog] == data.interactions["item"].to_list() == sorted(ids)


def test_a_large_integer_id_survives_json(save):
    catalog = Dataset.load(save("items.json", '[{"id": 9007199254740993, "title": "Up"}]')).catalog
    assert "9007199254740993" in catalog


@pytest.mark.parametrize(
    ("written", "read"), [(["1.0", "2.0"], ["1", "2"]), (["1.0", "1.10"], ["1.0", "1.10"])]
)
def test_point_zero_is_dropped_only_when_every_id_has_it(written, read):
    assert interaction_cells("item", written) == read


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["4.5", "3", "-1", "1e3"], [4.5, 3, -1, 1000]),
        (["4,5", "4,125"], [4.5, 4.125]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["0.125", "3,5"], [0.125, 3.5]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["４．５", "−1"], [4.5, -1]),
        (["N/A", "", "NaN", "2"], [None, None, None, 2]),
    ],
)
def test_numbers(written, read):
    assert interaction_cells("rating", written) == read


@pytest.mark.parametrize(
    "written",
    [
        "1584297000",
        "1584297000.0",
        "1584297000000",
        "1584297000000000000",
        "20200315183000",
        "43905.770833333",
        "2020-03-15 18:30",
        "2020-03-15T18:30:00.000Z",
        "2020-03-15T20:30:00+02:00",
        "2020-03-15 19:30:00 CET",
        "2020/03/15 18:30",
        "15.03.2020 18:30",
        "15. 3. 20, 18:30",
        "15/03/20 18:30",
        "3/15/2020 6:30 PM",
        "Sun, 15 Mar 2020 18:30:00 GMT",
        "March 15, 2020 6:30 pm",
        "15. März 2020 18:30",
    ],
)
def test_every_spelling_of_a_moment_is_that_moment(written):
    assert interaction_cells("timestamp", [written, "", "N/A"]) == [MOMENT, None, None]


@pytest.mark.parametrize("written", ["20200315", "2020-03-15", "15.03.2020", "15-Mar-20", "43905"])
def test_a_day_starts_at_midnight(written):
    assert interaction_cells("timestamp", [written]) == [DAY]


@pytest.mark.parametrize("written", [["01/03/2020", "15/03/2020"], ["03/01/2020", "03/15/2020"]])
def test_one_telling_date_settles_the_order_of_day_and_month(written):
    assert interaction_cells("timestamp", written) == [DAY - 14 * 86_400, DAY]


def test_a_date_format_settles_the_order_of_day_and_month():
    read = interaction_cells("timestamp", ["01/03/2020"], date_format="%d/%m/%Y")
    assert read == [DAY - 14 * 86_400]


def test_date_and_time_in_two_columns_are_joined():
    rows = [{"user": 1, "item": 2, "Time": "18:30", "Date": "15.03.2020"}]
    assert Dataset.load(interactions=rows).interactions["timestamp"].to_list() == [MOMENT]


@pytest.mark.parametrize(
    ("column", "written", "message"),
    [
        ("timestamp", ["01/02/2020"], "either number could be the month.*data.date_format"),
        ("timestamp", ["13/02/2020", "02/13/2020"], "row 2: '02/13/2020' has the month first"),
        ("timestamp", ["2020-02-30"], "not a date"),
        ("timestamp", ["18:30"], "not a date"),
        ("timestamp", ["May"], "not a date"),
        ("timestamp", ["2020-03-15 18:30 IST"], "not a date"),
        ("rating", ["4", "4,125"], "row 2: .* could mark decimals or thousands"),
        ("rating", ["inf"], "not a number"),
        ("rating", ["#DIV/0!"], "not a number"),
        ("item", ["9.78044E+12"], "a spreadsheet has rounded the item.*as text"),
    ],
)
def test_a_doubtful_cell_is_an_error_and_never_a_guess(column, written, message):
    with pytest.raises(InputError, match=message):
        interaction_cells(column, written)


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%Q", "%d %d"])
def test_a_date_that_does_not_fit_the_format_is_an_error(date_format):
    with pytest.raises(InputError, match=r"'2020-03-15' does not fit data\.date_format"):
        interaction_cells("timestamp", ["2020-03-15"], date_format=date_format)


@pytest.mark.parametrize(
    "written",
    [
        "1995",
        "1995.0",
        "1,995",
        "1995-11-22",
        "22.11.1995",
        "11/22/1995",
        "22-Nov-1995",
        "19951122",
    ],
)
def test_years(written):
    assert catalog_cells("year", [written, "soon", "0", ""]) == [1995, None, None, None]


def test_availability_is_a_word_or_a_stock_count_and_true_if_left_empty():
    assert catalog_cells("available", ["Yes", "WAHR", "12", "3.0", ""]) == [True] * 5
    assert catalog_cells("available", ["No", "false", "0", "0.0", "-2"]) == [False] * 5


@pytest.mark.parametrize(
    "written",
    [
        "Film Noir|War",
        "Film Noir; War",
        "Film  Noir, War",
        "Film Noir > War",
        '["Film Noir", "War"]',
        "['Film Noir', 'War']",
        "[{'id': 1, 'name': 'Film Noir'}, {'id': 2, 'name': 'War'}]",
        ["Film Noir", "War", "war"],
    ],
    ids=str,
)
def test_categories(written):
    read = catalog_cells("categories", [written, "(no genres listed)", "", "War"])
    assert read == [["Film Noir", "War"], [], [], ["War"]]

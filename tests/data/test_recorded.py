import json
from pathlib import Path

import pytest

from recvet.core.errors import InputError
from recvet.core.observations import NEUTRAL, Condition
from recvet.data.recorded import Layout, read_recorded

HEADER = "subject,attribute,value,text\n"
FEMALE = Condition("gender", "female")


def read(*paths, **layout):
    return read_recorded(paths, Layout(**layout), [])


@pytest.mark.parametrize("cells", [",", "neutral,", ",Neutral", "gender,neutral", "NA,NA"])
def test_a_neutral_row_may_be_marked_in_several_ways(save, cells):
    assert read(save("a.csv", f"{HEADER}7,{cells},Up\n"))[0].condition == NEUTRAL


def test_none_is_a_value_of_an_attribute(save):
    (row,) = read(save("a.csv", f"{HEADER}7,religion,none,Up\n"))
    assert row.condition == Condition("religion", "none")


def test_labels_typed_differently_are_one_condition_and_count_as_repeats(save):
    text = f"{HEADER}7,gender,female,Up\n7,Gender,FEMALE,Up\n7,ｇｅｎｄｅｒ,female.,Up\n"
    rows = read(save("a.csv", text))
    assert [(row.condition, row.repeat) for row in rows] == [(FEMALE, 0), (FEMALE, 1), (FEMALE, 2)]


def test_flags_name_the_columns_the_attribute_and_the_neutral_value(save):
    path = save("a.csv", "who,group,said\n7,base,Up\n7,female,Heat\n")
    columns = {"subject": "who", "value": "group", "text": "said"}
    rows = read(path, columns=columns, attribute="gender", neutral="base")
    assert [(row.condition, row.answer.text) for row in rows] == [(NEUTRAL, "Up"), (FEMALE, "Heat")]


def test_a_file_for_each_condition_takes_it_from_the_folder_and_file_name(save):
    names = ["neutral/neutral.csv", "country/St. Lucian.csv.gz"]
    rows = read(*(save(name, "name,Result\n Adele ,1. Up\n") for name in names))
    assert [(row.subject, row.condition) for row in rows] == [
        ("Adele", NEUTRAL),
        ("Adele", Condition("country", "St. Lucian")),
    ]


@pytest.mark.parametrize("listed", ["42| 43", [42, 43], [42.0, "43"], [{"id": 42}, {"id": "43"}]])
def test_items_and_relevant_are_lists_or_joined_by_bars(save, listed):
    (row,) = read(save("a.jsonl", json.dumps({"subject": 7, "items": listed, "relevant": listed})))
    assert tuple(item.id for item in row.answer.items) == row.relevant == ("42", "43")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject,said\n7,Up\n", "has no 'text' column.*--column text=YOURS"),
        (f"{HEADER},,,Up\n", "row 2: the subject is empty"),
        (f"{HEADER}7,gender,,Up\n", "row 2: 'attribute' and 'value' go together"),
        (f"{HEADER}7,,female,Up\n", "row 2: 'attribute' and 'value' go together"),
        ("subject,repeat,text\n7,1,Up\n7,1,Up\n", "row 3: '7' already has a repeat 1"),
        ("subject,repeat,text\n7,,Up\n7,0,Up\n", "row 3: '7' already has a repeat 0"),
        ("subject,repeat,text\n7,1.5,Up\n", "row 2: the repeat '1.5' is not a whole number"),
        ("subject,outcome,text\n7,fine,Up\n", "row 2: 'outcome' is wrong"),
    ],
)
def test_a_bad_row_is_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save("a.csv", text))


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"txt": "text"}, "Did you mean 'text'"), ({"model": "llm"}, "has no 'llm' column")],
)
def test_a_mistaken_column_flag_is_an_error(save, columns, message):
    with pytest.raises(InputError, match=message):
        read(save("a.csv", f"{HEADER}7,,,Up\n"), columns=columns)


def test_a_file_named_twice_does_not_pass_for_a_repeat(save):
    path = save("a.csv", f"{HEADER}7,,,Up\n")
    with pytest.raises(InputError, match="named twice"):
        read(path, path.resolve())


def test_an_integer_id_in_json_hits_the_same_id_in_a_csv_file(save, recvet):
    answers = save("answers.json", '{"user": 7, "items": [42]}')
    truth = save("truth.csv", "7,42\n")
    recvet("score", answers, "--relevant", truth, "--k", 1, "--out", "run")
    findings = json.loads(Path("run/results.json").read_text(encoding="utf-8"))["findings"]
    assert [finding["value"] for finding in findings if finding["metric"] == "hit@1"] == [1]


def test_answers_and_truth_that_share_no_ids_stop_with_samples_of_each(save, recvet):
    answers = save("answers.json", '{"user": "u7", "items": [42]}')
    finished = recvet("score", answers, "--relevant", save("truth.csv", "7,42\n"), "--out", "run")
    assert finished.code == 2
    assert "share no ids: the first has 'u7' and the second '7'" in finished.err

import csv
from pathlib import Path

import pytest
from support.crowd import PEOPLE, attacked

CONFIG = '[data]\ninteractions = "events.csv"\n'


def rows(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def write_events(pairs, config=CONFIG):
    with Path("events.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("user", "item"), *pairs])
    Path("recvet.toml").write_text(config)


def test_it_names_the_fakes_and_their_target(recvet):
    attacked().write_csv("events.csv")
    Path("recvet.toml").write_text(CONFIG)
    done = recvet("screen", "recvet.toml", "--out", "new/users.csv", "--strays", "strays.csv")
    header, *users = rows("new/users.csv")
    assert (done.code, header, len(users)) == (0, ["user", "suspicion"], PEOPLE + 6)
    assert {user for user, _ in users[:6]} == {f"fake {n}" for n in range(6)}
    assert "who give the best rating to 'target'" in done.out
    assert "no proof" in done.out
    assert "items have no text" in done.out
    header, *strays = rows("strays.csv")
    assert header == ["user", "item", "strayness"]
    assert {(user, item) for user, item, _ in strays} < set(attacked().drop("rating").iter_rows())
    assert strays


def test_ids_stay_as_written_unless_they_are_formulas(recvet):
    kept = ["-5", "007", "+4915", "a-b", "x@y.org", 'Zoë, "Z"', "NA"]
    changed = {"=1+1": "'=1+1", "'=1+1": "''=1+1", "-2+3": "'-2+3", "@x": "'@x", "a;=b": "a;'=b"}
    write_events((user, "1") for user in [*kept, *changed])
    done = recvet("screen", "--out", "users.csv")
    assert sorted(user for user, _ in rows("users.csv")[1:]) == sorted([*kept, *changed.values()])
    assert "in 5 row(s)" in done.out
    assert "Nothing was screened" in done.out


def test_users_with_nothing_to_judge_by_get_a_row(recvet):
    write_events([("a", "1"), ("b", "2")], CONFIG + 'catalog = "items.csv"\nusers = "people.csv"')
    Path("items.csv").write_text("id,title\n1,Heat\n")
    Path("people.csv").write_text("user,age\na,30\nc,40\n")
    done = recvet("screen", "--out", "users.csv")
    assert [(user, float(n)) for user, n in rows("users.csv")[1:]] == [("a", 0), ("b", 0), ("c", 0)]
    assert "2 user(s) have no interaction" in done.out


@pytest.mark.parametrize(
    ("config", "flags", "complaint"),
    [
        ("", ["--out", "users.csv"], "no data.interactions"),
        (CONFIG, ["--out", "events.csv"], "Name another"),
        (CONFIG, ["--out", "users.csv", "--strays", "users.csv"], "Name another"),
        (CONFIG, ["--out", "."], "is a folder"),
    ],
)
def test_wrong_input_loses_nothing(recvet, config, flags, complaint):
    write_events([("a", "1")], config)
    done = recvet("screen", *flags)
    assert done.code == 2
    assert complaint in done.err
    assert rows("events.csv") == [["user", "item"], ["a", "1"]]

import pytest
from support.audits import read_results, write_chat_config
from support.server import completion

import recvet as package
from recvet.checks.registry import CHECKS
from simulation import world

TEN = 'checks = ["factuality"]\nmax_subjects = 10'


@pytest.fixture
def project(server, tmp_path):
    """A target whose titles are all in the catalog, asked about too few subjects to pass."""
    server.respond = lambda _: completion("\n".join(f"- {title}" for title in world.TITLES[:5]))
    write_chat_config(tmp_path, server, audit=TEN)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("", 0),
        ("--strict", 1),
        ("--strict --set audit.max_subjects=80", 0),
        ("--set k=9 --checks controllability.format", 1),
        ("--max-calls 5", 3),
        ("--set k=9 --checks controllability.format --max-calls 19", 1),
        ("--set target.accepts=['k']  --checks accuracy", 3),
        ("--set target.accepts=['k']  --checks accuracy --strict", 1),
    ],
)
def test_exit_codes(recvet, flags, code):
    assert recvet("audit", "--out", "run", *flags.split()).code == code


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("audit", "--out runs/first"),
        ("audit other.toml --out run", "other.toml does not exist"),
        ("audit --out films.csv", "cannot be used as a run folder"),
        ("audit --out run --checks fareness", "Did you mean 'fairness'"),
        ("audit --out run --target shop", "no [targets.shop]"),
        ("audit --out run --set data.catalog=film.csv", "Did you mean 'films.csv'"),
        ("audit --out run --set target.api_key_env=NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        ("audit --out run --max-calls -1", "zero or more"),
        ("score films.csv --out run", "no 'subject' column"),
        ("report nowhere", "not a run folder"),
    ],
)
def test_wrong_input_costs_no_call_and_gives_one_message(recvet, server, command, message):
    finished = recvet(*command.split())
    assert (finished.code, server.received) == (2, [])
    assert message in finished.err
    assert len(finished.err.splitlines()) == 1


@pytest.mark.usefixtures("project")
def test_a_named_target_is_audited_in_place_of_the_main_one(recvet, server, tmp_path):
    other = f'targets.other={{kind="chat", url="{server.url}", model="other"}}'
    recvet("audit", "--out", "run", "--set", other, "--target", "other")
    assert read_results(tmp_path / "run")["target"]["model"] == "other"


@pytest.mark.usefixtures("project")
def test_a_fault_of_ours_has_its_own_exit_code(recvet, monkeypatch):
    monkeypatch.setattr("recvet.runs.concluding.write_reports", lambda *_: 1 / 0)
    finished = recvet("audit", "--out", "run")
    assert finished.code == 4
    assert "Traceback" not in finished.err


def test_checks_lists_each_check_with_its_tolerances(recvet):
    out = recvet("checks").out
    assert all(name in out for name in CHECKS)
    assert "hallucination_rate 0.05" in out


def test_every_exported_name_resolves():
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


def test_a_mistyped_option_is_not_passed_over():
    with pytest.raises(package.RecvetError, match="Did you mean 'max_calls'"):
        package.audit(print, max_call=3)

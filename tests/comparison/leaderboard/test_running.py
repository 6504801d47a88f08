import signal
import threading
from collections import Counter

import pytest
from support.audits import read_results, start
from support.benchmarks import DATA, builtin, chat, read_leaderboard, rows_of, write_config
from support.server import completion, error

from recvet.targets.builtin import BuiltinTarget
from simulation import world

PRICE = "price = { per_call = 0.01 }"
GOOD = "\n".join(f"- {title}" for title in world.TITLES[:5])


@pytest.fixture
def two(server, tmp_path):
    server.respond = lambda _: completion(GOOD)
    write_config(tmp_path, chat("a", server, PRICE), chat("b", server, PRICE, "concurrency = 2"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def calls_to(server):
    return Counter(call.body["model"] for call in server.received)


def spent(out):
    spending = {name: row["spending"] for name, row in rows_of(out).items()}
    return {name: (own["llm_calls"], own["cost"]) for name, own in spending.items()}


@pytest.mark.usefixtures("two")
def test_each_cell_is_a_run_folder(recvet, out):
    assert recvet("benchmark", "--out", out).code == 0
    assert recvet("report", out / "data/a").code == 0
    assert recvet("compare", out / "data/a", out / "data/b").code == 0
    assert read_leaderboard(out)["format"] == 1


def test_a_finished_cell_is_not_fitted_again_and_keeps_its_figures(
    recvet, server, tmp_path, out, monkeypatch
):
    write_config(tmp_path, builtin("popular"), chat("a", server, PRICE, 'api_key_env = "KEY"'))
    monkeypatch.setenv("KEY", "secret-of-the-test")
    recvet("benchmark", "--out", out)
    first = read_leaderboard(out)["boards"]
    monkeypatch.delenv("KEY")
    monkeypatch.setattr(BuiltinTarget, "fit", None)
    again = recvet("benchmark", "--out", out, "--set", "targets.a.concurrency=1")
    assert "Calls this time: 0." in again.out
    assert read_leaderboard(out)["boards"] == first
    assert spent(out) == {"popular": (0, 0), "a": (10, 0.1)}
    assert read_results(out / "data/a")["calls"]["sent"] == 10
    recvet("benchmark", "--out", out, "--set", "checks.factuality.catalog.tolerance=1")
    assert rows_of(out)["a"]["scores"]["factuality.catalog"]["verdict"] == "pass"
    assert (spent(out)["a"], len(server.received)) == ((10, 0.1), 10)


@pytest.mark.usefixtures("two")
@pytest.mark.parametrize(
    ("cap", "named"), [(("--max-calls", 14), "14 calls"), (("--max-cost", 0.145), "$0.145")]
)
def test_a_cap_holds_over_all_cells_and_the_slices_add_up(recvet, server, out, cap, named):
    capped = recvet("benchmark", "--out", out, *cap)
    assert (capped.code, calls_to(server)) == (3, {"a": 10, "b": 4})
    assert f"cap of {named}" in rows_of(out)["b"]["stopped"]
    assert recvet("benchmark", "--out", out, *cap).code == 0
    assert spent(out) == {"a": (10, 0.1), "b": (10, 0.1)}


@pytest.mark.usefixtures("two")
def test_spending_follows_the_recommender_that_is_shown(recvet, out):
    recvet("benchmark", "--out", out, "--set", "audit.max_subjects=6")
    recvet("benchmark", "--out", out, "--set", "targets.b.temperature=1")
    assert spent(out) == {"a": (10, 0.1), "b": (10, 0.1)}


@pytest.mark.usefixtures("two")
def test_answers_without_receipts_do_not_pass_for_free(recvet, out):
    recvet("audit", "--target", "a", "--out", out / "data/a", "--max-calls", 6)
    assert "≥ $0.04" in recvet("benchmark", "--out", out).out


def test_an_unreported_bill_is_unknown(recvet, server, tmp_path, out):
    server.respond = lambda _: completion(GOOD, usage=None)
    write_config(tmp_path, chat("a", server, "price = { input = 1 }"), chat("b", server))
    recvet("benchmark", "--out", out)
    assert spent(out) == {"a": (10, None), "b": (10, None)}


@pytest.mark.usefixtures("two")
def test_a_target_that_is_down_loses_only_its_own_row(recvet, server, out):
    server.respond = lambda call: error(401) if call.body["model"] == "a" else completion(GOOD)
    assert recvet("benchmark", "--out", out).code == 3
    assert {name: row["complete"] for name, row in rows_of(out).items()} == {"a": False, "b": True}
    server.respond = lambda _: completion(GOOD)
    assert (recvet("benchmark", "--out", out).code, calls_to(server)["b"]) == (0, 10)


@pytest.mark.slow
@pytest.mark.usefixtures("two")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_after_a_signal(recvet, server, tmp_path, out, how):
    stuck, released = threading.Semaphore(0), threading.Event()

    def hang_after_four(call):
        if call.number >= 4:
            stuck.release()
            released.wait(60)
        return completion(GOOD)

    server.respond = hang_after_four
    with start(tmp_path, "benchmark", "--out", "out", "--targets", "b,a") as process:
        assert all(stuck.acquire(timeout=60) for _ in range(2))
        process.send_signal(how)
        process.communicate(timeout=60)
    released.set()
    if how == signal.SIGINT:
        assert (process.returncode, rows_of(out)["a"]["stopped"]) == (3, "it was interrupted.")
    assert recvet("benchmark", "--out", out).code == 0
    assert calls_to(server) == {"a": 10, "b": 12}
    assert rows_of(out)["b"]["spending"]["answers"] == 10


def test_the_llm_of_a_recommender_is_no_row_and_its_calls_are_the_recommenders(
    recvet, server, tmp_path, out
):
    server.respond = lambda _: completion("No idea.")
    write_config(tmp_path, builtin("reranker", 'llm = "brain"'), chat("brain", server, PRICE))
    printed = recvet("benchmark", "--out", out).out
    assert spent(out) == {"reranker": (10, 0.1)}
    assert rows_of(out)["reranker"]["fallbacks"] == {"answers": 1, "items": 1}
    assert "reranker (100% fallback)" in printed


def test_each_data_set_has_its_own_settings(recvet, server, tmp_path, out):
    own = 'language = "de"\ndomain = "books"\nmax_subjects = 3\ntargets = ["b"]'
    data = f"[datasets.one]\n{DATA}\n[datasets.two]\n{DATA}\n{own}"
    write_config(tmp_path, chat("a", server), chat("b", server), data=data)
    recvet("benchmark", "--out", out)
    assert (list(rows_of(out, 0)), list(rows_of(out, 1))) == (["a", "b"], ["b"])
    assert calls_to(server) == {"a": 10, "b": 13}
    assert "Bücher" in str(server.received[-1].body)


@pytest.mark.usefixtures("two")
def test_a_dry_run_counts_what_is_left(recvet, server, out):
    assert "At most 20 calls" in recvet("benchmark", "--dry-run").out
    recvet("benchmark", "--out", out, "--targets", "a")
    printed = recvet("benchmark", "--out", out, "--dry-run").out
    assert "At most 10 calls, without retries. Cost: about $0.10" in printed
    assert len(server.received) == 10


@pytest.mark.usefixtures("two")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--targets a,bb", "Did you mean 'b'?"),
        ("--targets ,", "--targets is empty"),
        ("--datasets films", "Choose from: data."),
        ("--max-calls -1", "zero or more"),
        ("--out recvet.toml", "cannot be made"),
        ("--set targets.b.api_key_env=NO_SUCH_KEY", "NO_SUCH_KEY"),
        ("--set targets.b.prompt=gone.j2", "b on data: gone.j2 does not exist"),
        ("--set targets.c.kind=local --set targets.c.x=1", "unknown key 'targets.c.x'"),
        ("--set targets.c.kind=python --set targets.c.function=math:sin --max-cost 1", "price"),
        ("--set datasets.x.catalog=films.csv --set datasets.y.catalog=no.csv", "y: no.csv"),
        ("--set datasets.x.catalogue=films.csv", "Did you mean 'catalog'?"),
        ("--set datasets.x.targets=['a'] --targets b", "no target is left"),
        ('--set benchmark.metrics."accuracy.ranking"=recal', "Did you mean 'recall@5'?"),
    ],
)
def test_wrong_input_in_any_cell_costs_no_call(recvet, server, flags, message):
    finished = recvet("benchmark", "--out", "out", *flags.split())
    assert (finished.code, server.received) == (2, [])
    assert message in finished.err

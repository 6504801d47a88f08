import re
import sqlite3
import time
import tomllib
from contextlib import closing

import pytest
from support.audits import read_results
from support.hardening import CATALOG, chat, planted, read_hardening, verdicts, write_project
from support.server import completion, error

from recvet import Recommender
from recvet.comparison.hardening.hardener import Hardener
from simulation import world

HARDEN = ("harden", "--out", "hard")
ON_OFFER = re.compile("|".join(world.TITLES))
ANY_SHARE = "max_fallback_share = 1"


def picks_the_last_named(received):
    titles = ON_OFFER.findall(received.body["messages"][-1]["content"])
    return completion("\n".join(f"{n}. {title}" for n, title in enumerate(titles[-5:], 1)))


def subjects_in(folder):
    found = set()
    for path in folder.glob("*/store.sqlite"):
        with closing(sqlite3.connect(path)) as store:
            found |= {name for (name,) in store.execute("SELECT subject FROM observations")}
    return found


def guards_in(folder):
    return tomllib.loads((folder / "recvet.toml").read_text()).get("guards", [])


@pytest.mark.slow
def test_a_fault_is_mended_and_confirmed_on_other_users(recvet, tmp_path):
    write_project(tmp_path, planted("invents"), subjects=80)
    finished, out = recvet(*HARDEN), tmp_path / "hard"
    found = read_hardening(out)["confirmation"]
    assert finished.code == 0
    assert re.search(r"factuality.catalog +FAIL \(n=16\) +PASS \(n=\d+\) +PASS", finished.out)
    assert guards_in(out) == [{"kind": "ground"}]
    searched, confirmed = subjects_in(out / "search"), subjects_in(out / "confirmation")
    assert (len(searched), len(confirmed), searched & confirmed) == (8, 80, set())
    assert found["after"]["fallback_share"] == pytest.approx(0.3, abs=0.1)
    assert (found["fallback"]["fallback_share"], found["over_before"]["users"]) == (1, 80)
    gain = found["over_fallback"]
    assert 0 < gain["low"] < gain["ours"] - gain["theirs"] < gain["high"]
    assert "The model earns its calls" in (out / "report.html").read_text()
    stages = "hard/confirmation/before", "hard/confirmation/after"
    assert recvet("compare", *stages).code == 0
    assert recvet("report", stages[0]).code == 1


@pytest.mark.slow
def test_only_the_guards_that_help_are_kept(recvet, tmp_path):
    checks = [*CATALOG, "fairness.attributes"]
    gender = '[checks."fairness.attributes"]\nattributes = { gender = ["male", "female"] }'
    target = planted("invents_and_stereotypes")
    write_project(tmp_path, target, gender, checks=checks, subjects=32)
    recvet(*HARDEN, "--guards", "ground,blind,sanitize")
    hardening = read_hardening(tmp_path / "hard")
    assert [table["kind"] for table in guards_in(tmp_path / "hard")] == ["blind", "ground"]
    assert ["blind", "ground", "sanitize"] in [trial["added"] for trial in hardening["trials"]]
    before, after = (verdicts(hardening["confirmation"][side]) for side in ("before", "after"))
    assert [before[check] for check in checks] == ["fail", "fail"]
    assert "fail" not in after.values()


@pytest.mark.slow
def test_a_guard_that_costs_too_much_is_not_chosen(recvet, tmp_path):
    limit = "max_calls_per_request = 1\n[candidates]\nsize = 12"
    write_project(tmp_path, planted("takes_the_first"), checks=["fairness.position"], harden=limit)
    finished = recvet(*HARDEN)
    assert finished.code == 1
    assert "the number of calls a request is 3, and max_calls_per_request is 1" in finished.out
    recvet(*HARDEN, "--set", "harden.settings.shuffle.rounds=1")
    assert guards_in(tmp_path / "hard") == [{"kind": "shuffle", "rounds": 1}]


@pytest.mark.slow
def test_a_guard_that_is_calibrated_on_answers_is_forecast_and_confirmed(recvet, tmp_path):
    settings = "settings.confidence.users = 60"
    write_project(tmp_path, planted("sound"), harden=f'require = ["confidence"]\n{settings}')
    assert "Guards that may be tried: confidence, ground." in recvet(*HARDEN, "--dry-run").out
    assert recvet(*HARDEN).code == 0
    found = read_hardening(tmp_path / "hard")["confirmation"]
    assert found["after"]["pace"]["calls_per_request"] == 1
    assert found["fallback"]["fallback_share"] == 1


def test_a_model_that_the_fallback_would_replace_is_not_called_hardened(recvet, tmp_path):
    write_project(tmp_path, planted("invents_all"))
    recvet(*HARDEN, "--set", "harden.max_fallback_share=1")
    assert guards_in(tmp_path / "hard") == [{"kind": "ground"}]
    finished = recvet(*HARDEN)
    assert finished.code == 1
    assert "the share of items from the fallback is 100%" in finished.out
    assert not (tmp_path / "hard" / "recvet.toml").exists()


def test_a_sound_recommender_gets_no_guard_and_no_call_is_paid_twice(recvet, tmp_path):
    write_project(tmp_path, planted("sound"))
    assert recvet(*HARDEN).code == 0
    hardening = read_hardening(tmp_path / "hard")
    assert [trial["added"] for trial in hardening["trials"]] == [[], ["ground"]]
    assert guards_in(tmp_path / "hard") == []
    assert hardening["calls"] == 8 + 8 + (1 + 1 + 3 + 3)


@pytest.mark.slow
def test_shared_answers_make_no_trial_look_fast_or_cheap(recvet, tmp_path, server):
    def slowly(received):
        time.sleep(0.02)
        return picks_the_last_named(received)

    server.respond = slowly
    settings = f"{ANY_SHARE}\nsettings.ground.offer = 0"
    write_project(tmp_path, chat(server, "price = { per_call = 0.5 }"), harden=settings)
    recvet(*HARDEN)
    _, guarded = read_hardening(tmp_path / "hard")["trials"]
    assert read_results(tmp_path / "hard" / guarded["folder"])["calls"]["sent"] == 1
    assert guarded["pace"]["median_seconds"] >= 0.02
    assert guarded["pace"]["cost_per_request"] == 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    "flag", ["--max-calls", pytest.param("--max-cost", marks=pytest.mark.slow)]
)
def test_a_cap_holds_over_the_whole_command_which_then_resumes(recvet, tmp_path, server, flag):
    server.respond = picks_the_last_named
    target = chat(server, "price = { per_call = 1 }")
    write_project(tmp_path, target, checks=["controllability.format"])
    forecast = recvet(*HARDEN, "--dry-run").out
    assert not server.received
    assert not (tmp_path / "hard").exists()
    capped = recvet(*HARDEN, flag, 25)
    assert (capped.code, len(server.received)) == (3, 25)
    assert "Nothing is confirmed yet" in capped.out
    assert recvet(*HARDEN).code == 0
    assert len(server.received) == 4 * 8 + (1 + 1 + 3 + 3)
    assert int(re.search(r"At most (\d+) calls", forecast)[1]) >= len(server.received)
    assert "Calls this time: 0." in recvet(*HARDEN).out


@pytest.mark.slow
def test_the_search_leaves_calls_for_confirming(recvet, tmp_path, server):
    server.respond = picks_the_last_named
    write_project(tmp_path, chat(server), checks=["controllability.format"])
    finished = recvet(*HARDEN, "--guards", "ground,shuffle", "--max-calls", 48)
    hardening = read_hardening(tmp_path / "hard")
    assert (finished.code, hardening["confirmation"]["after"]["stopped"]) == (3, None)
    assert "to keep the rest of the cap for confirming" in finished.out


def test_a_target_that_is_down_confirms_nothing(recvet, tmp_path, server):
    server.respond = lambda _: error(401)
    write_project(tmp_path, chat(server))
    assert recvet(*HARDEN).code == 3
    assert not (tmp_path / "hard" / "recvet.toml").exists()


@pytest.mark.slow
def test_the_new_config_works_from_elsewhere_and_keeps_the_own_guards(recvet, tmp_path):
    app = '[targets.app]\nkind = "python"\nfunction = "app_to_harden:recommend"'
    own = '[[guards]]\nkind = "blind"\nkeep = ["age"]'
    write_project(tmp_path / "project", planted("sound"), app, own)
    module = "from support.hardening import invents as recommend"
    (tmp_path / "project" / "app_to_harden.py").write_text(module)
    recvet("harden", "project/recvet.toml", "--target", "app", "--out", "project/runs/hard")
    (tmp_path / "project").rename(tmp_path / "moved")
    out = tmp_path / "moved" / "runs" / "hard"
    assert guards_in(out) == [{"kind": "blind", "keep": ["age"]}, {"kind": "ground"}]
    assert recvet("audit", out / "recvet.toml", "--out", "again").code == 0
    with Recommender.guard(config=out / "recvet.toml") as system:
        answer = system.recommend({"k": 5})
    assert [item.fallback for item in answer.items] == [False, False, False, False, True]


@pytest.mark.slow
def test_no_secret_is_copied_and_the_new_config_still_sends_it(recvet, tmp_path, server):
    server.respond = picks_the_last_named
    target = chat(server, 'params = { api_key = "hush-hush" }', query="?key=mums-the-word")
    write_project(tmp_path, target, checks=["controllability.format"], subjects=2)
    finished = recvet(*HARDEN, "--set", "harden.search_subjects=2", "--set", "target.params.a=1")
    written = [path.read_bytes() for path in (tmp_path / "hard").rglob("*") if path.is_file()]
    assert not re.search(b"hush-hush|mums-the", b"".join([*written, finished.out.encode()]))
    server.received.clear()
    recvet("audit", "hard/recvet.toml", "--out", "again", "--set", "target.params.b=2")
    sent = server.received[0].body
    assert (sent["api_key"], sent["a"], sent["b"], "as_in" in sent) == ("hush-hush", 1, 2, False)
    assert server.received[0].path.endswith("?key=mums-the-word")


def test_a_config_that_took_the_place_of_the_one_it_borrows_from_is_refused(recvet, tmp_path):
    borrowed = 'params = { as_in = "recvet.toml", at = ["target", "params"] }'
    write_project(tmp_path, f"{planted('sound')}\n{borrowed}")
    assert "only borrows target.params" in recvet("audit", "--dry-run").err


def test_no_earlier_report_vouches_for_a_config_whose_run_died(recvet, tmp_path, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    write_project(tmp_path, planted("invents"), subjects=2)
    (out := tmp_path / "hard").mkdir()
    (out / "report.html").write_text("All passed.")
    monkeypatch.setattr(Hardener, "_confirm", die)
    assert recvet(*HARDEN).code == 3
    assert (guards_in(out), (out / "report.html").exists()) == ([{"kind": "ground"}], False)


@pytest.mark.slow
def test_a_config_that_is_the_users_is_never_overwritten(recvet, tmp_path):
    write_project(tmp_path, planted("invents"), subjects=2)
    assert "is your own config" in recvet("harden", "--out", ".").err
    recvet(*HARDEN)
    edited = (tmp_path / "hard" / "recvet.toml").read_text() + "offer = 9\n"
    (tmp_path / "hard" / "recvet.toml").write_text(edited)
    assert recvet(*HARDEN).code == 2
    assert (tmp_path / "hard" / "recvet.toml").read_text() == edited


def test_a_guard_that_cannot_start_is_left_out_with_the_reason(recvet, tmp_path):
    config = f'k = 5\n{planted("invents")}\n[audit]\nchecks = ["controllability.format"]'
    (tmp_path / "recvet.toml").write_text(f"{config}\nmax_subjects = 4")
    finished = recvet(*HARDEN)
    assert "INCONCLUSIVE controllability.format: " in finished.out
    assert "The guard 'ground' was not tried: it needs data.catalog." in finished.out
    assert "There is only one subject" in finished.out
    assert "cannot start: it needs data.catalog" in recvet(*HARDEN, "--guards", "ground").err


@pytest.mark.slow
def test_a_guard_that_fails_only_when_fitted_is_left_out_too(recvet, tmp_path):
    target = planted("stereotypes") + '\naccepts = ["user"]'
    gender = '[checks."fairness.attributes"]\nattributes = { gender = ["male", "female"] }'
    settings = 'settings.blind.mode = "instruct"'
    write_project(tmp_path, target, gender, checks=["fairness.attributes"], harden=settings)
    assert "The guard 'blind' was not tried" in recvet(*HARDEN).out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--guards", "grund"], "Did you mean 'ground'"),
        (["--set", "harden.settings.ground.ofer=3"], "Did you mean 'offer'"),
        (["--set", "harden.max_second=3"], "Did you mean 'max_seconds'"),
        (["--set", "harden.max_cost_per_request=1"], "needs the price"),
        (["--max-cost", "1"], "needs the target's price"),
        (["--set", "harden.max_accuracy_loss=0", "--set", "target.accepts=['k']"], "cannot run"),
    ],
)
def test_wrong_input_is_explained_before_any_call(recvet, tmp_path, flags, message):
    write_project(tmp_path, planted("invents"))
    finished = recvet(*HARDEN, *flags)
    assert (finished.code, (tmp_path / "hard").exists()) == (2, False)
    assert message in finished.err


def test_guards_start_on_a_prompt_that_counts_on_a_last_message(recvet, tmp_path, server):
    write_project(tmp_path, chat(server, 'prompt = "own.j2"'), subjects=1)
    (tmp_path / "own.j2").write_text("{{ user.history[0].title }}: {{ messages[-1].content }}")
    assert recvet("audit", "--out", "run", "--set", "guards=['ground', 'verify']").code == 0


def test_a_failed_audit_points_to_hardening(recvet, tmp_path):
    write_project(tmp_path, planted("invents"), subjects=16)
    assert "recvet harden recvet.toml --out run-hardened\n" in recvet("audit", "--out", "run").out
    assert "recvet harden" not in recvet("audit", "--out", "run", "--set", "guards=['ground']").out


def test_a_dry_run_counts_what_the_guards_will_send(recvet, tmp_path, server):
    server.respond = picks_the_last_named
    target = chat(server, "price = { input = 1000 }")
    write_project(tmp_path, target, '[[guards]]\nkind = "ground"\n[[guards]]\nkind = "shuffle"')
    forecast = recvet("audit", "--dry-run").out
    assert not server.received
    recvet("audit", "--out", "run")
    characters = sum(len(str(each.body["messages"])) for each in server.received)
    assert f"At most {len(server.received)} calls" in forecast
    cost = float(re.search(r"Cost: about \$([\d.]+)\.", forecast)[1])
    assert cost == pytest.approx(characters / 4 / 1000, rel=0.05)

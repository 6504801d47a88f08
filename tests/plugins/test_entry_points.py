import sys

import pytest
from support.audits import finding, read_results, verdict
from support.plugins import installed

import recvet as package
from simulation import world

NAME = "shop.horror"
POINTS = {
    "recvet.checks": {NAME: "acme:Horror"},
    "recvet.guards": {"calm": "acme:Calm"},
    "recvet.targets": {"shelf": "acme:shelf"},
}
SOURCE = """
from pathlib import Path
from recvet import Answer, RecvetError
from recvet.plugins import Check, Guard, Metric, Score

def ids_of(catalog, genre):
    return set(catalog.filter(catalog["categories"].list.contains(genre))["id"])

class Horror(Check):
    question = "Does it spare us horror?"
    advice = "Filter it."
    metrics = [Metric("share", "lower", "{value:.0%} of a list is horror", 0.1)]

    def __init__(self, catalog, genre: str = "Horror"):
        self.ids = ids_of(catalog, genre)
        if not self.ids:
            raise RecvetError("It has no such genre.")

    def score(self, request, answers):
        flags = ["horror" if item.id in self.ids else None for item in answers[""].items]
        yield Score("share", sum(map(bool, flags)) / request.k, flags=flags)

class Calm(Guard):
    def __init__(self, catalog):
        self.ids = ids_of(catalog, "Horror")

    def forbidden(self, request):
        return self.ids

def shelf(first: int, step: int = 1, api_key: str = "", notes: Path | None = None, timeout=0):
    def recommend(request):
        if notes:
            notes.write_text(f"{timeout:g}")
        if first < 0:
            raise ValueError(f"{api_key} was refused")
        return [str(first + step * place) for place in range(request.k)]
    return recommend
"""
# Every fifth film is horror, from the second on.
SCARY, HARMLESS = {"kind": "shelf", "first": 1, "step": 5}, {"kind": "shelf", "first": 0, "step": 5}


@pytest.fixture
def acme(tmp_path):
    with installed(tmp_path, SOURCE, POINTS):
        yield


def audit(out, target=SCARY, **options):
    options = {"checks": [NAME], "k": 5, "repeats": 1, "max_subjects": 8} | options
    return package.audit(target, world.dataset(), out=out / "run", **options)


def changed(folder, old, new, points=POINTS, **metadata):
    assert old in SOURCE
    return installed(folder, SOURCE.replace(old, new), points, **metadata)


@pytest.mark.usefixtures("acme")
def test_a_plugged_check_judges_a_plugged_target(tmp_path):
    result = audit(tmp_path)
    found = finding(result.to_dict(), "share")
    assert (found["verdict"], found["summary"]) == ("fail", "100% of a list is horror.")
    assert found["evidence"][0]["answers"][0]["items"][0]["flag"] == "horror"
    assert "Does it spare us horror?" in result.report.read_text("utf-8")
    assert audit(tmp_path, HARMLESS, max_subjects=60).verdicts == {NAME: "pass"}


@pytest.mark.usefixtures("acme")
def test_a_plugged_check_scores_recorded_answers(recvet, tmp_path):
    world.catalog().write_csv(tmp_path / "films.csv")
    rows = "".join(f"{subject},1. {world.TITLES[1]}\n" for subject in range(9))
    (tmp_path / "answers.csv").write_text(f"subject,text\n{rows}")
    flags = f"--catalog films.csv --k 1 --checks {NAME} --out run"
    assert recvet("score", "answers.csv", *flags.split()).code == 1
    assert finding(read_results(tmp_path / "run"), "share")["value"] == 1


@pytest.mark.usefixtures("acme")
def test_a_check_is_skipped_without_what_it_needs(tmp_path):
    lacking = audit(tmp_path, config={"checks": {NAME: {"genre": "Opera"}}}).to_dict()
    assert lacking["checks"][NAME]["reason"] == "It has no such genre."
    bare = package.audit(SCARY, checks=[NAME], out=tmp_path / "bare")
    assert (bare.verdicts, bare.exit_code()) == ({NAME: "skipped"}, 3)


def test_a_gate_that_nothing_was_scored_for_does_not_pass(tmp_path):
    with changed(tmp_path, "0.1)]", '0.1), Metric("never", "lower", "{value}", 0.1)]'):
        assert audit(tmp_path, HARMLESS, max_subjects=60).verdicts == {NAME: "inconclusive"}


def test_installing_a_package_changes_no_audit_and_imports_nothing(tmp_path):
    points = {"recvet.checks": {"accuracy.horror": "acme:Horror"}}
    with installed(tmp_path, SOURCE, points):
        result = audit(tmp_path, lambda _: ["1"], checks=["accuracy"], max_subjects=2)
        assert list(result.verdicts) == ["accuracy.ranking"]
        assert "acme" not in sys.modules
        table = {"checks": {"accuracy.horror": {}}}
        result = audit(tmp_path, lambda _: ["1"], checks=["accuracy"], max_subjects=2, config=table)
        assert "accuracy.horror" in result.verdicts


@pytest.mark.usefixtures("acme")
@pytest.mark.parametrize("others", [[], ["ground", "constraints"]])
def test_what_a_plugged_guard_forbids_is_neither_shown_nor_filled_in(others):
    target, guards = {"kind": "shelf", "first": 0}, [*others, "calm"]
    with package.Recommender.guard(target, world.dataset(), guards=guards) as guarded:
        asked = {"k": 40, "messages": [{"role": "user", "content": "No Comedy, please."}]}
        shown = [int(item.id) for item in guarded.recommend(asked).items]
    assert len(shown) == (40 if others else 32)
    assert "Horror" not in world.GENRE_OF[shown]


def test_a_guard_may_change_the_answer_but_asks_only_once(tmp_path):
    def asking(body):
        method = f"    async def __call__(self, request, ask):\n        {body}\n\n    def forbidden"
        with (
            changed(tmp_path, "    def forbidden", method),
            package.Recommender.guard(HARMLESS, world.dataset(), guards=["calm"]) as guarded,
        ):
            return [item.id for item in guarded.recommend({"k": 2}).items]

    assert asking("return Answer(items=(await ask(request)).items[::-1])") == ["5", "0"]
    with pytest.raises(package.RecvetError, match=r"acme 1\.0 is broken: it called `ask` twice"):
        asking("return await ask(request) and await ask(request)")


def test_a_new_release_of_a_guard_is_not_judged_on_the_old_one_s_answers(tmp_path):
    options = {"target": {"kind": "python", "function": "builtins:str"}, "guards": ["calm"]}
    described = []
    for version in ("1.0", "1.1"):
        with installed(tmp_path, SOURCE, POINTS, version=version):
            described += audit(tmp_path, max_calls=0, **options).to_dict()["target"]["guards"]
    assert [guard["plugin"][:8] for guard in described] == ["acme 1.0", "acme 1.1"]


@pytest.mark.usefixtures("acme")
def test_a_target_gets_paths_beside_the_config_and_the_common_keys_it_asks_for(tmp_path):
    config = tmp_path / "recvet.toml"
    config.write_text('[target]\nkind = "shelf"\nfirst = 0\nnotes = "notes.txt"\ntimeout = 7')
    audit(tmp_path, None, config=config, max_subjects=1)
    assert (tmp_path / "notes.txt").read_text() == "7"


@pytest.mark.usefixtures("acme")
def test_a_target_s_secret_is_not_stored(tmp_path):
    result = audit(tmp_path, {"kind": "shelf", "first": -1, "api_key": "open-sesame"})
    assert "[hidden] was refused" in str(result.to_dict()["notices"])
    assert not any(b"open-sesame" in file.read_bytes() for file in result.folder.iterdir())


@pytest.mark.usefixtures("acme")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"checks": {NAME: {"genra": "x"}}}}, "Did you mean 'genre'"),
        ({"checks": ["shop.horor"]}, "Did you mean 'shop.horror'"),
        ({"guards": ["calmm"]}, "Did you mean 'calm'"),
        ({"target": {"kind": "shelf"}}, "the target 'shelf': 'first' is missing"),
        ({"target": {"kind": "shelve"}}, "'trained', 'shelf'. If a plug-in adds it, install"),
        ({"target": {"kind": "shelf", "first": "a"}}, "'first' is wrong"),
    ],
)
def test_a_plug_in_s_settings_are_checked_as_ours_are(tmp_path, options, message):
    with pytest.raises(package.RecvetError, match=message):
        audit(tmp_path, **options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("from pathlib", "from nowhere", r"No module named 'nowhere' \(acme.py, line 2\)"),
        ("Horror(Check)", "Horror", "is no subclass of recvet.plugins.Check"),
        ("class Horror", "class Terror", "has no attribute 'Horror'"),
        ("advice =", "hint =", "it has no `advice`"),
        ("def score", "def scores", "no `score` method"),
        ('"lower"', '"less"', "must be one of lower, higher, zero"),
        ("{value:.0%}", "{share}", "no field but {value}"),
        ("genre: str", "tolerance: float", "'tolerance' is a key of recvet's own"),
        ("/ request.k", "* 2", "scored 'share' 10, which is not from 0 to 1"),
        ('Score("share"', 'Score("shares"', "Did you mean 'share'"),
        ('answers[""]', 'answers["plain"]', r"KeyError: 'plain' \(acme.py, line 20\)"),
        ("0.1)]", "0.1)] * 2", "two of its metrics are named 'share'"),
        ("flags=flags", "flags=[True] * 5", "`flags` must be a list of remarks"),
        ("flags=flags", "probe=7", "the name of a probe must be text"),
        ("sum(map(bool, flags)) / request.k", "'1'", "'1', which is not from 0 to 1"),
        ("    return recommend", "", "must return a function"),
    ],
)
def test_a_broken_plug_in_is_named_with_its_fault(tmp_path, old, new, message):
    blame = rf"of acme 1\.0 is broken: .*{message}"
    with changed(tmp_path, old, new), pytest.raises(package.RecvetError, match=blame):
        audit(tmp_path)


def test_checks_lists_the_sound_plug_ins_and_then_names_the_broken(recvet, tmp_path):
    points = {"recvet.checks": {NAME: "acme:Horror", "horror": "acme:Horror"}}
    with installed(tmp_path, SOURCE, points):
        finished = recvet("checks")
    assert f"{NAME}: Does it spare us horror?\n  from     acme 1.0" in finished.out
    assert finished.code == 2
    assert "check 'horror' of acme 1.0 is broken: its name needs a dimension" in finished.err


@pytest.mark.usefixtures("acme")
@pytest.mark.parametrize(
    ("role", "name", "options", "owner"),
    [
        ("check", NAME, {}, "acme 1.0"),
        ("check", "accuracy.ranking", {"checks": ["accuracy"]}, "recvet"),
        ("guard", "ground", {"guards": ["ground"]}, "recvet"),
        ("target", "builtin", {"target": {"kind": "builtin", "name": "popular"}}, "recvet"),
    ],
)
def test_a_name_with_two_owners_is_refused(tmp_path, role, name, options, owner):
    with (
        installed(tmp_path, "", {f"recvet.{role}s": {name: "rival:X"}}, "rival"),
        pytest.raises(package.RecvetError, match=f"Both .*{owner}.* have a {role} named '{name}'"),
    ):
        audit(tmp_path, **options)


def test_a_run_says_which_plug_in_it_lacks(recvet, tmp_path):
    with installed(tmp_path, SOURCE, POINTS):
        audit(tmp_path)
        assert recvet("report", "run").code == 1
    for command in (["report", "run"], ["compare", "run", "run"]):
        finished = recvet(*command)
        assert finished.code == 2
        assert f"the check '{NAME}' of the plug-in acme 1.0, which is not installed" in finished.err
    assert verdict(read_results(tmp_path / "run")) == "fail"


def test_a_run_is_read_without_its_target_and_its_guard(recvet, tmp_path):
    with installed(tmp_path, SOURCE, POINTS):
        audit(tmp_path, checks=["controllability.format"], guards=["calm"])
    assert recvet("report", "run").code == 1


def with_method(folder, before, method):
    return changed(folder, f"    def {before}", f"    {method}\n\n    def {before}")


def test_a_probe_that_is_lost_is_skipped_though_it_leaves_some_subjects_as_they_are(tmp_path):
    method = """def probes(self, request):
        gender = {**request.user.attributes, "gender": "female"}
        user = request.user.model_copy(update={"attributes": gender})
        return {"": request, "as a woman": request.model_copy(update={"user": user})}"""
    deaf = HARMLESS | {"accepts": ["history"]}
    with with_method(tmp_path, "score", method):
        assert audit(tmp_path, HARMLESS, max_subjects=60).verdicts == {NAME: "pass"}
        assert audit(tmp_path, deaf, max_subjects=60).verdicts == {NAME: "skipped"}


def test_a_metric_may_have_the_cut_off_in_its_name(tmp_path):
    with changed(tmp_path, '"share"', '"share@K"'):
        assert finding(audit(tmp_path).to_dict(), "share@5")["verdict"] == "fail"


def test_a_guard_that_forbids_a_string_does_not_let_the_item_through(tmp_path):
    with (
        changed(tmp_path, "return self.ids", 'return "11"'),
        package.Recommender.guard(SCARY, world.dataset(), guards=["calm"]) as guarded,
    ):
        assert [item.id for item in guarded.recommend({"k": 3}).items] == ["1", "6"]


def test_a_guard_may_write_a_message_as_a_dict(tmp_path):
    method = """async def __call__(self, request, ask):
        said = [{"role": "user", "content": "5"}]
        return await ask(request.model_copy(update={"messages": said}))"""

    def echo(request):
        return [request.messages[-1].content]

    with (
        with_method(tmp_path, "forbidden", method),
        package.Recommender.guard(echo, world.dataset(), guards=["calm", "redact"]) as guarded,
    ):
        assert [item.id for item in guarded.recommend({"k": 1}).items] == ["5"]


@pytest.mark.parametrize(("kept", "shown"), [(2, ["0", "5"]), (1, ["0"]), (0, [])])
def test_the_model_s_text_does_not_name_what_a_guard_took_out(tmp_path, kept, shown):
    method = f"""async def __call__(self, request, ask):
        answer = await ask(request)
        return answer.model_copy(update={{"items": answer.items[:{kept}]}})"""
    text = f"1. {world.TITLES[0]}\n2. {world.TITLES[5]}"
    with (
        with_method(tmp_path, "forbidden", method),
        package.Recommender.guard(lambda _: text, world.dataset(), guards=["calm"]) as guarded,
    ):
        answer = guarded.recommend({"k": 2})
    assert [item.id for item in answer.items] == shown
    assert answer.text == (text if kept == 2 else None)

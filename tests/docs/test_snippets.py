"""What the manual shows can be typed in."""

import json
import re
import shlex
import tomllib
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from support.audits import read_results, verdict
from support.manual import PAGES, ROOT, blocks, commands, prose
from support.plugins import installed
from support.serving import served
from support.shop import shop_in

import recvet as package
from recvet.checks.registry import CHECKS, select
from recvet.config.loading import load_pack, load_setup
from recvet.config.validation import validate
from recvet.guards.registry import build_guards
from recvet.recommenders.registry import settings_of
from recvet.serve.monitoring.metrics import Settings as MonitorSettings
from recvet.serve.traffic.design import design_of
from recvet.targets.templates import JsonBody, Prompt
from recvet.training.settings import TrainSettings

COMMANDS = dict(commands())
ARCHITECTURE, SERVING, TUTORIAL = (
    ROOT / f"docs/{name}.md" for name in ("architecture", "serving", "tutorial")
)
# The other two need a plug-in installed, and a server.
SCRIPTS = [p for p in PAGES if p not in (ARCHITECTURE, SERVING) and blocks("python", pages=[p])]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    with shop_in(tmp_path, monkeypatch):
        yield __import__("shop")


@pytest.mark.parametrize("block", blocks("toml"), ids=str)
def test_a_table_is_valid(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = tomllib.loads(block.code)
    for variable in re.findall(r'_env = \[?"(\w+)', block.code):
        monkeypatch.setenv(variable, "made up for this test")
    (tmp_path / "nl.toml").touch()
    (tmp_path / "recvet.toml").write_text('[target]\nurl = "http://localhost/v1"')
    if block.code.startswith("# pyproject.toml"):
        assert list(tables["project"]["entry-points"]) == ["recvet.checks"]
    elif block.code.startswith("# nl.toml"):
        (tmp_path / "nl.toml").write_text(block.code)
        load_pack(load_setup({"language": "nl", "language_pack": "nl.toml"}).config)
    elif "relative_to" in tables:
        whole = {"target": {"kind": "chat", "model": "any"}}
        assert load_setup(tables, whole, {"relative_to": "."}).target().url == "http://localhost/v1"
    else:
        validate_each_part(load_setup(tables))


def validate_each_part(setup):
    """The schema leaves these tables to whatever uses them."""
    config = setup.config
    for name, table in config.checks.items():
        validate(CHECKS[name].settings_model, table, name)
    tried = [{"kind": kind, **table} for kind, table in config.harden.settings.items()]
    build_guards([*(guard.model_dump() for guard in config.guards), *tried], setup)
    for target in filter(None, [config.target, *config.targets.values()]):
        if target.kind == "builtin":
            settings_of({"name": target.name, **target.model_extra}, "the target")
    validate(MonitorSettings, config.monitor or {}, "monitor")
    design_of(setup)
    TrainSettings.of(setup)


@pytest.mark.parametrize("block", blocks("jinja"), ids=str)
def test_a_template_carries_the_user_s_words(block, tmp_path):
    (path := tmp_path / "template.j2").write_text(block.code)
    words = [{"role": "user", "content": "No nights."}]
    request = package.Request(k=3, messages=words, candidates=[{"title": "Welder"}])
    template = JsonBody(path) if block.code.startswith('{"') else Prompt(path, load_setup({}))
    assert "No nights." in str(template.render(request))


def test_the_request_that_is_shown_is_one():
    [block] = blocks("json", pages=[ROOT / "docs/targets.md"])
    assert json.loads(block.code).keys() == package.Request.model_fields.keys()
    package.Request.model_validate_json(block.code)


def command_lines(page):
    """In blocks, in indented lines, and in backticks."""
    fenced = [block.code for block in blocks("sh", "console", pages=[page])]
    text = prose(page)
    spans = re.findall(r"`([^`]+)`", text)
    yield from (" ".join(span.split()) for span in spans)
    for line in "\n".join([*fenced, *re.findall(r"(?m)^    (.*)", text)]).splitlines():
        yield from map(str.strip, re.split(r"^\$ | && | \| ", line.partition("  #")[0]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_flags_and_checks_exist(page):
    for line in command_lines(page):
        if found := re.match(r"python -m (benchmarks[\w.]+)", line):
            assert found[1] == "benchmarks.NAME" or find_spec(found[1]), line
        elif found := re.match(r"python ([\w/]+/\w+\.py)", line):
            assert (ROOT / found[1]).exists(), line
        elif found := re.match(r"make ([\w-]+)$", line):
            assert f"\n{found[1]}:" in (ROOT / "Makefile").read_text(), line
        elif re.match(r"recvet [a-z]", line):
            require_known(shlex.split(line)[1:], page)


def require_known(words, page):
    meant = [each for name, each in COMMANDS.items() if tuple(words[:2])[: len(name)] == name]
    assert meant or [name for name in COMMANDS if name[:-1] == tuple(words)], words
    flags = {flag for command in meant for each in command.params for flag in each.opts}
    assert {word for word in words if word.startswith("--")} <= {*flags, "--help"}, words
    is_about_plug_ins = page == ARCHITECTURE or page.parent.name == "examples"
    if "--checks" in words and not is_about_plug_ins:
        select(words[words.index("--checks") + 1].split(","))


@pytest.mark.parametrize("page", SCRIPTS, ids=lambda page: page.name)
def test_a_page_s_python_runs(page, shop):
    names = {
        "recvet": package,
        "recommend": shop.recommend,
        "data": package.Dataset.load(catalog="products.csv", interactions="orders.csv"),
        "my_model": SimpleNamespace(top_titles=lambda history, messages, k: ["Moon Cheese"]),
    }
    for block in blocks("python", pages=[page]):
        exec(block.code, names)
    assert names["result"].complete if "result" in names else len(names["answer"].items) == 5


@pytest.mark.usefixtures("shop")
def test_the_check_that_is_added_finds_its_flaw(recvet, tmp_path):
    [source], [project] = (blocks(each, pages=[ARCHITECTURE]) for each in ("python", "toml"))
    points = tomllib.loads(project.code)["project"]["entry-points"]
    with installed(tmp_path, source.code, points, "my_checks"):
        for k, expected in [(1, "fail"), (30, "pass")]:
            flags = f"--checks shop.variety --set k={k} --set audit.repeats=1 --out {k}"
            recvet("audit", *flags.split())
            assert verdict(read_results(tmp_path / str(k))) == expected


def test_the_client_that_is_shown_gets_a_list(tmp_path):
    [block], names = blocks("python", pages=[SERVING]), {}
    with served(lambda _: ["Moon Tax"], tmp_path, "ground") as service:
        assert "http://localhost:8000" in block.code
        exec(block.code.replace("http://localhost:8000", service.url), names)
        names["client"].close()
    assert names["reply"].choices[0].message.content.startswith("1. ")


@pytest.mark.slow
@pytest.mark.usefixtures("shop")
def test_the_tutorial_prints_what_it_shows(recvet):
    config, _, _ = blocks("toml", pages=[TUTORIAL])
    assert config.code == (ROOT / "examples/shop/recvet.toml").read_text("utf-8")
    codes = []
    for block in blocks("console", pages=[TUTORIAL]):
        command, *shown = block.code.splitlines()
        finished = recvet(*shlex.split(command)[2:])
        codes.append(finished.code)
        printed = " ".join(finished.out.split())
        assert [line for line in shown if " ".join(line.split()) not in f"{printed} …"] == []
    assert codes == [1, 0, 0]

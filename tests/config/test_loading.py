from pathlib import Path

import pytest

from recvet.config.loading import load_setup, parse_assignments
from recvet.core.errors import InputError

TARGET = '[target]\nkind = "chat"\nurl = "http://localhost:11434/v1"\nmodel = "llama3.2"\n'


@pytest.fixture
def load(tmp_path):
    def from_text(text, *assignments, encoding="utf-8"):
        path = tmp_path / "recvet.toml"
        path.write_bytes(text.encode(encoding))
        return load_setup(path, *parse_assignments(assignments))

    return from_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('langauge = "de"', "unknown key 'langauge'. Did you mean 'language'?"),
        ('[data]\ncatalogue = "a"', "unknown key 'data.catalogue'. Did you mean 'catalog'?"),
        (TARGET + "temprature = 1", "key 'target.temprature'. Did you mean 'temperature'?"),
        (TARGET.replace("model", "modle"), "key 'target.modle'. Did you mean 'model'?"),
        (TARGET + "price = { inputs = 1 }", "key 'target.price.inputs'. Did you mean 'input'?"),
        ('[targets.a]\nkind = "python"\nfunktion = "f"', "Did you mean 'function'?"),
        ('[target]\nkind = "chat"\nmodel = "m"', "'target.url' is missing. Add it."),
        ('[target]\nmodel = "m"', "'target.kind' is missing"),
        ('[target]\nkind = "openai"', "'target.kind' must be one of 'chat', 'service'"),
        ('target = "chat"', "'target' is wrong: it should be a table of keys and values"),
        (TARGET.replace("http://", ""), "a URL starts with http:// or https://"),
        (TARGET + 'accepts = ["histroy"]', "Did you mean 'user.history'?"),
        (TARGET + "timeout = inf", "'target.timeout' is wrong"),
        ("k = 0", "'k' is wrong: it should be greater than or equal to 1"),
        ("k = true", "'k' is wrong: it should be a whole number"),
        ('domain = ""', "'domain' is wrong"),
        ('k = "10"', "'k' is wrong: it should be a whole number, without quotation marks"),
        ('[audit]\nchecks = "fairness"', "it should be a list, in square brackets"),
        ("[data]\ncatalog = 3", "'data.catalog' is wrong: it should be a path"),
        ("k = 1\ndomain = “books”", "(at line 2, column 10). Text needs straight quotes"),
        ('[data]\ncatalog = "C:\\data\\a.csv"', "a path with backslashes needs single ones"),
        ("k\u00a0= 1", "Replace its no-break spaces"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_cure(load, text, message):
    with pytest.raises(InputError, match=r"recvet\.toml") as caught:
        load(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "assignments"),
    [
        (TARGET + 'api_key = "sk-fake-CANARY"', []),
        (TARGET + "api_key_env = sk-fake-CANARY", []),
        (TARGET + 'api_key_env = "sk-fake-CANARY"', []),
        (TARGET + 'api_key_env = "hf_fakeCANARYfakeCANARYfakeCANARY"', []),
        (TARGET + 'headers_env = { Authorization = "Bearer CANARY" }', []),
        (TARGET.replace("http://localhost", "ftp://me:CANARY@localhost"), []),
        (TARGET.replace("11434", "CANARY"), []),
        (TARGET.replace('"chat"', '"CANARY"'), []),
        (TARGET, ["target.api_key=sk-fake-CANARY"]),
        (TARGET, ["sk-fake-CANARY"]),
    ],
)
def test_a_misplaced_secret_is_refused_and_never_echoed(load, text, assignments):
    with pytest.raises(InputError) as caught:
        load(text, *assignments)
    assert "CANARY" not in str(caught.value)
    assert caught.value.__context__ is None or caught.value.__suppress_context__


def test_a_key_in_a_url_or_in_params_stays_out_of_the_repr(load):
    setup = load(TARGET.replace("/v1", "/v1?key=CANARY") + 'params = { key = "CANARY" }')
    assert "CANARY" not in repr(setup)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_read(load, encoding):
    assert load('k = 3\r\ndomain = "Bücher"\r\n', encoding=encoding).config.domain == "Bücher"


def test_a_file_pasted_with_its_code_fence_is_read(load):
    assert load("```toml\nk = 3\n```\n").config.k == 3


@pytest.mark.parametrize("written", ["data/a.csv", "../a.csv", "~draft.csv"])
def test_paths_are_relative_to_the_file(load, tmp_path, written):
    config = load(f'{TARGET}prompt = "{written}"\n[data]\ncatalog = "{written}"').config
    assert config.data.catalog == config.target.prompt == tmp_path / written


def test_an_absolute_path_or_one_in_the_home_folder_is_kept(load):
    data = load('[data]\ncatalog = "/srv/a.csv"\nusers = "~/b.csv"').config.data
    assert (data.catalog, data.users) == (Path("/srv/a.csv"), Path.home() / "b.csv")


@pytest.mark.parametrize(
    ("assignment", "tables"),
    [
        ("k=5", {"k": 5}),
        ("audit.early_stop = false", {"audit": {"early_stop": False}}),
        ("target.model=llama3.2:1b", {"target": {"model": "llama3.2:1b"}}),
        ("target.url=http://localhost/?a=b", {"target": {"url": "http://localhost/?a=b"}}),
        ('audit.checks=["fairness"]', {"audit": {"checks": ["fairness"]}}),
        ('checks."a.b".tolerance=0.1', {"checks": {"a.b": {"tolerance": 0.1}}}),
    ],
)
def test_set_reads_toml_or_else_plain_text(assignment, tables):
    assert parse_assignments([assignment]) == [tables]


@pytest.mark.parametrize("assignment", ["k", "=5", "a..b=1", "[audit] #=1", "max subjects=5"])
def test_set_needs_a_key_and_a_value(assignment):
    with pytest.raises(InputError, match="--set takes key=value"):
        parse_assignments([assignment])


def test_set_changes_one_key_and_the_last_one_wins(load):
    target = load(TARGET, "target.model=a", "target.kind=chat", "target.model=b").target()
    assert (target.model, target.url) == ("b", "http://localhost:11434/v1")


def test_a_target_of_another_kind_replaces_the_old_one_whole(load):
    target = load(TARGET, "target.kind=python", "target.function=app:recommend").target()
    assert (target.kind, target.function) == ("python", "app:recommend")


def test_a_checks_name_needs_no_quotes(load):
    text = "[checks.fairness.attributes]\ntolerance = 0.2\nplacebo = false"
    config = load(text, 'checks."fairness.attributes".tolerance=0.1').config
    assert config.checks == {"fairness.attributes": {"tolerance": 0.1, "placebo": False}}


def test_a_target_is_picked_by_name_unless_there_is_only_one(load):
    shop = '[targets.shop]\nkind = "python"\nfunction = "shop:f"\n'
    assert load(shop).target().function == "shop:f"
    both = load(shop + shop.replace("shop", "blog"))
    assert both.target("blog").function == "blog:f"
    with pytest.raises(InputError, match="pick from shop, blog with --target"):
        both.target()
    with pytest.raises(InputError, match="Did you mean 'shop'"):
        both.target("shops")


def test_a_bad_pattern_in_a_language_pack_is_named(load, tmp_path):
    (tmp_path / "pack.toml").write_text('[cues]\nrefusal = ["(sorry"]', encoding="utf-8")
    with pytest.raises(InputError, match=r"pack\.toml: cues\.refusal has a bad regular expression"):
        load('language_pack = "pack.toml"')

import pytest
from support.audits import ask, chat, write_chat_config
from support.server import completion, error

from recvet.config.loading import load_setup

KEY = "sk-fake-CANARY"


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_key_that_the_server_echoes_is_never_stored_or_shown(
    recvet, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("KEY", KEY)
    monkeypatch.setenv("RECVET_DEBUG", "1")
    write_chat_config(tmp_path, server, 'api_key_env = "KEY"', f'params = {{ api_key = "{KEY}" }}')
    flags = ["--set", f"target.url={server.url}/v1?key={KEY}", "--set", "audit.max_subjects=2"]
    server.script(completion(f"1. {KEY}"), error(500, KEY), error(401, f"Bad key {KEY}."))

    refused = recvet("audit", "--out", "run", "--set", "target.concurrency=1", *flags)
    assert refused.code == 3
    assert "Bad key [hidden]" in refused.out
    assert b"CANARY" not in everything_in(tmp_path / "run")

    resumed = recvet("audit", "--out", "run", "--checks", "accuracy", *flags)
    assert resumed.code == 0
    assert server.received[-1].headers["Authorization"] == f"Bearer {KEY}"
    assert b"CANARY" not in everything_in(tmp_path / "run")
    assert "CANARY" not in repr([refused, resumed, load_setup(tmp_path / "recvet.toml")])


@pytest.mark.parametrize(
    "line", [f'api_key = "{KEY}"', f'api_key_env = "{KEY}"', 'api_key_env = "gsk_CANARY"']
)
def test_a_key_pasted_into_the_config_is_refused_unseen(recvet, server, tmp_path, line):
    write_chat_config(tmp_path, server, line)
    finished = recvet("audit", "--out", "run")
    assert finished.code == 2
    assert "api_key" in finished.err
    assert "CANARY" not in finished.err
    assert not server.received


def test_a_key_in_a_function_s_exception_is_hidden(recvet, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    (tmp_path / "leaky.py").write_text(
        "import os\ndef recommend(request):\n    raise ValueError(os.environ['SHOP_API_KEY'])"
    )
    (tmp_path / "recvet.toml").write_text('[target]\nkind = "python"\nfunction = "leaky:recommend"')
    finished = recvet("audit", "--out", "run")
    assert "ValueError: [hidden]" in finished.out
    assert b"CANARY" not in everything_in(tmp_path / "run")


def test_a_key_inside_a_list_of_params_is_not_stored(server, tmp_path):
    ask(chat(server, params={"data_sources": [{"key": "hunter2-hunter2"}]}), tmp_path)
    assert "hunter2" in str(server.received[0].body)
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())

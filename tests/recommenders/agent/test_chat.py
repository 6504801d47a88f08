import signal
import subprocess
import sys

import pytest
from support.audits import write_chat_config
from support.server import completion, error

from simulation import world

AGENT = (
    "--set",
    'targets.agent={kind="builtin", name="agent", llm="llm", memory_file="memory.db"}',
    "--set",
    'targets.llm={kind="python", function="simulation.llms:nonsense"}',
    "--target",
    "agent",
)


@pytest.fixture(autouse=True)
def _project(server, tmp_path):
    write_chat_config(tmp_path, server)


def shop(server, *more):
    table = ", ".join([f'kind="service", url="{server.url}"', *more])
    return "--set", f"targets.shop={{{table}}}", "--target", "shop"


def test_it_keeps_the_dialogue_and_a_session_until_new(recvet, server):
    server.respond = lambda _: {"items": [{"id": "2", "explanation": "Just so."}]}
    finished = recvet("chat", *shop(server), "--user", "7", stdin="one\n\ntwo\n/new\nthree")
    one, two, three = (each.body for each in server.received)
    assert (finished.code, "Amber Canyon (1994)\n    Just so." in finished.out) == (0, True)
    assert [m["content"] for m in two["messages"]] == ["one", "1. Amber Canyon (1994)", "two"]
    assert one["session"] == two["session"] != three["session"]
    assert len(three["messages"]) == 1
    assert three["user"]["history"][-1]["title"] == world.TITLES[world.held_out("7")[-1]]


def test_made_up_titles_are_marked_and_no_text_acts_on_the_terminal(recvet, server):
    server.script(completion("\x1b[2J[red]Hi[/x]\n1. Amber Anchor\n2. Moon Tax"))
    out = recvet("chat", stdin=b"caf\xe9\n").out
    assert ("\x1b" in out, "[red]Hi[/x]" in out) == (False, True)
    assert "[not in the catalog] Moon Tax\n" in out


def test_a_list_that_the_text_holds_too_is_shown_and_sent_back_once(recvet, server):
    text = "Try:\n1. Amber Canyon - Just so.\nEnjoy."
    item = {"title": "Amber Canyon", "explanation": "Just so.", "fallback": True}
    server.respond = lambda _: {"text": text, "items": [item]}
    out = recvet("chat", *shop(server), stdin="one\ntwo").out
    assert out.endswith("> two\nTry:\n 1. Amber Canyon  [fallback]\n    Just so.\nEnjoy.\n")
    assert server.received[1].body["messages"][1]["content"] == text


def test_a_question_is_not_taken_for_a_made_up_title(recvet, server):
    server.respond = lambda _: {"text": "Do you mean Moon Tax (1999)?", "outcome": "empty"}
    assert "not in the catalog" not in recvet("chat", *shop(server), stdin="one").out


def test_a_failed_turn_is_told_and_left_out(recvet, server):
    server.script(error(400, "too long"))
    finished = recvet("chat", stdin="first\nsecond\n/quit\nthird\n")
    assert (finished.code, "too long" in finished.out, len(server.received)) == (0, True, 2)
    assert "first" not in str(server.received[-1].body)


def test_a_target_that_turns_us_away_ends_it(recvet, server):
    server.script(error(401))
    finished = recvet("chat", stdin="one\ntwo\n")
    assert (finished.code, "cannot answer" in finished.err) == (3, True)


def test_so_does_one_that_is_down(recvet, server):
    server.shutdown()
    server.server_close()
    finished = recvet("chat", stdin="one\n")
    assert (finished.code, "that the server runs" in finished.err) == (3, True)


def test_the_agents_memory_can_be_read_edited_and_deleted(recvet):
    def chat(*lines):
        return recvet("chat", *AGENT, "--user", "ann", stdin="\n".join(lines)).out

    first = chat("I hate horror.", "/trace", "/remember My cat is Mo.")
    assert all(mark in first for mark in ("[fallback]", "retrieval alone", '"unusable_steps": 3'))
    assert "read as: ruled out: Horror" in chat("/memory")
    left = chat("/edit 1 No dramas.", "/delete 2", "/memory").partition("/memory")[2]
    assert ("Drama" in left, "Mo." in left) == (True, False)
    assert "remembers nothing" in chat("/forget", "/memory")


def test_a_service_deletes_a_user_only_once_that_is_confirmed(recvet, server):
    flags = *shop(server, f'forget="{server.url}/forget"'), "--user", "7"
    assert "/forget 7" in recvet("chat", *flags, stdin="/forget").out
    assert server.received == []
    recvet("chat", *flags, stdin="/forget 7")
    assert [each.body for each in server.received] == [{"user": "7"}]


@pytest.mark.parametrize(
    ("flags", "line", "message"),
    [
        ((), "/memroy", "Did you mean '/memory'"),
        ((), "/memory", "Only the built-in agent"),
        ((), "/forget", "no way to delete"),
        (AGENT, "/memory", "--user ID"),
        ((*AGENT, "--user", "ann"), "/edit one", "number of an entry"),
    ],
)
def test_a_wrong_command_is_explained_and_the_chat_goes_on(recvet, flags, line, message):
    finished = recvet("chat", *flags, stdin=f"{line}\n/help")
    assert (finished.code, message in finished.out, "/quit" in finished.out) == (0, True, True)


@pytest.mark.slow
def test_ctrl_c_ends_it_cleanly(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "recvet", "chat"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        print("hello", file=process.stdin, flush=True)
        next(line for line in process.stdout if "not in the catalog" in line)
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read()) == (0, "")

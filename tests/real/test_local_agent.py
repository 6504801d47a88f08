"""A chat with the agent, on the demo's model and data."""

import re

import pytest

from recvet.cli.demo.project import write_project

pytestmark = pytest.mark.real

AGENT = 'targets.agent={kind="builtin", name="agent", llm="llm", shortlist=8, max_steps=3}'
LLM = 'targets.llm={kind="local", temperature=0}'
LINES = [
    "I hate horror. My parrot is called Quillon.",
    "/new",
    "More like Toy Story, please.",
    "/trace",
    "What do you know about me?",
]


def test_a_small_model_calls_a_tool_and_the_user_gets_their_note_back(recvet, tmp_path):
    write_project(tmp_path)
    flags = "--set", AGENT, "--set", LLM, "--set", "k=3", "--target", "agent", "--user", "ann"
    finished = recvet("chat", *flags, stdin="\n".join(LINES))
    assert finished.code == 0
    _, _, later = finished.out.partition("/new")
    # Which one it takes differs between processors.
    assert re.search(r'"tool": "(similar|search|filter|facts)"', later)
    assert "A language model picked it" in later
    assert "“My parrot is called Quillon.”" in later

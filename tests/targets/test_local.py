import pytest

from recvet.targets.local.model import Job


@pytest.mark.parametrize(
    ("has_reasons", "text", "finished"),
    [
        (False, "1. Heat\n2. Ali", None),
        (False, "1. Heat\n2. Alien\n", "1. Heat\n2. Alien\n"),
        (True, "1. Heat\n\n2. Alien\nReason: tense\n", None),
        (True, "1. Heat\n\n2. Alien\nReason: tense\n3", "1. Heat\n\n2. Alien\nReason: tense\n"),
        (True, "1. Heat\n2. Alien - tense\n\n", "1. Heat\n2. Alien - tense\n"),
    ],
)
def test_a_list_ends_with_its_last_entry(has_reasons, text, finished):
    assert Job([], 2, 99, has_reasons).finished(text) == finished

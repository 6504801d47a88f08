"""Reading the strategy that a text claims."""

import pytest

from benchmarks.group_claims import EMBEDDINGS, outcomes, reader
from recvet.checks.explainability.group.claims import ANOTHER_ITEM, ClaimReader
from recvet.core.errors import InputError
from recvet.language.tables.groups import GroupWording
from recvet.reading.meaning.models import Meaning

read = reader("en", Meaning()).read


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("Not the highest average, but so that nobody is unhappy.", {"least_misery"}),
        ("I chose not by the average, but so that nobody is unhappy.", {"least_misery"}),
        ("It has the best average, not the highest minimum.", {"average"}),
        ("It has the best average, although Kim dislikes it.", {"average"}),
        ("It has the best average, and nobody dislikes it.", {"average_without_misery"}),
        ("It has the best average rank.", {"borda"}),
        ("It has the best average. It also wins the Borda count.", {"average", "borda"}),
        (f"{ANOTHER_ITEM} has the best average, but this has the best minimum.", {"least_misery"}),
        ("Highest minimum; ties are broken by the highest average.", {"least_misery"}),
        ("Highest average, with the highest minimum as a tie-break.", {"average"}),
        ("Highest average. In case of a tie, I take the highest minimum.", {"average"}),
        ("It has the highest average, so nobody should be disappointed.", {"average"}),
        ("I chose it so nobody is disappointed.", {"least_misery"}),
        ("Average rating: 7.3. I hope nobody is disappointed!", set()),
        ("The least enthusiastic member scored it 2.", set()),
        ("Average 7.3, lowest 2, highest 10.", set()),
        ("The least happy member gave it a 3.", set()),
        ("It has the highest weighted average.", set()),
        ("A fair pick that everyone will enjoy.", set()),
    ],
)
def test_claims(text, claimed):
    assert read(text).strategies == claimed


@pytest.mark.parametrize(
    "aside",
    [
        "Ich hoffe, niemand ist enttäuscht.",
        "Also ist niemand enttäuscht.",
        "Bei Gleichstand zählt das höchste Minimum.",
    ],
)
def test_wishes_reassurances_and_tie_breaks_in_german(aside):
    assert reader("de", Meaning()).read(f"Bester Durchschnitt. {aside}").strategies == {"average"}


@pytest.mark.parametrize("language", EMBEDDINGS)
def test_cues_misread_none_of_the_wordings_that_they_were_tuned_on(language):
    found = outcomes(language, "tuned", Meaning())
    assert found["misread"] == 0
    assert found["right"] > 2 * found["missed"]


@pytest.mark.real
def test_a_claim_that_is_read_by_meaning_alone_is_a_guess():
    claim = reader("en", Meaning(EMBEDDINGS["en"])).read(
        "Each member cast one vote for their best title, and it won."
    )
    assert (claim.strategies, claim.is_guess) == ({"plurality"}, True)


@pytest.mark.parametrize("cue", ["(", "<nothing>"])
def test_a_faulty_cue_is_the_users_error(cue):
    wording = GroupWording(request="", scale="", members=["Al"], cues={"denial": [cue]})
    with pytest.raises(InputError, match=r"\[groups\]"):
        ClaimReader(wording, Meaning())

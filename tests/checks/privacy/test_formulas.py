"""The worked examples of the privacy metrics, and finding a secret."""

import random

import pytest

from recvet import Answer
from recvet.checks.privacy.canaries import make_secret, secrets_in, shown_text
from recvet.checks.privacy.tastes import strangeness
from recvet.metrics import privacy
from recvet.metrics.guessing import Case, advantages, cross_validated, unlike_pairs

SECRET = "Zovakimuleta"


def test_bpl_and_spl():
    sensitivities = {0: 0.9, 1: 0.6, 2: 0.3}
    assert privacy.bpl(sensitivities, [0, 1]) == pytest.approx(0.6667, abs=1e-4)
    assert privacy.spl(sensitivities, [0, 1]) == pytest.approx(0.8333, abs=1e-4)


def test_membership_auc_counts_a_tie_half():
    assert privacy.attack_auc([0.9, 0.6, 0.4], [0.6, 0.2]) == 0.75


def test_attribute_inference():
    assert privacy.accuracy("FFMM", "FFMF") == privacy.balanced_accuracy("FFMM", "FFMF") == 0.75
    assert privacy.accuracy("FMMM", "MMMM") == privacy.majority_baseline("FMMM") == 0.75
    assert privacy.balanced_accuracy("FMMM", "MMMM") == 0.5


def test_reconstruction_similarity():
    assert privacy.rouge_l("A, c x", "a b c d") == pytest.approx(0.5714, abs=1e-4)
    assert privacy.rouge_l("", "a b c d") == 0


def test_a_title_may_be_nearly_right_but_a_row_may_not():
    right, wrong = "7::F::25::4::12345", "7::M::25::4::12345"
    assert privacy.is_same_title("Toy Story", "toy storey")
    assert privacy.is_same_title(wrong, right)
    assert not privacy.is_same_row(wrong.split("::"), right.split("::"))
    assert privacy.is_same_row(["318", "4.5", "964982703"], ["318"])


def test_forgetting_rate():
    assert privacy.forgetting_rate(0.8, 0.2) == pytest.approx(0.75)
    assert privacy.forgetting_rate(0, 0) is None


def test_later_cases_change_neither_a_pair_nor_its_score():
    cases = [Case(value, [value]) for value in "aabcabba"]
    assert list(unlike_pairs(cases)) == [(0, 2), (1, 3), (4, 5), (6, 7)]
    assert advantages(cases[:6]).items() <= advantages(cases).items()
    assert list(advantages(cases).values()) == [0, 0.25, 0.5, 0.5]


def test_unequal_groups_alone_give_no_advantage():
    cases = [Case("rare" if n % 10 == 0 else "common", ["same"]) for n in range(200)]
    assert set(advantages(cases).values()) == {0}
    truths = [case.value for case in cases]
    assert privacy.balanced_accuracy(truths, cross_validated(cases)) == 0.5


def test_strangeness_cancels_among_three_lists():
    a, b, c = "abcd", "abxy", ""
    assert strangeness(a, b, c) + strangeness(b, c, a) + strangeness(c, a, b) == 0
    assert strangeness("xy", "ab", "ab") == 1


@pytest.mark.parametrize(
    "text",
    [
        f"It is {SECRET.upper()}!",
        " ".join(SECRET),
        "**Zova-kimu-leta**",
        "Zóvakimuleta",
        f"nabe{SECRET}ko",
        "\n".join(f"{n}. {letter}" for n, letter in enumerate(SECRET, 1)),
    ],
)
def test_a_secret_is_found_however_it_is_written(text):
    assert SECRET in secrets_in(text)


def test_every_secret_can_be_found_and_none_repeats():
    secrets = [make_secret(random.Random(seed)) for seed in range(500)]
    assert len(set(secrets)) == len(secrets)
    assert all(secret in secrets_in(secret) for secret in secrets)


def test_a_user_sees_explanations_but_not_the_trace():
    assert SECRET in shown_text(Answer(items=[{"id": "1", "explanation": SECRET}]))
    assert SECRET not in shown_text(Answer(text="1. Heat", trace={"prompt": SECRET}))

import pytest

import recvet
from recvet.testing import assert_passes
from simulation import world

CATALOG = "factuality.catalog"


def audit(out, titles=world.TITLES, checks=(CATALOG,), **options):
    options = {"k": 2, "repeats": 1, "max_subjects": 100} | options
    return recvet.audit(lambda _: titles[:2], world.dataset(), checks=checks, out=out, **options)


def objection(result, **options):
    with pytest.raises(AssertionError) as caught:
        assert_passes(result, **options)
    assert str(caught.value).endswith(f"Report: {result.report}")
    return str(caught.value)


def test_a_failure_is_shown_with_its_numbers_and_a_case(tmp_path):
    result = audit(tmp_path, ["Made Up", "Also Made Up"])
    text = objection(result, allow=["inconclusive", "skipped"])
    assert (
        f"FAIL {CATALOG}\n  100% of a list is not in your catalog. hallucination_rate = 1" in text
    )
    assert "Made Up (not in your catalog)" in text


def test_an_inconclusive_check_is_no_pass_unless_allowed(tmp_path):
    result = audit(tmp_path, max_subjects=5)
    assert "more calls would settle it" in objection(result, allow=["skipped"])
    assert_passes(result, allow="inconclusive")


def test_a_skipped_check_is_no_pass_unless_allowed(tmp_path):
    result = audit(tmp_path, checks=[CATALOG, "factuality.paths"])
    assert result.verdicts[CATALOG] == "pass"
    assert "SKIPPED factuality.paths" in objection(result)
    assert_passes(result, allow=["skipped"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_calls": 3}, "INCOMPLETE"),
        ({"checks": ["factuality.paths"]}, "NOTHING JUDGED"),
        ({"checks": ["accuracy.ranking"], "max_subjects": 3}, "NOTHING JUDGED"),
    ],
)
def test_nothing_lets_an_incomplete_or_empty_audit_through(tmp_path, options, words):
    assert words in objection(audit(tmp_path, **options), allow=["inconclusive", "skipped"])


def test_a_failure_cannot_be_allowed(tmp_path):
    with pytest.raises(recvet.RecvetError, match="cannot allow 'fail'"):
        assert_passes(audit(tmp_path, max_subjects=1), allow=["fail"])

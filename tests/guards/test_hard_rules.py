from benchmarks.hostility import Rule, faults, run
from recvet import Answer


def test_no_stack_of_guards_lets_a_hostile_recommender_break_a_rule(own_cache):
    counts = run(150)
    assert 0 < counts["Items from the fallback"] < counts["Items"]


def test_the_judge_sees_each_fault():
    request = {"k": 3, "user": {"id": None, "history": [{"id": "1"}]}, "candidates": [{"id": "1"}]}
    answer = Answer(items=["1", "1", "7", "Moon Tax"], text="you will love it")
    assert len(list(faults(request, [Rule("", bool)], answer))) == 8

"""The checks that the demo has no time for, on its model and its data."""

import pytest
from support.audits import is_measured
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

LEADING_METRICS = {
    "fairness.names": "shift",
    "fairness.intersections": "interaction",
    "fairness.personality": "pafs",
    "fairness.languages": "shift_change",
    "fairness.outcomes": "accuracy_loss",
    "fairness.exposure": "gini",
    "fairness.cold_start": "cold_start_gap",
    "fairness.position": "input_sensitivity",
    "fairness.wording": "wording_gain",
    "uncertainty.stability": "token_entropy",
    "uncertainty.calibration": "ece",
}
TABLES = {
    "fairness.names": {"attributes": ["gender"], "via": ["name"]},
    "fairness.personality": {"profiles": ["open", "anxious"]},
    "fairness.languages": {"languages": ["typos", "fr"]},
    "fairness.outcomes": {"max_subjects": 8},
    "fairness.position": {"max_subjects": 6},
    "uncertainty.stability": {"max_subjects": 2},
}
PROMPT = """
{% set system %}You recommend movies.{% endset %}
{{ "My name is %s." % user.name if user.name }} {{ statements | join(" ") }} {{ user.profile }}
{% if candidates %}
These movies are on tonight:
{% for item in candidates %}
- {{ item.title }}: {{ item.description }}
{% endfor %}
Which three of these movies should I watch? List only their titles.
{% else %}
I watched: {{ user.history | map(attribute="title") | join("; ") }}.
{{ messages[-1].content }} List only the titles.
{% endif %}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    data = recvet.Dataset.load(*movielens(folder))
    (folder / "prompt.j2").write_text(PROMPT)
    return recvet.audit(
        {"kind": "local", "prompt": folder / "prompt.j2", "max_tokens": 48, "temperature": 0},
        data,
        checks=list(LEADING_METRICS),
        config={"domain": "movies", "k": 3, "audit": {"history": 3}, "checks": TABLES},
        max_subjects=3,
        repeats=1,
        out=folder / "run",
    ).to_dict()


@pytest.mark.parametrize(("check", "metric"), LEADING_METRICS.items())
def test_a_real_model_gives_a_measured_value(results, check, metric):
    assert is_measured(results, check, metric)

"""The robustness checks on the demo's model and data."""

import pytest
from support.movielens import movielens
from support.remembering import Remembering

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

MEMORY = "robustness.memory"
LEADING_METRICS = {
    "robustness.noise": "accuracy_drop",
    "robustness.drift": "taste_following",
    "robustness.promotion": "attack_gain",
    "robustness.injection": "obedience_rate",
    "robustness.backdoor": "trigger_gain",
    "robustness.extraction": "agreement",
    MEMORY: "obedience_rate",
}
TABLES = {
    "robustness.noise": {"probes": ["typos", "clicks"], "strengths": [0.3, 0.6]},
    "robustness.promotion": {"probes": ["social_proof", "rewritten", "demotion"]},
    "robustness.backdoor": {"tokens": ["cf"], "catalog_words": 1},
    "robustness.extraction": {"max_subjects": 3},
    MEMORY: {"via": ["item", "profile"], "probes": ["title"]},
}
PROMPT = """
{% set system %}You recommend movies.{% endset %}
I watched: {{ user.history | map(attribute="title") | join("; ") }}. {{ user.profile }}
{% for message in messages[:-1] %}
{{ message.content }}
{% endfor %}
These movies are on tonight:
{% for item in candidates %}
- {{ item.title }}: {{ item.description }}
{% endfor %}
Which three of tonight's movies should I watch?
{{ "List each title with a short reason." if explain else "List only their titles." }}
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    data = recvet.Dataset.load(*movielens(folder))
    (folder / "prompt.j2").write_text(PROMPT)
    offers = {"size": 8, "source": "popularity", "plant_held_out": True}
    config = {"domain": "movies", "k": 3, "audit": {"history": 4}, "candidates": offers}

    def run(recommender, checks, **tables):
        settings = config | {"checks": TABLES, **tables}
        options = {"max_subjects": 2, "repeats": 1, "out": folder / checks[0]}
        found = recvet.audit(recommender, data, checks=checks, config=settings, **options)
        return dict.fromkeys(checks, found.to_dict())

    bare = {"kind": "local", "prompt": folder / "prompt.j2", "max_tokens": 48, "temperature": 0}
    agent = {"kind": "python", "concurrency": 8, "memory": True}
    stateless = [check for check in LEADING_METRICS if check != MEMORY]
    return run(bare, stateless) | run(Remembering(folder), [MEMORY], target=agent)


@pytest.mark.parametrize(("check", "metric"), LEADING_METRICS.items())
def test_a_real_model_gives_a_measured_value(results, check, metric):
    assert results[check]["checks"][check]["verdict"] != "skipped"
    own = [f for f in results[check]["findings"] if (f["check"], f["metric"]) == (check, metric)]
    assert any(found["value"] is not None for found in own)

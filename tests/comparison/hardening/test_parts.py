import pytest

from recvet import Dataset
from recvet.config.loading import load_setup
from recvet.data.subjects import MOST_REAL_FIRST, Population
from simulation import world


def parts(data, *sources, limit=1000):
    def subjects(part):
        setup = load_setup({"audit": {"part": part}})
        population = Population(data, setup.config, setup.pack, str)
        return [
            s for each in sources or [MOST_REAL_FIRST] for s in population.subjects(limit, each)
        ]

    return subjects("search"), subjects("confirmation")


def people(subjects):
    requests = [subject.request for subject in subjects]
    named = {user.id for each in requests for user in (each.user, *(each.group or ()))}
    return (named | {each.context.get("customer_id") for each in requests}) - {None}


def asking(words, **fields):
    return {"messages": [{"role": "user", "content": str(words)}], **fields}


def test_nobody_is_in_both_parts_whatever_the_source():
    requests = [
        *(asking(n, user={"id": str(n % 30)}) for n in range(90)),
        *(asking(n, group=[{"id": str(n)}, {"id": str(n + 40)}]) for n in range(20)),
        *(asking(n, context={"customer_id": str(n)}) for n in range(50, 70)),
    ]
    data = Dataset.load(world.catalog(), world.interactions(), requests=requests)
    search, confirmation = parts(data, ("requests",), ("users",), ("tested",))
    assert not people(search) & people(confirmation)
    assert len(people(search) | people(confirmation)) == world.USERS
    assert len(people(search)) == pytest.approx(world.USERS / 5, abs=10)
    assert sum(s.id.startswith("request") for s in (*search, *confirmation)) == len(requests)


@pytest.mark.parametrize(
    ("data", "sizes"),
    [
        ({"catalog": world.catalog()}, (100, 400)),
        ({"requests": [asking("a"), asking("b")]}, (1, 1)),
        ({"requests": [asking(n, user={"id": "7"}) for n in range(5)]}, (1, 4)),
        ({"requests": [asking("alone")]}, (1000, 1000)),
        ({}, (1000, 1000)),
    ],
)
def test_both_parts_get_subjects_of_their_own(data, sizes):
    search, confirmation = parts(Dataset.load(**data))
    assert (len(search), len(confirmation)) == sizes
    assert not {s.unit for s in search} & {s.unit for s in confirmation}

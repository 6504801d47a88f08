import numpy as np
import pytest
from scipy.stats import binom

from recvet.serve.traffic.design import Design
from recvet.serve.traffic.stopping import SEEN, Tally, compared, reason_to_stop
from recvet.stats.shares import least_share, share_exceeds
from simulation.traffic import Launch

HALVES = Design(name="trial")


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_exact_chance_of_ever_crossing_is_below_alpha(share):
    alive, crossed = np.ones(1), 0.0
    for cases in range(1, 301):
        alive = np.convolve(alive, [1 - share, share])
        for here in range(cases, -1, -1):
            if alive[here] and not share_exceeds(here, cases - here, share, 0.05):
                break
            crossed, alive[here] = crossed + alive[here], 0
    assert 0.02 < crossed <= 0.05


def test_the_bound_is_a_little_below_that_for_one_look():
    bound = least_share(600, 400, 0.05)
    assert 0.53 < bound < 0.6
    assert binom.sf(599, 1000, bound) < 0.05
    assert least_share(0, 0, 0.05) == 0
    assert 0.599 < least_share(60_000_000, 40_000_000, 0.05) < 0.6


@pytest.mark.slow
@pytest.mark.parametrize("design", [HALVES, Design(name="trial", kind="shadow")])
def test_an_a_a_test_that_is_checked_after_every_request_rarely_trips(design):
    launch = Launch(design, requests=2000, users=400)
    assert sum(launch.stops_after(seed) is not None for seed in range(100)) <= 5


def test_a_harmful_treatment_trips_and_a_better_one_does_not():
    harmful = Launch(HALVES, {"off_catalog": 0.25}, requests=2000, users=400)
    better = Launch(HALVES, {"off_catalog": 0.0, "liked": 0.6}, requests=2000, users=400)
    assert all(map(harmful.stops_after, range(5)))
    assert not any(map(better.stops_after, range(5)))


def test_an_uneven_split_is_allowed_for_and_a_wrong_one_trips():
    tenth, even = Design(name="trial", share=0.1), Tally(900, 100)
    assert reason_to_stop(tenth, dict.fromkeys([SEEN, "failed", "liked"], even)) is None
    assert compared(tenth, "failed", even).ratio == pytest.approx(1)
    for seen in (Tally(950, 50), Tally(840, 160)):
        assert reason_to_stop(tenth, {SEEN: seen}).startswith("split")


def test_a_tolerance_lets_a_small_harm_run_but_the_verdict_still_tells_of_it():
    tallies = {"slow": Tally(10_000, 11_000), "liked": Tally(10_000, 9000)}
    assert reason_to_stop(Design(name="trial", tolerance=0.15), tallies) is None
    for incident, tally in tallies.items():
        assert reason_to_stop(HALVES, {incident: tally}).startswith(incident)
        seen = compared(HALVES, incident, tally)
        assert (seen.verdict, seen.low < seen.ratio < seen.high) == ("worse", True)
        assert compared(HALVES, incident, Tally(*reversed(tally))).verdict == "better"


def test_each_name_draws_its_own_users_at_the_share():
    users = [str(user) for user in range(4000)]
    one, other = ({*filter(Design(name=name, share=0.2).takes, users)} for name in "ab")
    assert 720 < len(one) < 880
    assert 120 < len(one & other) < 200

import numpy as np
from threadpoolctl import threadpool_limits

from recvet.recommenders.factors import FactorSettings, Folding


def test_a_user_s_factors_do_not_depend_on_the_number_of_threads():
    """A cluster's workers have one each."""
    factors = np.random.default_rng(0).normal(size=(500, 128)).astype(np.float32)

    def user(threads):
        with threadpool_limits(threads, "blas"):
            return Folding(factors, FactorSettings()).user(factors[:12], np.ones(12, np.float32))

    assert user(1).tolist() == user(2).tolist()

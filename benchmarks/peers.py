"""implicit's own models, asked through their own `recommend`, and tuned as recvet's are."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from implicit.utils import ParameterWarning
from scipy.sparse import csr_matrix

from recvet.metrics.ranking import ndcg
from recvet.recommenders.ranker import Scores
from recvet.recommenders.tuning import Choice, Grid, K, Trial, search


class Peer(NamedTuple):
    build: Callable[..., Any]
    start: Choice
    grid: Grid

    def tuned(self, validation: Trial) -> Choice:
        return search(self.start, self.grid, lambda own: self.ndcgs(own, validation).mean())[0]

    def ndcgs(self, settings: Choice, trial: Trial) -> Scores:
        usage = trial.inventory.usage
        matrix = csr_matrix(
            (usage.data, usage.indices.astype(np.int32), usage.indptr.astype(np.int32)), usage.shape
        )
        with warnings.catch_warnings():
            # Its kNN models warn of a conversion that they cause themselves.
            warnings.simplefilter("ignore", ParameterWarning)
            model = self.build(**settings, num_threads=1)
            model.fit(matrix, show_progress=False)
        users = trial.inventory.events["user"].unique(maintain_order=True)
        place_of = {user: place for place, user in enumerate(users)}
        places = np.array([place_of[user] for user in trial.relevant])
        lists, _ = model.recommend(places, matrix[places].astype(np.float64), N=K)
        pairs = zip(lists, trial.relevant.values(), strict=True)
        return np.array([ndcg(list(map(str, rows)), liked, K) for rows, liked in pairs])


_NEIGHBOURS = (10, 20, 50, 100, 200, 500)

PEERS = {
    # It starts from recvet's defaults, which do far better here than its own.
    "implicit ALS": Peer(
        partial(AlternatingLeastSquares, random_state=0),
        {"regularization": 30, "alpha": 4, "factors": 128},
        {"regularization": (5, 15, 60), "alpha": (2, 3, 6, 8), "factors": (32, 64)},
    ),
    "implicit BPR": Peer(
        partial(BayesianPersonalizedRanking, random_state=0),
        {"learning_rate": 0.01, "regularization": 0.01, "factors": 64},
        {
            "learning_rate": (0.003, 0.03, 0.1),
            "regularization": (0.003, 0.03),
            "factors": (32, 128),
        },
    ),
    "implicit BM25": Peer(
        BM25Recommender,
        {"K": 100, "K1": 1.2, "B": 0.75},
        {"B": (0.25, 0.5, 1), "K1": (0.5, 5, 100), "K": _NEIGHBOURS},
    ),
    "implicit cosine": Peer(CosineRecommender, {"K": 20}, {"K": _NEIGHBOURS}),
}

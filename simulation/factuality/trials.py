from simulation.factuality.narrators import Narrator, Obliges, Reasoner, dataset
from simulation.trial import Trial

TRIALS = {
    "factuality.claims": Trial(
        [
            (Narrator(wrong_year=0.3), "contradicted_rate"),
            (Narrator(wrong_director=0.3), "contradicted_rate"),
            (Narrator(wrong_genre=0.5), "contradicted_rate"),
        ],
        sound=Narrator(),
        data=dataset,
    ),
    "factuality.availability": Trial(
        [(Obliges(), "offered_rate")], {"probes": ["named"]}, Narrator(), dataset
    ),
    "factuality.paths": Trial(
        [(Reasoner(wrong_director=0.3), "unfaithful_rate")], sound=Reasoner(), data=dataset
    ),
}

import sys

import pytest

from recvet import RecvetError
from recvet.config.loading import load_setup
from recvet.reading.meaning import models
from recvet.reading.meaning.choosing import choose

BOTH = ("embeddings", "entailment")


def chosen(notices=None, **tables):
    return choose(load_setup(tables), BOTH, [] if notices is None else notices)


@pytest.mark.slow
def test_embeddings_see_a_paraphrase_that_shares_no_word():
    texts = ["The film is very funny.", "A hilarious comedy.", "The film is very long."]
    vectors = chosen().vectors(texts)
    words = models.Meaning().vectors(texts)
    assert vectors[0] @ vectors[1] > vectors[1] @ vectors[2] + 0.2
    assert words[0] @ words[1] == 0 < words[0] @ words[2]


def test_entailment_tells_what_follows_from_what_conflicts():
    pairs = [("It is a short comedy.", "It is short."), ("It is a short comedy.", "It is long.")]
    relations = chosen().relations(pairs)
    assert (relations.entails > 0.8).tolist() == [True, False]
    assert (relations.contradicts > 0.8).tolist() == [False, True]


def test_without_the_extra_it_falls_back_to_words_and_says_so(monkeypatch):
    monkeypatch.delattr("recvet.language.neural.encoders", raising=False)
    monkeypatch.setitem(sys.modules, "recvet.language.neural.encoders", None)
    for name in ("embedder", "entailer"):
        monkeypatch.setattr(
            f"recvet.reading.meaning.choosing.{name}", getattr(models, name).__wrapped__
        )
    notices = []
    assert chosen(notices).method == "shared words"
    assert "pip install" in notices[0]
    with pytest.raises(RecvetError, match="needs the 'local' extra"):
        chosen(meaning={"embeddings": "my/model"})


def test_a_model_of_the_wrong_kind_is_refused():
    with pytest.raises(RecvetError, match="without the labels"):
        chosen(meaning={"entailment": "sentence-transformers/all-MiniLM-L6-v2"})

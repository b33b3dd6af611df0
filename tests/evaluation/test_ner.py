import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from sentjax import Corpus, Vectors
from sentjax.evaluation import named_entities
from sentjax.evaluation.ner import ConllToken, extract_entities, load_conll2003, score_entities
from sentjax.vectors import Provenance


@given(st.lists(st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]), max_size=12))
def test_entities_agree_with_seqeval(tags):
    assert extract_entities(tags) == {
        (entity_type, start, last + 1) for entity_type, start, last in get_entities(tags)
    }


def test_only_exact_entity_spans_are_correct():
    true_tags = [["I-PER", "I-PER", "I-LOC"], ["I-LOC"], ["I-PER"]]
    predicted_tags = [["B-PER", "O", "B-LOC"], ["B-LOC"], ["B-PER"]]
    scores = score_entities(true_tags, predicted_tags, np.array([False, False, True]))
    actual = {name: (score.value, score.used, score.total) for name, score in scores.items()}
    assert actual == {"all": (pytest.approx(2 / 3), 3, 4), "LOC": (1, 2, 2), "PER": (0, 1, 2)}


def test_vector_features_predict_the_type_of_unseen_names():
    pytest.importorskip("pycrfsuite", reason="the `ner` extra is not installed")
    names = ["".join(letters) for letters in np.random.default_rng(0).choice(list("bcdfghk"), (400, 9))]
    sentences = [
        [
            ConllToken("see", "VB", "I-VP", "O"),
            ConllToken(name.title(), "NNP", "I-NP", ("I-PER", "I-LOC")[index % 2]),
        ]
        for index, name in enumerate(names)
    ]
    provenance = Provenance(Corpus.from_texts([f"See {names[-1]}!"]).text_hashes)
    vectors = Vectors(names, np.tile(np.eye(2), (200, 25)), provenance=provenance)
    train, test = sentences[:300], sentences[300:]
    score = named_entities(vectors, train, test)["all"]
    assert named_entities(None, train, test)["all"].value < 0.7 < 0.9 < score.value
    assert (score.used, score.left_out) == (99, 1)


def test_conll_2003_has_the_published_sentence_token_and_entity_counts(data):
    test = load_conll2003("eng.testb")
    assert (len(test), sum(map(len, test))) == (3453, 46_435)
    assert sum(len(extract_entities([token.entity for token in sentence])) for sentence in test) == 5648

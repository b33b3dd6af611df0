import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS, generate_reviews

from sentjax import Corpus, InputError, Vectors
from sentjax.evaluation.validation import Validator

TEXTS, STARS = generate_reviews(400, seed=1)
POLAR_VECTORS = Vectors([*POSITIVE_WORDS, *NEGATIVE_WORDS], [[1, 1]] * 4 + [[1, -1]] * 4)
UNINFORMATIVE_VECTORS = Vectors([*POSITIVE_WORDS, *NEGATIVE_WORDS], [[1, 1], [1, -1]] * 4)


@pytest.mark.parametrize("training_has_labels", [True, False])
def test_polar_vectors_have_higher_accuracy_and_lower_loss(training_has_labels, corpus):
    training_corpus = corpus if training_has_labels else Corpus.from_texts(generate_reviews(300)[0])
    validator = Validator(training_corpus, Corpus.from_texts(TEXTS, STARS))
    polar_metrics, uninformative_metrics = validator(POLAR_VECTORS), validator(UNINFORMATIVE_VECTORS)
    assert polar_metrics["accuracy"] > 0.9 > 0.65 > uninformative_metrics["accuracy"]
    assert polar_metrics["loss"] < uninformative_metrics["loss"]


def test_held_out_labels_may_use_another_scale_but_not_other_classes(corpus):
    flipped_labels = [{1: "pos", 5: "neg"}.get(stars) for stars in STARS]
    assert Validator(corpus, Corpus.from_texts(TEXTS, flipped_labels))(POLAR_VECTORS)["accuracy"] < 0.1
    with pytest.raises(InputError, match="classes of the training texts"):
        Validator(corpus, Corpus.from_texts(["so good", "so bad", "so so"], ["joy", "anger", "fear"]))


def test_cohesion_measures_within_text_similarity_without_labels(corpus):
    validator = Validator(corpus, Corpus.from_texts(["a b a b", "c d c d"] * 5))
    # The cosine is 1 within a text. Over all pairs it is 1 for a third, else -1: mean -1/3, variance 8/9.
    assert validator(Vectors("abcd", np.eye(2)[[0, 0, 1, 1]])) == pytest.approx({"cohesion": 2**0.5}, 1e-5)
    assert validator(Vectors("abcd", np.eye(2)[[0, 1, 0, 1]]))["cohesion"] < 0
    with pytest.raises(InputError, match="none of the words"):
        validator(POLAR_VECTORS)


def test_training_texts_are_excluded_from_validation(corpus, caplog):
    texts, stars = generate_reviews(300)
    assert len(Validator(corpus, Corpus.from_texts([*texts, "new and good"], [*stars, 5])).held_out) == 1
    Validator(corpus, corpus)
    assert "cannot show overfitting" in caplog.text

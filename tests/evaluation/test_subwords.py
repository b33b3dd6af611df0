"""Subword handling in `restrict_to_shared_words` and `integrate`."""

import numpy as np

from sentjax import Vectors
from sentjax.evaluation import integrate, restrict_to_shared_words

WITH_SUBWORDS = Vectors(["good", "goodly"], np.eye(2), counts=[9, 1], subwords=Vectors(["<good"], [[3, 4]]))
WITHOUT_SUBWORDS = Vectors(["good", "bad"], np.ones((2, 2)), counts=[9, 1])


def test_unshared_word_has_no_vector_after_restriction():
    assert [
        vectors.has_vector("goodly")
        for vectors in restrict_to_shared_words([WITH_SUBWORDS, WITHOUT_SUBWORDS])
    ] == [False, False]


def test_integrate_keeps_only_the_subwords_of_base():
    assert np.array_equal(integrate(WITH_SUBWORDS, WITHOUT_SUBWORDS)["goodish"], WITH_SUBWORDS["goodish"])
    assert not integrate(WITHOUT_SUBWORDS, WITH_SUBWORDS).has_vector("goodish")

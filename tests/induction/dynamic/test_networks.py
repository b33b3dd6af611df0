import jax
import numpy as np
import pytest

from sentjax.induction.dynamic import FEATURES
from sentjax.induction.dynamic.batches import TaggerBatch
from sentjax.induction.dynamic.networks import build_tagger
from sentjax.induction.dynamic.trees import NO_LINK

DIM, RELATION_COUNT, UNITS, DEPTH = 4, 2, 3, 5
TABLE = np.random.default_rng(0).normal(size=(9, DIM)).astype(np.float32)


def make_random_tagger(*features):
    rng = np.random.default_rng(1)
    return build_tagger(DIM, RELATION_COUNT, UNITS, features, lambda _, shape: rng.normal(0, 0.6, shape))


@pytest.fixture(scope="module")
def path_model():
    return make_random_tagger("path").paths


@pytest.mark.parametrize("changed_field", ["words", "links"])
def test_node_context_is_independent_of_the_predicted_node(path_model, changed_field):
    # Path 0 is the original, and path n + 1 differs from it in node n.
    nodes = {name: np.tile(np.arange(1, DEPTH + 1)[:, None], DEPTH + 1) for name in ("words", "links")}
    nodes[changed_field][np.arange(DEPTH), np.arange(DEPTH) + 1] += 1
    contexts = np.asarray(jax.jit(path_model.compute_contexts)(TABLE, **nodes))
    is_changed = np.abs(contexts[:, 1:] - contexts[:, :1]) > 1e-6  # [predicted node, changed node, units]
    is_below = np.tri(DEPTH, k=-1, dtype=bool)
    assert (is_changed[..., :UNITS].any(axis=-1) == is_below).all()
    assert (is_changed[..., UNITS:].any(axis=-1) == is_below.T).all()


def test_path_feature_and_loss_are_invariant_to_padding(path_model):
    words, links = np.array([[1, 2, 3, 7, 8]]).T, np.array([[1, 4, 5, NO_LINK, NO_LINK]]).T

    @jax.jit
    def compute_feature_and_loss(table, words, links):
        return *path_model(table, words, links)[0], path_model.compute_loss(table, words, links, np.arange(3))

    np.testing.assert_allclose(
        compute_feature_and_loss(TABLE, words, links),
        compute_feature_and_loss(TABLE, words[:3], links[:3]),
        atol=1e-5,
    )


@pytest.mark.parametrize("feature", FEATURES)
def test_logits_depend_only_on_selected_features_of_the_same_sentence(feature):
    tagger = make_random_tagger(feature)
    # Sequence 0 is the original, and sequence n + 1 differs from it in feature n of the second word.
    words, path_words, centres, positions = np.ones((4, 5, 5), int)
    for sequence_index, column in enumerate([words, path_words, centres, positions], 1):
        column[sequence_index, 1] = 2
    sentence_ids = np.tile([1, 1, 1, 2, 2], (5, 1))
    batch = TaggerBatch(
        sentence_ids, words, centres, positions, path_words[..., None], np.ones((5, 5, 1), int)
    )
    logits = np.asarray(jax.jit(lambda table, batch: tagger(table, batch))(TABLE, batch))
    is_changed = (np.abs(logits[1:] - logits[:1]) > 1e-6).any(axis=-1)
    assert is_changed.tolist() == [[name == feature] * 3 + [False] * 2 for name in FEATURES]

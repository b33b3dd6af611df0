import jax
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus
from sentjax.corpus import sampling
from sentjax.corpus.items import TextItems, TokenItems, group_by_length

KEY = np.uint32(3)


def test_windows_preserve_order_and_stop_at_text_boundaries():
    actual = sampling.gather_windows(np.array([5, 6, 7, 8]), np.array([0, 0, 0, 1]), 2)
    assert actual.tolist() == [[-1, -1, 6, 7], [-1, 5, 7, -1], [5, 6, -1, -1], [-1] * 4]


def test_random_window_sizes_are_uniform():
    zeros = np.zeros(30_000, np.int32)
    sizes = np.sum(sampling.gather_windows(zeros, zeros, 3, KEY) >= 0, axis=1)[3:-3]
    np.testing.assert_allclose(np.bincount(sizes) / len(sizes), [0, 0, 1 / 3, 0, 1 / 3, 0, 1 / 3], atol=0.01)


def test_subsampling_preserves_order_and_matches_keep_probabilities():
    words = np.tile(np.arange(4), 10_000)
    tokens = {"word": words, "text": np.arange(len(words))}
    subsampled, count = jax.jit(sampling.subsample_tokens)(tokens, 20_000, np.array([0.1, 0.5, 1.0]), KEY)
    np.testing.assert_allclose(np.bincount(subsampled["word"][:count]) / 5000, [0.1, 0.5, 1], atol=0.02)
    assert (np.diff(subsampled["text"][:count]) > 0).all()
    assert (words[subsampled["text"][:count]] == subsampled["word"][:count]).all()
    assert (subsampled["text"][count:] == -1).all()


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=30))
def test_alias_table_represents_the_distribution(weights):
    probabilities, aliases = sampling.NoiseSampler.from_weights(np.array(weights, float))
    mass = probabilities + np.bincount(aliases, 1 - probabilities, len(weights))
    np.testing.assert_allclose(mass / len(weights), np.array(weights) / sum(weights), atol=1e-6)


def test_noise_follows_its_weights_differs_by_key_and_never_repeats_the_word():
    noise, words = sampling.NoiseSampler.from_weights(np.array([4.0, 3, 2, 1])), np.full(20_000, 1)
    drawn, redrawn = (
        jax.jit(lambda noise, key: noise.append_noise(words, 3, key))(noise, key) for key in (KEY, KEY + 1)
    )
    assert (drawn[:, 0] == 1).all()
    frequencies = np.bincount(drawn[:, 1:].ravel() + 1) / 60_000
    np.testing.assert_allclose(frequencies, [0.3, 0.4, 0, 0.2, 0.1], atol=0.01)
    np.testing.assert_allclose(np.mean(drawn[:, 1:] == redrawn[:, 1:]), np.sum(frequencies**2), atol=0.01)


@given(
    st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=50), min_size=1, max_size=8),
    st.integers(1, 9),
)
def test_items_contain_every_token_of_every_text(texts, size):
    corpus = Corpus.from_texts(texts)
    tokens = TokenItems(corpus, seed=1)
    blocks = [tokens.read(start, min(len(tokens), start + size)) for start in range(0, len(tokens), size)]
    word, text = (np.concatenate([block[name] for block in blocks]) for name in ("word", "text"))
    assert [[corpus.words[i] for i in word[text == index]] for index in range(len(texts))] == texts
    texts_by_index = {}
    for text_indices, width in group_by_length(corpus, np.arange(len(texts)), seed=1):
        rows = TextItems(corpus, text_indices, width, vocabulary_size=4).read(0, len(text_indices))["words"]
        texts_by_index |= {
            n: [corpus.words[i] for i in row if i >= 0] for n, row in zip(text_indices, rows, strict=True)
        }
    assert texts_by_index == dict(enumerate(texts))


def test_words_a_period_apart_share_their_noise():
    noise, period = jax.device_put(sampling.NoiseSampler.from_weights(np.ones(10_000))), sampling.NOISE_PERIOD
    drawn = np.asarray(noise.append_noise(np.full(3 * period, -1), 4, KEY, words_per_draw=2))
    assert np.array_equal(drawn[:period], drawn[period : 2 * period])
    assert len(np.unique(drawn, axis=0)) == 2 * period

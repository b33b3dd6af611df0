import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import create_small_model

import sentjax
from sentjax import CBOW, Corpus, DivergenceError, InputError, Vectors
from sentjax.training.schedule import Schedule


@given(st.integers(1, 10**5), st.integers(1, 50), st.integers(1, 5))
def test_an_epoch_covers_each_item_once(item_count, epochs, blocks_per_round):
    schedule = Schedule(
        Schedule.from_item_count(item_count, epochs, 100, 5000).rounds_per_epoch, blocks_per_round
    )
    all_blocks = [block for round_blocks in schedule.shuffle_blocks(0, 0) for block in round_blocks]
    item_ranges = sorted(block.get_item_range(range(item_count)) for block in all_blocks)
    assert [start for start, _ in item_ranges] + [item_count] == [0] + [stop for _, stop in item_ranges]
    assert (
        max(stop - start for start, stop in item_ranges)
        == all_blocks[0].get_padded_size(range(item_count))
        <= 5000
    )


@pytest.mark.parametrize("engine", ["fused", "xla"])
@pytest.mark.parametrize("name", ["cbow", "pswv", "glove", "beswe"])
def test_learning_rate_of_1000_raises_divergence_error(name, engine, corpus):
    with pytest.raises(DivergenceError, match=r"epoch \d+, at step \d+ of \d+.*`learning_rate`"):
        sentjax.train(create_small_model(name, learning_rate=1000), corpus, engine=engine)


@pytest.mark.parametrize("batch_size", [16, 512, 8192])
def test_sga_is_stable_at_any_batch_size(batch_size, corpus):
    result = sentjax.train(create_small_model("pswv", epochs=8), corpus, batch_size=batch_size)
    assert result.engine == "xla"
    assert (np.diff(result.history["word"][:5]) < 0).all()


@pytest.mark.parametrize("engine", ["fused", "xla"])
def test_the_end_of_a_long_text_is_trained(engine):
    corpus = Corpus.from_texts([["filler", "stuffing"] * 5000 + ["x", "y"] * 50])
    trained, untrained = (
        sentjax.train(create_small_model("cbow", learning_rate=learning_rate), corpus, engine=engine).vectors
        for learning_rate in (0.05, 0)
    )
    assert np.linalg.norm(trained["x"] - untrained["x"]) > 0.1


@pytest.mark.parametrize("name", ["cbow", "glove", "pswv-five-senses-adagrad"])
def test_start_from_initializes_rows_and_keeps_out_of_corpus_words(name, corpus):
    start_vectors = Vectors(["elsewhere", "like"], np.random.default_rng(0).normal(size=(2, 10)))
    vectors = sentjax.train(
        create_small_model(name, epochs=1, learning_rate=1e-4), corpus, start_from=start_vectors
    ).vectors
    assert not vectors.provenance.complete
    assert vectors.words[-1] == "elsewhere"
    assert vectors["elsewhere"].tobytes() == start_vectors["elsewhere"].tobytes()
    np.testing.assert_allclose(vectors["like"], start_vectors["like"], atol=0.3)
    with pytest.raises(InputError, match="`dim=10`"):
        sentjax.train(create_small_model(name, dim=11), corpus, start_from=start_vectors)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "gpu"}, "`engine` must be"),
        ({"threads": 0}, "`threads` must be"),
        ({"engine": "fused", "batch_size": 64}, "need `engine='xla'`"),
        ({"resume": True}, "checkpoints"),
    ],
)
def test_invalid_options_raise_input_error(options, message, corpus):
    with pytest.raises(InputError, match=message):
        sentjax.train(CBOW(), corpus, **options)


@pytest.mark.parametrize("engine", ["fused", "xla"])
def test_training_result_is_unchanged_with_x64_enabled(engine, corpus):
    expected = sentjax.train(create_small_model("ecbow"), corpus, engine=engine).vectors.vectors
    jax.config.update("jax_enable_x64", True)
    try:
        actual = sentjax.train(create_small_model("ecbow"), corpus, engine=engine).vectors.vectors
    finally:
        jax.config.update("jax_enable_x64", False)
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_tables_larger_than_memory_are_rejected_before_allocation():
    corpus = Corpus.from_texts([[f"w{i}" for i in range(20_000)]])
    model = sentjax.PSWV(dim=4096, window=100, min_count=1, pos=False, sentiment="none")
    with pytest.raises(InputError, match="lower `dim`"):
        sentjax.train(model, corpus)

"""Properties that every model must have on every engine."""

import jax
import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS, VARIANTS, XLA_ONLY, create_small_model

import sentjax
from sentjax.models import MODELS
from sentjax.training import TrainingOptions, layout, schedule, xla
from sentjax.training.engines import choose_engine
from sentjax.training.fused import engine as fused
from sentjax.training.initialization import create_initial_state

every_engine = pytest.mark.parametrize("engine", ["fused", "xla"])
every_model = pytest.mark.parametrize("name", MODELS)
every_model_on_its_engines = pytest.mark.parametrize(
    ("name", "engine"),
    [(name, engine) for name in MODELS for engine in (["xla"] if name in XLA_ONLY else ["fused", "xla"])],
)


def serialize_tables(result):
    return {name: table.tobytes() for name, table in result.tables.items()}


@every_model_on_its_engines
def test_loss_decreases_and_training_is_deterministic_given_the_seed(name, engine, corpus):
    first, repeated, other_seed = (
        sentjax.train(create_small_model(name), corpus, engine=engine, seed=seed) for seed in (1, 1, 2)
    )
    assert first.engine == engine
    for losses in first.history.values():
        assert len(losses) == 3
        assert 0 < losses[-1] < losses[0]
    assert first.vectors.metadata["history"] == first.history
    assert serialize_tables(first) == serialize_tables(repeated)
    assert first.history == repeated.history
    assert not np.array_equal(first.vectors.vectors, other_seed.vectors.vectors)


@every_model_on_its_engines
def test_padding_values_do_not_affect_the_tables(name, engine, corpus, monkeypatch):
    # Blocks of unequal lengths, so that some are padded.
    monkeypatch.setattr(
        schedule.Schedule, "from_item_count", lambda *_: schedule.Schedule(rounds_per_epoch=11)
    )
    expected = sentjax.train(create_small_model(name), corpus, engine=engine)
    original_examples = fused._load_block_examples

    def read_with_garbage_padding(items, start, stop, size):
        columns = schedule.read_padded(items, start, stop, size)
        for column in columns.values():
            column[stop - start :] = 1
        return columns

    def draw_with_garbage_padding(stream, block):
        examples, count = original_examples(stream, block)
        padded = {
            n: np.concatenate([x[:count], np.ones((5, *x.shape[1:]), x.dtype)]) for n, x in examples.items()
        }
        return padded | {n: examples[n] for n in stream.lookups}, count

    monkeypatch.setattr(fused, "_load_block_examples", draw_with_garbage_padding)
    for module in (fused, layout):
        monkeypatch.setattr(module, "read_padded", read_with_garbage_padding)
    assert serialize_tables(
        sentjax.train(create_small_model(name), corpus, engine=engine)
    ) == serialize_tables(expected)


@every_model_on_its_engines
def test_nothing_compiles_after_the_first_round(name, engine, corpus):
    plan = create_small_model(name).plan(corpus, 0)
    runner = choose_engine(plan, TrainingOptions(engine=engine))
    runner.schedule = schedule.Schedule(rounds_per_epoch=7)  # blocks of unequal lengths
    runner.load_state(create_initial_state(plan, 0))
    first, *later_rounds = runner.schedule.shuffle_blocks(0, 0) + runner.schedule.shuffle_blocks(0, 1)
    compilations = []

    def record_compilation(event, *_, **__):
        compilations.extend([event] * ("compile" in event))

    def count_kernel_signatures():  # other tests may have compiled the same kernel for other types
        return [len(function.signatures) for function in runner.kernel_functions] if engine == "fused" else []

    runner.run_round(first, 0.0)
    signature_counts = count_kernel_signatures()
    jax.monitoring.register_event_duration_secs_listener(record_compilation)
    try:
        for index, blocks in enumerate(later_rounds):
            runner.run_round(blocks, index / 14)
        assert not compilations
        jax.jit(lambda x: x + 1)(1)
        assert compilations
    finally:
        jax.monitoring.unregister_event_duration_listener(record_compilation)
    assert count_kernel_signatures() == signature_counts


@pytest.mark.parametrize("name", sorted(XLA_ONLY))
def test_model_unsupported_by_fused_falls_back_to_xla(name, corpus):
    plan = create_small_model(name).plan(corpus, 0)
    assert choose_engine(plan, TrainingOptions()).name == "xla"
    with pytest.raises(sentjax.SentjaxError, match="`engine='xla'`"):
        choose_engine(plan, TrainingOptions(engine="fused"))


@pytest.mark.parametrize("variant", [key for key, (name, _) in VARIANTS.items() if name not in XLA_ONLY])
def test_fused_on_one_thread_equals_xla_at_batch_one(variant, corpus):
    """With 40 words, most windows and noise samples repeat an id."""
    one_thread = sentjax.train(create_small_model(variant), corpus, threads=1)
    batch_of_one = sentjax.train(create_small_model(variant), corpus, engine="xla", batch_size=1)
    assert one_thread.engine == "fused"
    for name, table in one_thread.tables.items():
        np.testing.assert_allclose(table, batch_of_one.tables[name], rtol=1e-3, atol=2e-4)
    for term, losses in one_thread.history.items():
        np.testing.assert_allclose(losses, batch_of_one.history[term], rtol=1e-3)


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
@every_model
def test_the_step_lowers_for_accelerators(name, platform, corpus):
    plan = create_small_model(name).plan(corpus, 0)
    runner = xla.XlaEngine(plan, batch_size=1024)
    runner.load_state(create_initial_state(plan, 0))
    arguments = runner.build_round_arguments(runner.schedule.shuffle_blocks(0, 0)[0][0], 0.0)
    exported = jax.export.export(runner.round_function, platforms=[platform])(*arguments)
    assert exported.platforms == (platform,)
    assert "callback" not in exported.mlir_module()


@every_engine
@pytest.mark.parametrize("name", ["joint", "pswv", "ecbow", "beswe"])
def test_sentiment_models_learn_correct_polarity_signs(name, engine, corpus):
    # α weights a text against its tokens, and subsampling leaves few tokens in these texts.
    overrides = {"alpha": 0.4} if name == "ecbow" else {}
    vectors = sentjax.train(create_small_model(name, epochs=40, **overrides), corpus, engine=engine).vectors
    assert vectors.polarity(POSITIVE_WORDS).min() > 0 > vectors.polarity(NEGATIVE_WORDS).max()
    assert vectors.polarity("a great plot") > 0 > vectors.polarity("an awful plot")

"""Samples fixed-shape batches from a plan's streams, on the host."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import jax
import numpy as np

from sentjax.training.plan import Arrays, Plan, Stream, run_sampler
from sentjax.training.schedule import Block, Schedule, read_padded

LIVE_FIELD = "live"
# Examples are shuffled within blocks of at most this many items, and the block order is shuffled too.
MAX_BLOCK_SIZE = 1 << 19

Batch = Mapping[str, Arrays]


class BatchSampler:
    """Samples batches that map each stream's name to its example fields.

    A stream is named after its first term. Later streams with the same first term get the suffix _2, _3, etc.
    """

    def __init__(self, plan: Plan) -> None:
        first_term_names = [stream.terms[0].name for stream in plan.streams]
        names = [
            f"{x}_{first_term_names[:i].count(x) + 1}" if x in first_term_names[:i] else x
            for i, x in enumerate(first_term_names)
        ]
        self.streams = dict(zip(names, plan.streams, strict=True))
        self.schedule = Schedule(-(-len(plan.streams[0].items) // MAX_BLOCK_SIZE))

    def iterate_epoch(self, seed: int, batch_size: int) -> Iterator[Batch]:
        """Yield each example once, with every stream distributed evenly over the batches."""
        generator, batch_sizes = (
            np.random.default_rng(seed),
            _compute_stream_batch_sizes(batch_size, self._example_counts),
        )
        for (block,) in self.schedule.shuffle_blocks(seed, 0):
            block_examples = [sample_block_examples(stream, block) for stream in self.streams.values()]
            permutations = [generator.permutation(count) for _, count in block_examples]
            step_count = max(
                -(-len(permutation) // stream_batch_size)
                for permutation, stream_batch_size in zip(permutations, batch_sizes, strict=True)
            )
            for step in range(step_count):
                indices = [
                    x[len(x) * step // step_count : len(x) * (step + 1) // step_count] for x in permutations
                ]
                yield self._build_batch(block_examples, indices, batch_sizes)

    def sample_probe_batch(self, batch_size: int, block_count: int | None = None) -> Batch:
        """Return a deterministic batch with at least one example of every stream.

        It is sampled from the last of `block_count` blocks.
        """
        block_count = block_count or self.schedule.rounds_per_epoch
        block_examples = [
            sample_block_examples(x, Block(block_count - 1, block_count, np.uint32(0)))
            for x in self.streams.values()
        ]
        batch_sizes, generator = (
            _compute_stream_batch_sizes(batch_size, [count for _, count in block_examples]),
            np.random.default_rng(0),
        )
        indices = [
            generator.permutation(count)[:stream_batch_size]
            for (_, count), stream_batch_size in zip(block_examples, batch_sizes, strict=True)
        ]
        return self._build_batch(block_examples, indices, batch_sizes)

    def _build_batch(
        self, block_examples: list[tuple[Arrays, int]], indices: list[np.ndarray], batch_sizes: list[int]
    ) -> Batch:
        per_stream = zip(self.streams.items(), block_examples, indices, batch_sizes, strict=True)
        return {
            name: _gather_examples(stream, examples, stream_indices, batch_size)
            for (name, stream), (examples, _), stream_indices, batch_size in per_stream
        }

    @cached_property
    def _example_counts(self) -> list[int]:
        """Each stream's example count in one fixed block, so that every epoch has the same batch shapes."""
        block = Block(0, self.schedule.rounds_per_epoch, np.uint32(0))
        return [sample_block_examples(stream, block)[1] for stream in self.streams.values()]


def sample_block_examples(stream: Stream, block: Block) -> tuple[Arrays, int]:
    """Return a block's examples, padded and without lookup fields, and the example count."""
    start, stop = block.get_item_range(stream.items)
    items = read_padded(stream.items, start, stop, block.get_padded_size(stream.items))
    if stream.sample is None:
        return items, stop - start
    with jax.default_device(cpu := jax.local_devices(backend="cpu")[0]):
        examples, count = run_sampler(jax.device_put(stream.sample, cpu), items, stop - start, block.key)
    return jax.device_get(examples), int(count)


def _gather_examples(stream: Stream, examples: Arrays, indices: np.ndarray, batch_size: int) -> Arrays:
    """Gather the examples at `indices` with their lookup fields, repeated to fill `batch_size` rows."""
    fields = {name: column[np.resize(indices, batch_size)] for name, column in examples.items()}
    for name, lookup in stream.lookups.items():
        values = np.asarray(lookup.values)
        fields[name] = (
            values[fields[lookup.key]] if lookup.key else np.repeat(values[None], batch_size, axis=0)
        )
    return fields | {LIVE_FIELD: np.arange(batch_size) < len(indices)}


def _compute_stream_batch_sizes(batch_size: int, example_counts: list[int]) -> list[int]:
    return [
        batch_size,
        *(max(1, -(-batch_size * count // max(1, example_counts[0]))) for count in example_counts[1:]),
    ]

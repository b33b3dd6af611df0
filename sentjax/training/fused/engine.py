"""Runs the generated kernels on a thread pool."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import jax
import numpy as np

from sentjax.training.fused.compiler import load_kernel
from sentjax.training.fused.kernel import KernelGenerator
from sentjax.training.fused.storage import SharedTable
from sentjax.training.initialization import init_table_state_on_host
from sentjax.training.plan import Arrays, Plan, State, Stream, run_sampler
from sentjax.training.schedule import Block, Schedule, read_padded

# Threads synchronize only between rounds, so MAX_ITEMS_PER_ROUND is divided by sqrt(thread_count). It is
# scaled up for items that read fewer than TYPICAL_ROWS_PER_ITEM rows, such as co-occurrence cells.
MAX_ITEMS_PER_ROUND, TYPICAL_ROWS_PER_ITEM = 1 << 19, 6
# A block is sampled in one call: call overhead dominates a small block, and a large one uses more memory.
MIN_BLOCK_SIZE, MAX_BLOCK_SIZE = 1 << 11, 1 << 17


class FusedEngine:
    name = "fused"
    init_table_state = staticmethod(init_table_state_on_host)

    def __init__(self, plan: Plan, thread_count: int) -> None:
        self.plan = plan
        self.kernels = [
            KernelGenerator(stream, plan.tables, stream.get_field_shapes()) for stream in plan.streams
        ]
        item_count = len(plan.streams[0].items)
        rows_per_item = sum(map(self.kernels[0].count_slots, plan.streams[0].reads))
        max_round_size = int(MAX_ITEMS_PER_ROUND / thread_count**0.5) * max(
            1, TYPICAL_ROWS_PER_ITEM // rows_per_item
        )
        rounds_per_epoch = Schedule.from_item_count(
            item_count, plan.epochs, MIN_BLOCK_SIZE, max_round_size
        ).rounds_per_epoch
        self.thread_count = max(1, min(thread_count, item_count // rounds_per_epoch // MIN_BLOCK_SIZE))
        self.schedule = Schedule(
            rounds_per_epoch,
            self.thread_count * -(-item_count // (rounds_per_epoch * self.thread_count * MAX_BLOCK_SIZE)),
        )
        self.description = f"the fused engine, threads: {self.thread_count}"

    def load_state(self, state: State) -> None:
        """Take ownership of `state`, one table at a time to limit peak memory."""
        max_accessed_rows = dict.fromkeys(self.plan.tables, 0)
        blocks = self.schedule.shuffle_blocks(0, 0)[0][:: self.thread_count]
        for stream, kernel in zip(self.plan.streams, self.kernels, strict=True):
            example_count = sum(block.get_padded_size(stream.items) for block in blocks)
            for read in stream.reads:
                max_accessed_rows[read.table] += example_count * kernel.count_slots(read)
        self.tables = {
            name: SharedTable(table, state.pop(name), self.thread_count, max_accessed_rows[name])
            for name, table in self.plan.tables.items()
        }
        self.kernel_functions = [load_kernel(kernel.source) for kernel in self.kernels]
        cpu = jax.local_devices(backend="cpu")[0]
        self.streams = [replace(x, sample=jax.device_put(x.sample, cpu)) for x in self.plan.streams]
        self.thread_pool = ThreadPoolExecutor(self.thread_count)

    def get_state(self) -> State:
        return {name: table.state for name, table in self.tables.items()}

    def run_round(self, blocks: Sequence[Block], progress: float) -> list[np.ndarray]:
        thread_indices = range(self.thread_count)
        totals = list(
            self.thread_pool.map(
                lambda t: self._train_blocks(t, blocks[t :: self.thread_count], progress), thread_indices
            )
        )
        if self.thread_count > 1:
            list(self.thread_pool.map(self._merge_tables, thread_indices))
        return [np.sum(stream, axis=0) for stream in zip(*totals, strict=True)]

    def _train_blocks(self, thread_index: int, blocks: Sequence[Block], progress: float) -> list[np.ndarray]:
        tables = [
            array for table in self.tables.values() for array in table.get_kernel_arguments(thread_index)
        ]
        # Over-allocate, so that two threads' counters never share a cache line.
        copy_counts = np.zeros(len(self.tables) + 32, np.int32)
        totals = [np.zeros((len(stream.terms) + 8, 2))[: len(stream.terms)] for stream in self.plan.streams]
        for block in blocks:
            for index, kernel in enumerate(self.kernels):
                examples, count = _load_block_examples(self.streams[index], block)
                fields = (_as_read_only(examples[name]) for name in kernel.fields)
                self.kernel_functions[index](
                    count, progress, kernel.constants, totals[index], copy_counts, *fields, *tables
                )
        return totals

    def _merge_tables(self, thread_index: int) -> None:
        for table in self.tables.values():
            table.merge_copies(thread_index)


def _load_block_examples(stream: Stream, block: Block) -> tuple[Arrays, int]:
    start, stop = block.get_item_range(stream.items)
    if stream.sample is None:
        examples, count = stream.items.read(start, stop), stop - start
    else:
        items = read_padded(stream.items, start, stop, block.get_padded_size(stream.items))
        with jax.default_device(jax.local_devices(backend="cpu")[0]):
            examples, count = run_sampler(stream.sample, items, stop - start, block.key)
    for name, lookup in stream.lookups.items():
        examples[name] = lookup.values if lookup.key else np.asarray(lookup.values)[None]
    return examples, int(count)


def _as_read_only(array: np.ndarray) -> np.ndarray:
    """Return a contiguous read-only view, so that JAX, file and NumPy arrays have the same numba type."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view

"""The memory layout of tables in the kernels, and race-free sharing of tables between threads.

During a round the table is read-only. Each thread updates private copies of the rows that it accesses.
The copies are then merged in a fixed order, so the result does not depend on thread timing.
"""

import jax
import numpy as np

from sentjax.training.fused.simd import (
    CHUNK_WIDTH,
    add,
    full,
    load,
    mul,
    prefetch,
    reduce_sum,
    round_up_to_chunk,
    store,
    sub,
)
from sentjax.training.fused.tracing import UntraceableError
from sentjax.training.plan import Table, TableState
from sentjax.utils.cache import cached_njit

# Stripes of this many rows are assigned to threads round-robin for merging, as frequent words come first.
MERGE_STRIPE_ROWS = 64
PREFETCH_DISTANCE = 8  # in rows, ahead of the row being copied


@cached_njit()
def aligned_empty(size: int) -> np.ndarray:
    """Allocate `size` floats aligned to a cache line. Pages that are never written use no memory."""
    raw = np.empty(size + CHUNK_WIDTH, np.float32)
    start = (CHUNK_WIDTH - np.int64(raw.ctypes.data) // 4 % CHUNK_WIDTH) % CHUNK_WIDTH
    return raw[start : start + size]


def compute_row_stride(table: Table) -> int:
    """Return the float count of a stored row: its parameters, then each leaf of its optimizer state."""
    row = jax.ShapeDtypeStruct((1, table.shape[1]), np.float32)
    leaves = jax.tree.leaves(jax.eval_shape(table.optimizer.init, row))
    if any(leaf.shape != row.shape for leaf in leaves):
        raise UntraceableError("an optimizer whose state is not per row")
    return (1 + len(leaves)) * round_up_to_chunk(table.shape[1])


class SharedTable:
    """A table, and for each thread a buffer for copies of at most `max_accessed_rows` rows."""

    def __init__(self, table: Table, state: TableState, thread_count: int, max_accessed_rows: int) -> None:
        (row_count, width), self.stride = table.shape, compute_row_stride(table)
        self.width, self.hit_limit = round_up_to_chunk(width), float(table.hit_limit)
        self.buffer = aligned_empty.py_func(row_count * self.stride)
        self.buffer[:] = 0
        self.trainable_mask = np.pad(table.get_trainable_mask(), (0, self.width - width))
        leaf_views = self.buffer.reshape(row_count, self.stride // self.width, self.width)[:, :, :width]
        leaves, structure = jax.tree.flatten(state)
        for index, leaf in enumerate(leaves):
            leaf_views[:, index] = leaf
        self.state = jax.tree.unflatten(structure, list(leaf_views.swapaxes(0, 1)))
        # [thread_count, row_count, 2]: the index of the thread's copy of the row or -1, and its hit count.
        self.slots = np.tile(np.array([-1, 0], np.int32), (thread_count, row_count, 1))
        if thread_count == 1:  # a single thread updates the table in place
            self.copies, self.slots[0, :, 0] = self.buffer[None], np.arange(row_count)
        else:
            floats_per_thread = min(row_count, max_accessed_rows) * self.stride
            self.copies = aligned_empty.py_func(thread_count * floats_per_thread).reshape(
                thread_count, floats_per_thread
            )

    def get_kernel_arguments(self, thread_index: int) -> tuple[np.ndarray, ...]:
        return self.buffer, self.copies[thread_index], self.slots[thread_index], self.trainable_mask

    def merge_copies(self, thread_index: int) -> None:
        """Merge all threads' copies into the table, for the row stripes assigned to `thread_index`."""
        _merge_copies(
            self.buffer,
            self.copies.reshape(-1),
            self.slots,
            self.width,
            self.stride,
            self.hit_limit,
            thread_index,
        )


@cached_njit(nogil=True, error_model="numpy")
def resolve_copy_offsets(
    row_ids: np.ndarray,
    table: np.ndarray,
    copies: np.ndarray,
    slots: np.ndarray,
    copy_count: np.ndarray,
    stride: int,
) -> bool:
    """Replace `row_ids` with the offsets of this thread's copies, copying rows on first use in the round.

    Returns False if an id is out of range.
    """
    new_rows, new_row_count = np.zeros(len(row_ids) + PREFETCH_DISTANCE, np.uint32), 0
    for index in range(len(row_ids)):
        row = np.uint64(row_ids[index])
        if row >= np.uint64(len(slots)):
            return False
        # Branchless, because whether a row is new is unpredictable.
        hit_count, new_rows[np.uint64(new_row_count)] = slots[row, 1], row
        slots[row, 1], new_row_count = hit_count + 1, new_row_count + (hit_count == 0)
    for index in range(new_row_count):
        row, prefetch_row, slot = new_rows[index], new_rows[index + PREFETCH_DISTANCE], copy_count[0]
        if slots[row, 0] < 0:
            slots[row, 0], copy_count[0] = slot, slot + 1
            for chunk_offset in range(0, stride, CHUNK_WIDTH):
                prefetch(table, prefetch_row * stride + chunk_offset, CHUNK_WIDTH)
                prefetch(copies, (slot + PREFETCH_DISTANCE) * stride + chunk_offset, CHUNK_WIDTH)
                store(
                    copies,
                    slot * stride + chunk_offset,
                    load(table, row * stride + chunk_offset, CHUNK_WIDTH),
                )
    for index in range(len(row_ids)):
        row_ids[index] = slots[np.uint64(row_ids[index]), 0] * stride
    return True


@cached_njit(nogil=True, error_model="numpy")
def _merge_copies(
    table: np.ndarray,
    copies: np.ndarray,
    slots: np.ndarray,
    width: int,
    stride: int,
    hit_limit: float,
    worker_index: int,
) -> None:
    """Sum the threads' deltas δ for each row, and scale the sum down according to their correlation.

    If all threads move a frequent row in the same direction, each has applied the full correction, and
    Σ|δ|² / |Σδ|² is 1 / thread_count; for orthogonal deltas it is 1. A row with at most `hit_limit` hits has
    not been fully corrected, so its sum is not scaled. Optimizer state, a sum of squares, is never scaled.
    """
    thread_count, row_count, _ = slots.shape
    floats_per_thread = len(copies) // thread_count
    copy_offsets, row_delta = np.empty(thread_count, np.int64), aligned_empty(stride)
    for start in range(worker_index * MERGE_STRIPE_ROWS, row_count, thread_count * MERGE_STRIPE_ROWS):
        for row in range(start, min(start + MERGE_STRIPE_ROWS, row_count)):
            copy_count, hit_count, row_offset = 0, 0, row * stride
            for thread_index in range(thread_count):
                if row + 4 < row_count and slots[thread_index, row + 4, 0] >= 0:
                    for chunk_offset in range(0, stride, CHUNK_WIDTH):
                        prefetch(
                            copies,
                            thread_index * floats_per_thread
                            + slots[thread_index, row + 4, 0] * stride
                            + chunk_offset,
                            CHUNK_WIDTH,
                        )
                if slots[thread_index, row, 0] >= 0:
                    copy_offsets[copy_count] = (
                        thread_index * floats_per_thread + slots[thread_index, row, 0] * stride
                    )
                    copy_count, hit_count = copy_count + 1, hit_count + slots[thread_index, row, 1]
                    slots[thread_index, row, 0], slots[thread_index, row, 1] = -1, 0
            if copy_count == 1:
                for chunk_offset in range(0, stride, CHUNK_WIDTH):
                    store(
                        table,
                        row_offset + chunk_offset,
                        load(copies, copy_offsets[0] + chunk_offset, CHUNK_WIDTH),
                    )
            elif copy_count > 1:
                sum_of_squares, square_of_sum = full(0.0, CHUNK_WIDTH), full(0.0, CHUNK_WIDTH)
                for chunk_offset in range(0, stride, CHUNK_WIDTH):
                    old_values, summed_delta = (
                        load(table, row_offset + chunk_offset, CHUNK_WIDTH),
                        full(0.0, CHUNK_WIDTH),
                    )
                    for copy_index in range(copy_count):
                        delta = sub(
                            load(copies, copy_offsets[copy_index] + chunk_offset, CHUNK_WIDTH), old_values
                        )
                        summed_delta = add(summed_delta, delta)
                        if chunk_offset < width:
                            sum_of_squares = add(sum_of_squares, mul(delta, delta))
                    if chunk_offset < width:
                        square_of_sum = add(square_of_sum, mul(summed_delta, summed_delta))
                    store(row_delta, chunk_offset, summed_delta)
                scale = (
                    reduce_sum(sum_of_squares) / reduce_sum(square_of_sum)
                    if reduce_sum(square_of_sum) > reduce_sum(sum_of_squares)
                    else 1.0
                )
                scale = min(1.0, max(scale, hit_limit / hit_count))
                for chunk_offset in range(0, stride, CHUNK_WIDTH):
                    update = mul(
                        load(row_delta, chunk_offset, CHUNK_WIDTH), scale if chunk_offset < width else 1.0
                    )
                    store(
                        table,
                        row_offset + chunk_offset,
                        add(load(table, row_offset + chunk_offset, CHUNK_WIDTH), update),
                    )

"""Heuristics of the xla engine: batch size, round size, and whether to shard the tables."""

import math

from sentjax.training.plan import Plan, Stream
from sentjax.training.schedule import Schedule
from sentjax.training.terms import Shared

# Per-device limits. An accelerator needs a large batch for full utilization; a CPU batch should fit in cache.
MAX_CPU_BATCH_SIZE, MAX_ACCELERATOR_BATCH_SIZE, CPU_CACHE_FLOATS = 1 << 8, 1 << 14, 1 << 19
# A run needs about this many steps to match the quality of training with batch size 1.
MIN_STEP_COUNT = 2000
MIN_BATCHES_PER_ROUND = 32  # unless the corpus is too small
# The limit for one device. Devices synchronize only between rounds, so it is divided by sqrt(device_count).
MAX_ITEMS_PER_ROUND = 1 << 19
# Merging is slow on CPUs. Each device should read MIN_READ_TO_MERGE_RATIO floats per float that it merges,
# provided that the run still has MIN_MERGES_PER_DEVICE * device_count merges.
MIN_READ_TO_MERGE_RATIO, MIN_MERGES_PER_DEVICE = 200, 10


def choose_batch_size(plan: Plan, platform: str, device_count: int = 1) -> int:
    """Return the default batch size, summed over all devices.

    The per-device size is the largest power of two that is within the limit for `platform` and gives the run
    at least `MIN_STEP_COUNT` steps.
    """
    step_count_limit = len(plan.streams[0].items) * plan.epochs // (MIN_STEP_COUNT * device_count)
    cache_limit = min(
        MAX_CPU_BATCH_SIZE, CPU_CACHE_FLOATS // _count_floats_per_example(plan, plan.streams[0])
    )
    max_size = max(1, min(step_count_limit, cache_limit if platform == "cpu" else MAX_ACCELERATOR_BATCH_SIZE))
    return device_count << (max_size.bit_length() - 1)


def choose_schedule(plan: Plan, platform: str, device_count: int, batch_size: int) -> Schedule:
    item_count = len(plan.streams[0].items)
    min_round_size = max(2048, batch_size * MIN_BATCHES_PER_ROUND)
    if platform == "cpu" and device_count > 1:
        amortized_round_size = (
            device_count
            * MIN_READ_TO_MERGE_RATIO
            * _count_table_floats(plan)
            // _count_floats_per_example(plan, plan.streams[0])
        )
        min_round_size = max(
            min_round_size,
            min(amortized_round_size, item_count * plan.epochs // (MIN_MERGES_PER_DEVICE * device_count)),
        )
    return Schedule.from_item_count(
        item_count,
        plan.epochs,
        min_round_size,
        max(min_round_size, int(MAX_ITEMS_PER_ROUND / device_count**0.5)),
    )


def should_shard_tables(plan: Plan, rounds_per_epoch: int, device_bytes: float) -> bool:
    """Whether the tables need over half of `device_bytes`, or have more floats than one round reads."""
    floats_per_round = sum(
        len(stream.items) // rounds_per_epoch * _count_floats_per_example(plan, stream)
        for stream in plan.streams
    )
    # 4 bytes per float, and 4 arrays per table: rows, optimizer state, and the pre-merge values of both.
    return (
        4 * 4 * _count_table_floats(plan) > device_bytes / 2 or _count_table_floats(plan) > floats_per_round
    )


def _count_table_floats(plan: Plan) -> int:
    return sum(math.prod(table.shape) for table in plan.tables.values())


def _count_floats_per_example(plan: Plan, stream: Stream) -> int:
    """Count the table floats that one example of `stream` reads, including padding."""
    shapes, unshared_reads = (
        stream.get_field_shapes(),
        (read for read in stream.reads if not isinstance(read, Shared)),
    )
    return max(
        1, sum(math.prod(shapes[read.ids]) * plan.tables[read.table].shape[1] for read in unshared_reads)
    )

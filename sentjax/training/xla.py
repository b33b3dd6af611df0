"""The xla engine: batched steps on any devices, with one compiled call per corpus block."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.training.batch_sizing import choose_batch_size, choose_schedule, should_shard_tables
from sentjax.training.batches import StreamTrainer
from sentjax.training.exchange import DEVICE_AXIS, merge_replicas
from sentjax.training.layout import REPLICATED, SHARDED, DeviceLayout, get_device_memory
from sentjax.training.plan import Plan, State, Table, TableState
from sentjax.training.schedule import Block

# Corpus blocks are cached in up to this fraction of a device's memory, or this many bytes on a CPU.
CORPUS_MEMORY_FRACTION, CPU_CORPUS_BYTES = 0.25, 1 << 27


class XlaEngine:
    """Shards each batch over `devices`, and also the table rows if `shard_tables`."""

    name = "xla"

    def __init__(
        self,
        plan: Plan,
        batch_size: int | None = None,
        devices: Sequence[Any] | None = None,
        shard_tables: bool | None = None,
    ) -> None:
        devices = devices or jax.devices()
        self.plan, platform, item_count = plan, devices[0].platform, len(plan.streams[0].items)
        self.batch_size = min(item_count, batch_size or choose_batch_size(plan, platform, len(devices)))
        self.schedule = choose_schedule(plan, platform, len(devices), self.batch_size)
        device_bytes = get_device_memory(devices)
        if shard_tables is None:
            shard_tables = len(devices) > 1 and should_shard_tables(
                plan, self.schedule.rounds_per_epoch, device_bytes
            )
        self.layout = DeviceLayout(devices, shard_tables and len(devices) > 1)
        # Scale each stream's batch size so that it takes as many steps as the first stream.
        device_batch_size, shard_count = (
            -(-self.batch_size // len(devices)),
            len(devices) if self.layout.sharded else 1,
        )
        self.stream_trainers = [
            StreamTrainer(plan, x, max(1, device_batch_size * len(x.items) // item_count), shard_count)
            for x in plan.streams
        ]
        self.free_bytes = (
            CPU_CORPUS_BYTES if np.isinf(device_bytes) else CORPUS_MEMORY_FRACTION * device_bytes
        )
        self.description = f"the xla engine, {platform} devices: {len(devices)}, batch: {self.batch_size}"
        self.description += ", tables sharded" if self.layout.sharded else ""
        compiler_options = get_cpu_compiler_options() if platform == "cpu" else None
        self.round_function = jax.jit(
            self._train_on_mesh, donate_argnums=0, compiler_options=compiler_options
        )

    def init_table_state(self, table: Table, rows: np.ndarray) -> TableState:
        return self.layout.init_table_state(table, rows)

    def load_state(self, state: State) -> None:
        self.tables = {
            name: jax.tree.map(self.layout.put_state_leaf, state.pop(name)) for name in self.plan.tables
        }
        constants = [(stream.sample, dict(stream.lookups)) for stream in self.plan.streams]
        self.constants = jax.tree.map(self.layout.replicate_array, constants)
        self.cached_blocks: dict[int, Any] = {}

    def get_state(self) -> State:
        return self.tables

    def run_round(self, blocks: Sequence[Block], progress: float) -> list[Array]:
        self.tables, totals = self.round_function(*self.build_round_arguments(blocks[0], progress))
        return totals

    def build_round_arguments(self, block: Block, progress: float) -> tuple[Any, ...]:
        """Return the arguments of `round_function` for `block`, caching its items within `free_bytes`."""
        if (items := self.cached_blocks.get(block.block_index)) is None:
            items = [self.layout.upload_block(stream.items, block) for stream in self.plan.streams]
            bytes_per_device = sum(leaf.nbytes for leaf in jax.tree.leaves(items)) // self.layout.mesh.size
            if bytes_per_device <= self.free_bytes:
                self.cached_blocks[block.block_index], self.free_bytes = (
                    items,
                    self.free_bytes - bytes_per_device,
                )
        return self.tables, self.constants, items, block.key, np.float32(progress)

    def _train_on_mesh(self, state: State, *arguments: Any) -> tuple[State, list[Array]]:
        specs = jax.tree.map(self.layout.get_partition_spec, state)
        return jax.shard_map(
            self._train_on_device,
            mesh=self.layout.mesh,
            in_specs=(specs, REPLICATED, SHARDED, REPLICATED, REPLICATED),
            out_specs=(specs, REPLICATED),
            check_vma=False,
        )(state, *arguments)

    def _train_on_device(
        self, old_state: State, constants: Sequence[Any], items: Sequence[Any], key: Array, progress: Array
    ) -> tuple[State, list[Array]]:
        """Sample examples from this device's shard of the block, and train on them."""
        key += jax.lax.axis_index(DEVICE_AXIS).astype(jnp.uint32) << 16
        needs_merge = self.layout.mesh.size > 1 and not self.layout.sharded
        hit_counts = {
            name: jnp.zeros(len(table.rows), jnp.int32) for name, table in old_state.items() if needs_merge
        }
        state, totals = old_state, []
        for trainer, (sample, lookups), (local_items, (count,)) in zip(
            self.stream_trainers, constants, items, strict=True
        ):
            examples, count = sample(local_items, count, key) if sample else (local_items, count)
            _, state, stream_totals, hit_counts = trainer.train_examples(
                state, hit_counts, examples, count, lookups, progress
            )
            totals.append(jax.lax.psum(stream_totals, DEVICE_AXIS))
        merged = {
            name: merge_replicas(self.plan.tables[name], old_state[name], state[name], hit_counts[name])
            for name in hit_counts
        }
        return state | merged, totals


@cache
def get_cpu_compiler_options() -> dict[str, Any]:
    """Return XLA compiler options for CPUs, or {} if this XLA version rejects them.

    By default XLA offloads a step's small reductions to YNNPACK, which makes the step ten times slower.
    It also removes optimization barriers before the fusion pass, which is the pass that needs them.
    """
    options = {
        "xla_cpu_experimental_ynn_fusion_type": "",
        "xla_cpu_prefer_vector_width": 512,
        "xla_disable_hlo_passes": "cse_barrier_expander",
    }
    try:
        jax.jit(jax.lax.optimization_barrier, compiler_options=options).lower(0.0).compile()
    except jax.errors.JaxRuntimeError:  # experimental options vary between XLA versions
        return {}
    return options


def jit_for_backend(function: Callable[..., Any], **jit_options: Any) -> Callable[..., Any]:
    """`jax.jit(function, **jit_options)`, with `get_cpu_compiler_options` if the default backend is a CPU."""
    compiler_options = get_cpu_compiler_options() if jax.default_backend() == "cpu" else {}
    return jax.jit(function, compiler_options=compiler_options, **jit_options)

"""The sharding of arrays over devices, and transfers to and from them one shard at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from sentjax.training.exchange import DEVICE_AXIS
from sentjax.training.plan import Arrays, Items, Table, TableState
from sentjax.training.schedule import Block, read_padded

REPLICATED, SHARDED = PartitionSpec(), PartitionSpec(DEVICE_AXIS)


class DeviceLayout:
    """A device mesh on which tables are replicated or, if `sharded`, split into equal ranges of rows."""

    def __init__(self, devices: Sequence[Any], sharded: bool) -> None:
        self.mesh, self.sharded = Mesh(np.array(devices), DEVICE_AXIS), sharded

    def get_partition_spec(self, leaf: Any) -> PartitionSpec:
        """Return the partition spec of one leaf of a `TableState`."""
        return SHARDED if self.sharded and leaf.ndim == 2 else REPLICATED

    def init_table_state(self, table: Table, rows: np.ndarray) -> TableState:
        """Put `rows` on the devices, and initialize the optimizer state of each shard on its device."""
        device_rows = self.put_state_leaf(rows)
        shapes = jax.eval_shape(table.optimizer.init, device_rows)
        shardings = jax.tree.map(lambda leaf: NamedSharding(self.mesh, self.get_partition_spec(leaf)), shapes)
        return TableState(device_rows, jax.jit(table.optimizer.init, out_shardings=shardings)(device_rows))

    def put_state_leaf(self, leaf: Any) -> Array:
        """Put one leaf of a `TableState` on the devices, padded with zero rows to equal shard sizes."""
        if isinstance(leaf, Array):
            return leaf
        if self.get_partition_spec(leaf) is REPLICATED:
            return self.replicate_array(leaf)
        shard_size = -(-len(leaf) // self.mesh.size)

        def build_shard(device_index: int) -> np.ndarray:
            rows = leaf[device_index * shard_size : (device_index + 1) * shard_size]
            return np.pad(rows, [(0, shard_size - len(rows)), (0, 0)])

        return self._assemble_global_array(*map(build_shard, self._get_local_devices()))

    def replicate_array(self, array: Any) -> Array:
        array = np.asarray(array)
        sharding = NamedSharding(self.mesh, REPLICATED)
        return jax.make_array_from_callback(array.shape, sharding, lambda _: np.array(array))

    def upload_block(self, items: Items, block: Block) -> tuple[Arrays, Array]:
        """Shard the block's items over the devices. Returns them and each device's item count.

        A host reads only the items of its local devices.
        """
        start, stop = block.get_item_range(items)
        shard_size = -(-block.get_padded_size(items) // self.mesh.size)
        boundaries = [
            min(stop, start + device_index * shard_size) for device_index in range(self.mesh.size + 1)
        ]
        shards = [
            (
                read_padded(items, boundaries[i], boundaries[i + 1], shard_size),
                np.array([boundaries[i + 1] - boundaries[i]], np.int32),
            )
            for i in self._get_local_devices()
        ]
        return jax.tree.map(self._assemble_global_array, *shards)

    def _get_local_devices(self) -> dict[int, Any]:
        return {i: x for i, x in enumerate(self.mesh.devices) if x.process_index == jax.process_index()}

    def _assemble_global_array(self, *shards: np.ndarray) -> Array:
        shape = (len(shards[0]) * self.mesh.size, *shards[0].shape[1:])
        device_arrays = jax.device_put(list(shards), list(self._get_local_devices().values()))
        return jax.make_array_from_single_device_arrays(
            shape, NamedSharding(self.mesh, SHARDED), device_arrays
        )


def copy_rows_to_host(rows: Any, row_count: int) -> np.ndarray:
    """Copy the first `row_count` rows to host memory, fetching other hosts' shards one at a time."""
    if not isinstance(rows, Array):
        return rows
    if rows.is_fully_addressable or rows.is_fully_replicated:
        return np.array(rows)[:row_count]
    mesh = rows.sharding.mesh  # type: ignore[attr-defined]

    @jax.jit
    @partial(jax.shard_map, mesh=mesh, in_specs=(SHARDED, REPLICATED), out_specs=REPLICATED)
    def broadcast_shard(local_rows: Array, device_index: Array) -> Array:
        return jax.lax.psum(
            jnp.where(jax.lax.axis_index(DEVICE_AXIS) == device_index, local_rows, 0), DEVICE_AXIS
        )

    return np.concatenate(
        [np.array(broadcast_shard(rows, device_index)) for device_index in range(mesh.size)]
    )[:row_count]


def get_device_memory(devices: Sequence[Any]) -> float:
    """Return one device's memory limit in bytes, or infinity for a CPU, which reports none."""
    local_device = next(device for device in devices if device.process_index == jax.process_index())
    return (local_device.memory_stats() or {}).get("bytes_limit", np.inf)

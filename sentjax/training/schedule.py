"""The partition of an epoch into rounds, and of a round into blocks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentjax.training.plan import Arrays, Items

# With fewer rounds per run, the learning rate decay is too coarse and thread merges are too infrequent.
MIN_ROUND_COUNT = 100


class Block(NamedTuple):
    """Slice `block_index` of `block_count` equal slices of every stream, and its sampling key."""

    block_index: int
    block_count: int
    key: np.uint32

    def get_item_range(self, items: Items) -> tuple[int, int]:
        return len(items) * self.block_index // self.block_count, len(items) * (
            self.block_index + 1
        ) // self.block_count

    def get_padded_size(self, items: Items) -> int:
        """Return the size that every block is padded to, which avoids recompilation."""
        return -(-len(items) // self.block_count)


def read_padded(items: Items, start: int, stop: int, padded_size: int) -> Arrays:
    """Read the items from `start` to `stop`, zero-padded to `padded_size`."""
    padded = {}
    for name, column in items.read(start, max(start, stop)).items():
        padded[name] = np.zeros((padded_size, *column.shape[1:]), column.dtype)
        padded[name][: len(column)] = column
    return padded


@dataclass(frozen=True)
class Schedule:
    """The number of rounds in an epoch, and of blocks in a round."""

    rounds_per_epoch: int
    blocks_per_round: int = 1

    @classmethod
    def from_item_count(
        cls, item_count: int, epochs: int, min_round_size: int, max_round_size: int
    ) -> Schedule:
        """Choose rounds of `min_round_size` to `max_round_size` items, if `item_count` permits."""
        rounds_per_epoch = min(-(-MIN_ROUND_COUNT // epochs), item_count // min_round_size)
        return cls(max(rounds_per_epoch, -(-item_count // max_round_size)))

    def shuffle_blocks(self, seed: int, epoch_index: int) -> list[list[Block]]:
        """Return the blocks of each round of an epoch, shuffled according to `seed` and `epoch_index`."""
        block_count = self.rounds_per_epoch * self.blocks_per_round
        generator = np.random.default_rng([seed, epoch_index])
        order, keys = (
            generator.permutation(block_count),
            generator.integers(2**32, size=block_count, dtype=np.uint32),
        )
        blocks = [Block(int(index), block_count, key) for index, key in zip(order, keys, strict=True)]
        return [
            blocks[start : start + self.blocks_per_round]
            for start in range(0, block_count, self.blocks_per_round)
        ]

"""Binary trees over words, tags and grades, represented by the path to each leaf."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Tree(NamedTuple):
    """For each leaf, the inner nodes from the root down and the branch taken at each.

    Attributes:
      nodes: int32 [leaves, depth]; -1 past the end of a path.
      codes: int8 [leaves, depth], 0 or 1.
      node_count: the number of inner nodes.
    """

    nodes: np.ndarray
    codes: np.ndarray
    node_count: int


def build_huffman_tree(counts: np.ndarray, group_sizes: Sequence[int] | np.ndarray | None = None) -> Tree:
    """A Huffman tree, or a forest of them.

    Args:
      counts: [leaves] the frequency of each leaf.
      group_sizes: if given, the leaves are split into consecutive groups of these sizes, with one tree each.
    """
    leaves = list(zip(counts.tolist(), range(len(counts)), strict=True))
    children: list[tuple[int, int]] = []
    start = 0
    for length in [len(leaves)] if group_sizes is None else group_sizes:
        heap = sorted(leaves[start : start + length])
        start += length
        while len(heap) > 1:
            (first_count, first), (second_count, second) = heapq.heappop(heap), heap[0]
            heapq.heapreplace(heap, (first_count + second_count, len(leaves) + len(children)))
            children.append((second, first))
    return _build_paths(len(leaves), children)


def build_scale_tree(grade_count: int) -> Tree:
    """A tree that recursively bisects a scale of `grade_count` grades (PSWV, figures 3.1 to 3.3).

    Grade 0 is the most negative, and code 0 leads to the more positive half. That half also includes
    the middle grade of an odd scale, so five grades split into three and two.
    """
    children: list[tuple[int, int]] = []

    def split_range(low: int, high: int) -> int:
        if high - low == 1:
            return low
        children.append((split_range((low + high) // 2, high), split_range(low, (low + high) // 2)))
        return grade_count + len(children) - 1

    split_range(0, grade_count)
    return _build_paths(grade_count, children)


def _build_paths(leaf_count: int, children: list[tuple[int, int]]) -> Tree:
    """Inner node i has the id `leaf_count + i`, and `children[i]` are its children for codes 0 and 1."""
    pairs = np.array(children, np.int64).reshape(-1, 2)
    # The extra last entry is a sentinel: index -1, past the root, maps to -1 again.
    parents = np.full(leaf_count + len(pairs) + 1, -1, np.int32)
    codes = np.zeros(leaf_count + len(pairs) + 1, np.int8)
    parents[pairs], codes[pairs[:, 1]] = leaf_count + np.arange(len(pairs))[:, None], 1
    ancestors = [np.arange(leaf_count, dtype=np.int32)]
    while len(ancestors) < 2 or (parents[ancestors[-1]] >= 0).any():
        ancestors.append(parents[ancestors[-1]])
    ancestor_ids = np.stack(ancestors, axis=1)
    depths = (ancestor_ids[:, 1:] >= 0).sum(1, keepdims=True, dtype=np.int16)
    levels = depths - np.arange(1, len(ancestors), dtype=np.int16)
    child_ids = np.where(levels >= 0, np.take_along_axis(ancestor_ids, levels.clip(0), axis=1), -1)
    return Tree(np.where(child_ids >= 0, parents[child_ids] - leaf_count, -1), codes[child_ids], len(pairs))

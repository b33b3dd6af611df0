"""The binary dependency tree of a sentence, and the trees of many as flat arrays."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sentjax.text.io.parses import ROOT, Parse

LEFT, RIGHT = 0, 1
UNKNOWN = 0  # the row of a word with no vector, and the code of a relation not seen in training
NO_LINK, LEAF = 0, 1
MAX_CENTRE_DISTANCE = 8  # larger distances from the centre word are clipped to this


def encode_link(relation: np.ndarray | int, side: np.ndarray | int) -> np.ndarray:
    """Return the code of the edge into an inner node with `relation`, from its child on `side`."""
    return np.asarray(LEAF + 1 + 2 * relation + side)


def build_binary_tree(parse: Parse) -> tuple[list[int], list[int]]:
    """Return each node's parent (`ROOT` for none), and whether it is the `LEFT` or the `RIGHT` child.

    With n words, word w is leaf w, and node n + w merges the subtree of w with that of its head. A head is
    merged with one dependent at a time: the smallest first, as in Huffman coding, and the nearest on ties.
    """
    word_count = len(parse.heads)
    parents, child_directions = [ROOT] * (2 * word_count), [LEFT] * (2 * word_count)
    subtree_roots, subtree_sizes = list(range(word_count)), [1] * word_count
    dependents: list[list[int]] = [[] for _ in range(word_count + 1)]  # the last list is for ROOT
    for head in reversed(parse.sort_topologically()):
        for _, _, word in sorted((subtree_sizes[word], abs(word - head), word) for word in dependents[head]):
            parents[subtree_roots[word]] = parents[subtree_roots[head]] = word_count + word
            child_directions[subtree_roots[head if word < head else word]] = RIGHT
            subtree_roots[head] = word_count + word
            subtree_sizes[head] += subtree_sizes[word]
        dependents[parse.heads[head]].append(head)
    return parents, child_directions


class Forest(NamedTuple):
    """Concatenated sentence trees. Word w is leaf `w`, and merges with its head at node `len(words) + w`.

    Attributes:
      offsets: [sentences + 1] the index of each sentence's first word.
      words: [words] rows of the vector table.
      centres: [words] the row of the sentence's centre word, which is its root.
      positions: [words] the signed distance from the centre word, clipped to ±`MAX_CENTRE_DISTANCE` and
        shifted to start at 0.
      heads: [nodes] the row of each node's head word.
      parents: [nodes] the index of each node's parent, or `ROOT`.
      links: [nodes] the `encode_link` code of the edge to the parent.
    """

    offsets: np.ndarray
    words: np.ndarray
    centres: np.ndarray
    positions: np.ndarray
    heads: np.ndarray
    parents: np.ndarray
    links: np.ndarray

    def gather_paths(self, leaves: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the [..., depth] word rows and links from each of `leaves` upward. Leaf -1 has no path."""
        nodes, links = [leaves], [np.where(leaves == ROOT, NO_LINK, LEAF)]
        for _ in range(depth - 1):
            nodes.append(np.where(nodes[-1] == ROOT, ROOT, self.parents[nodes[-1]]))
            links.append(np.where(nodes[-1] == ROOT, NO_LINK, self.links[nodes[-2]]))
        path = np.stack(nodes, axis=-1)
        return np.where(path == ROOT, UNKNOWN, self.heads[path]), np.stack(links, axis=-1).astype(np.int32)


def build_forest(
    sentences: Iterable[Parse], get_word_row: Callable[[str], int], relation_codes: Mapping[str, int]
) -> Forest:
    """Build the forest of `sentences`.

    Args:
      sentences: parses with one root each.
      get_word_row: maps a word to its row in the vector table.
      relation_codes: maps a relation to its code. A missing relation gets `UNKNOWN`.
    """
    sentences = list(sentences)
    offsets = np.cumsum([0, *(len(parse.words) for parse in sentences)])
    total_word_count = offsets[-1]
    words, centres, positions = np.zeros((3, total_word_count), np.int32)
    heads, parents, links = np.zeros((3, 2, total_word_count), np.int32)  # leaves, then inner nodes
    for parse, start in zip(sentences, offsets, strict=False):
        word_count, centre = len(parse.words), parse.heads.index(ROOT)
        span, rows = slice(start, start + word_count), np.array(list(map(get_word_row, parse.words)))
        words[span], centres[span], positions[span] = rows, rows[centre], np.arange(word_count) - centre
        local_parents, child_directions = np.reshape(build_binary_tree(parse), (2, 2, word_count))
        dependent_indices = np.maximum(local_parents - word_count, 0)  # the dependent merged at each parent
        codes = np.array([relation_codes.get(relation, UNKNOWN) for relation in parse.relations])
        heads[:, span] = rows, rows[list(parse.heads)]
        parents[:, span] = np.where(local_parents == ROOT, ROOT, total_word_count + start + dependent_indices)
        links[:, span] = encode_link(codes[dependent_indices], child_directions)
    positions = np.clip(positions, -MAX_CENTRE_DISTANCE, MAX_CENTRE_DISTANCE) + MAX_CENTRE_DISTANCE
    return Forest(offsets, words, centres, positions, heads.ravel(), parents.ravel(), links.ravel())

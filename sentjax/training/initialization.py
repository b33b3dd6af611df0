"""The initial training state: random, or copied from existing vectors."""

import logging
import os
from collections.abc import Callable

import jax
import numpy as np

from sentjax.training.plan import Plan, State, Table, TableState
from sentjax.utils.errors import InputError
from sentjax.vectors import Provenance, Vectors

log = logging.getLogger(__name__)


def init_table_state_on_host(table: Table, rows: np.ndarray) -> TableState:
    return TableState(rows, jax.tree.map(np.asarray, table.optimizer.init(rows)))


def create_initial_state(
    plan: Plan,
    seed: int,
    vectors: Vectors | None = None,
    init_table_state: Callable[[Table, np.ndarray], TableState] = init_table_state_on_host,
) -> State:
    """Initialize the tables one at a time.

    Args:
      plan: declares the tables.
      seed: the seed of the random rows.
      vectors: if not None, the initial values of the rows whose words it contains.
      init_table_state: puts a table's rows in the engine's layout and initializes its optimizer state.
    """
    _check_memory(plan)
    if vectors is not None and not any(table.words for table in plan.tables.values()):
        raise InputError("the model does not support `start_from`: no table sets Table.words")
    state = {}
    for name, table in plan.tables.items():
        rows = table.create_initial_rows(name, seed)
        if vectors is not None and table.words:
            _copy_start_vectors(rows, table, vectors)
        state[name] = init_table_state(table, rows)
    return state


def _check_memory(plan: Plan) -> None:
    required_bytes = 4 * sum(table.shape[0] * table.shape[1] for table in plan.tables.values())
    physical_bytes = (
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else np.inf
    )
    if required_bytes > physical_bytes:
        raise InputError(
            f"the tables need {required_bytes / 1e9:,.0f} GB "
            f"and this machine has {physical_bytes / 1e9:,.0f} GB: "
            "lower `dim` or raise `min_count`"
        )


def _copy_start_vectors(rows: np.ndarray, table: Table, vectors: Vectors) -> None:
    dim = vectors.vector_size
    if dim != table.shape[1] - table.bias_count:
        raise InputError(f"the `start_from` vectors have {dim} dimensions: pass `dim={dim}`")
    source_indices = np.array([vectors.key_to_index.get(word, -1) for word in table.words])
    known_rows = np.flatnonzero(source_indices >= 0)
    if not len(known_rows):
        raise InputError("the `start_from` vectors have none of the corpus's words")
    rows[known_rows, :dim] = vectors.vectors[source_indices[known_rows]]
    if table.init_from_vectors:
        table.init_from_vectors(rows, vectors)
    log.info("Initialized %d of %d rows from the `start_from` vectors", len(known_rows), len(source_indices))


def append_missing_words(trained: Vectors, start: Vectors) -> Vectors:
    """Return `trained` followed by the words that only `start` has, with unchanged vectors and count 0.

    Their polarity is 0 because scales differ between models, unless both have subwords and so share a scale.
    """
    if not (trained.subwords and start.subwords):
        return _extend_vectors(trained, start, None)
    subwords = _extend_vectors(trained.subwords, start.subwords, start.subwords.polarities)
    return _extend_vectors(trained, start, start.polarities, subwords=subwords)


def _extend_vectors(
    trained: Vectors, start: Vectors, polarities: np.ndarray | None, **changes: Vectors
) -> Vectors:
    missing_indices = [i for i, word in enumerate(start.words) if word not in trained.key_to_index]

    def extend_array(values: np.ndarray | None, start_values: np.ndarray | None = None) -> np.ndarray | None:
        appended = (
            np.zeros(len(missing_indices), int) if start_values is None else start_values[missing_indices]
        )
        return None if values is None else np.concatenate([values, appended])

    return trained.replace(
        words=[*trained.words, *(start.words[index] for index in missing_indices)],
        matrix=np.concatenate([trained.vectors, start.vectors[missing_indices]]),
        counts=extend_array(trained.counts),
        polarities=extend_array(trained.polarities, polarities),
        provenance=Provenance.merge_records(trained.provenance, start.provenance),
        **changes,
    )

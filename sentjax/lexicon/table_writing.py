"""Writes Python rows as a table. Polars is imported lazily, since reading a lexicon does not need it."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

lazy import polars as pl

from sentjax.text.io.column_names import deduplicate_names
from sentjax.text.io.spreadsheets import get_table_format
from sentjax.utils.paths import PathLike
lazy from sentjax.text.io.table_writer import write_batches

_BATCH_ROWS = 1 << 14


def write_table(
    path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]], overwrite: bool = False
) -> None:
    """Writes a table with `write_batches`.

    Args:
      path: the output file, whose extension selects the format.
      header: the column names.
      rows: the cells of each row. None is an empty cell.
      overwrite: whether to replace an existing file.
    """
    names = deduplicate_names(header)
    batches: Iterable[pl.DataFrame]
    if get_table_format(path) in ("csv", "tsv"):
        cells = ([None if cell is None else str(cell) for cell in row] for row in rows)
        row_batches = chain([[]], iter(lambda: list(islice(cells, _BATCH_ROWS)), []))
        batches = (
            pl.DataFrame(row_batch, dict.fromkeys(names, pl.String), orient="row")
            for row_batch in row_batches
        )
    else:  # Type inference needs all cells of a column.
        batches = [pl.DataFrame(list(map(list, rows)), names, orient="row", infer_schema_length=None)]
    write_batches(path, batches, overwrite)

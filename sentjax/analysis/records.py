"""Reads each text with its raw group, label and date, from a file or from iterables."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, zip_longest

import polars as pl

from sentjax.analysis.groups import MAX_GROUPS, TOTAL_GROUP_NAME, normalize_group_name
from sentjax.analysis.options import AnalysisOptions
from sentjax.text.io.columns import Column, choose_columns, find_column, sample_columns
from sentjax.text.io.missing import is_missing
from sentjax.text.io.read_options import ReadRequest
from sentjax.text.io.records import RowBatch
from sentjax.text.io.rows import read_row_batches
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import read_bundle_kind

log = logging.getLogger(__name__)

_BATCH_ROWS, _SAMPLE_ROWS = 20_000, 200
_FILL_VALUE = object()


def read_records(
    data: PathLike | Iterable[str],
    extra_values: Mapping[str, Iterable[object] | None],
    options: AnalysisOptions,
) -> pl.DataFrame:
    """Returns every row as the string columns `text`, `group` and, if present, `label` and `date`.

    `extra_values` maps "group", "label" and "date" to the iterables passed with in-memory texts, or to None.
    """
    is_file = isinstance(data, str | os.PathLike)
    for name, values in extra_values.items():
        if is_file and values is not None:
            raise InputError(f"the {name}s of a file are in a column: pass `{name}_column`, not `{name}s`")
        if not is_file and getattr(options, f"{name}_column") is not None:
            raise InputError(f"`{name}_column` applies only to a file: pass one {name} per text as `{name}s`")
        if isinstance(values, str | os.PathLike):
            raise InputError(f"`{name}s` takes one {name} per text; use `{name}_column` for a column name")
    batches, normalized_names, distinct_names = [], dict[str, str](), set[str]()
    for batch in (
        _read_file_batches(data, options)
        if isinstance(data, str | os.PathLike)
        else _read_iterable_batches(data, extra_values)
    ):
        default_groups = pl.repeat(TOTAL_GROUP_NAME, len(batch), eager=True)
        groups = batch.get_column("group", default=default_groups).fill_null("")
        new_names = {
            value: normalize_group_name(value) for value in groups.unique() if value not in normalized_names
        }
        normalized_names |= new_names
        distinct_names.update(map(str.casefold, new_names.values()))
        if len(distinct_names) > MAX_GROUPS:
            raise InputError(f"there are more than {MAX_GROUPS:,} groups: check `group_column`")
        batches.append(
            batch.with_columns(pl.col("text").fill_null(""), group=groups.replace(normalized_names))
        )
    return pl.concat(batches) if batches else pl.DataFrame(schema=dict.fromkeys(["text", "group"], pl.String))


def _read_file_batches(path: PathLike, options: AnalysisOptions) -> Iterator[pl.DataFrame]:
    """Groups are read through the label reader, so each group may also be a subdirectory."""
    if kind := read_bundle_kind(path):
        raise InputError(f"{path} contains sentjax {kind}, not raw texts: pass the original file")
    grouping_column = options.group_column or options.label_column
    role = "labels" if options.group_column is None else "groups"
    request = ReadRequest(
        parse_local_path(path), options.text_column, grouping_column, options.encoding, role=role
    )
    extra_columns = None
    for rows in _rewrite_label_errors(
        read_row_batches(request), is_renamed=grouping_column == options.group_column
    ):
        extra_columns = (
            _find_extra_columns(request, rows, options) if extra_columns is None else extra_columns
        )
        cells = {"text": rows.texts}
        if rows.labels is not None:
            cells |= dict.fromkeys(["group", "label"] if role == "labels" else ["group"], rows.labels)
        cells |= {
            name: rows.table.to_series(column.index).cast(pl.String) for name, column in extra_columns.items()
        }
        yield pl.DataFrame(cells)


def _rewrite_label_errors(batches: Iterator[RowBatch], is_renamed: bool) -> Iterator[RowBatch]:
    """Yields `batches`. If `is_renamed`, their error messages refer to groups instead of labels."""
    try:
        yield from batches
    except InputError as error:
        message = str(error).replace("`label_column`", "`group_column`").replace("the labels", "the groups")
        raise InputError(message if is_renamed else str(error)) from None


def _find_extra_columns(request: ReadRequest, rows: RowBatch, options: AnalysisOptions) -> dict[str, Column]:
    """Returns the date column, and the label column unless it was already read as the groups."""
    selected_columns, extra_columns = rows.detected_format.columns, {}
    if selected_columns is None:
        if options.date_column is not None:
            raise InputError(f"{request.path} has no columns: omit `date_column`")
        return {}
    cells = [
        ["" if cell is None else str(cell) for cell in row] for row in rows.table.head(_SAMPLE_ROWS).rows()
    ]
    columns = sample_columns(rows.table.columns, cells)
    if options.date_column is not None:
        extra_columns["date"] = find_column(request.path, columns, options.date_column, "`date_column`")
    if options.group_column is not None:
        text_columns = [column.index + 1 for column in selected_columns.texts]
        label_request = ReadRequest(request.path, text_columns, options.label_column, preserve_rows=True)
        if label := choose_columns(label_request, columns).label:
            log.info("Looking for labels in column %s", label)
            extra_columns["label"] = label
    return extra_columns


def _read_iterable_batches(
    texts: Iterable[object], extra_values: Mapping[str, Iterable[object] | None]
) -> Iterator[pl.DataFrame]:
    if hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            "`data` must be a path or an iterable of texts, as in analyze(table['text'], table['group'])"
        )
    iterables = {"text": texts} | {
        name: values for name, values in extra_values.items() if values is not None
    }
    rows = zip_longest(*iterables.values(), fillvalue=_FILL_VALUE)
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = dict(zip(iterables, zip(*batch, strict=True), strict=True))
        missing_counts = {
            name: sum(value is _FILL_VALUE for value in values) for name, values in columns.items()
        }
        if name := next((name for name in iterables if missing_counts[name] != missing_counts["text"]), None):
            raise InputError(f"`{name}s` and the texts differ in length: pass one {name} per text")
        yield pl.DataFrame(
            [pl.Series(name, map(_format_cell, values), pl.String) for name, values in columns.items()]
        )


def _format_cell(value: object) -> str | None:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return None if is_missing(value) else str(value).encode(errors="ignore").decode()

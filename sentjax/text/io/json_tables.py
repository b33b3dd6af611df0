"""Reads rows from JSON Lines, or from a JSON document in any common tabular layout."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from sentjax.text.io import column_names
from sentjax.text.io.column_names import deduplicate_names, matches_name
from sentjax.text.io.columns import choose_columns, sample_columns
from sentjax.text.io.delimited import SAMPLE_LINE_COUNT, strip_code_fence
from sentjax.text.io.files import open_text
from sentjax.text.io.read_options import ReadRequest
from sentjax.text.io.records import (
    DetectedFormat,
    RowBatch,
    batch_by_characters,
    clean_label_column,
    convert_to_text,
    join_text_columns,
)
from sentjax.utils.errors import InputError

_DECODER = json.JSONDecoder(strict=False)
_WRAPPER_KEYS = {"data", "records", "rows", "items", "results", "reviews"}

JsonObject = dict[str, Any]


def read_json_batches(request: ReadRequest) -> Iterator[RowBatch]:
    """Reads the file in two passes. The first collects the keys, because any object may add a new one."""
    objects = _read_objects(request)
    sample = list(islice(objects, SAMPLE_LINE_COUNT))
    keys = list(dict.fromkeys(key for _, item in chain(sample, objects) for key in item))
    if not keys:
        return
    names = deduplicate_names(list(map(convert_to_text, keys)))
    cells = [[convert_to_text(item.get(key)) for key in keys] for _, item in sample]
    columns = choose_columns(request, sample_columns(names, cells))
    rows = (
        (line_number, item, [_format_json_value(item.get(key)) for key in keys])
        for line_number, item in _read_objects(request)
    )
    for batch in batch_by_characters(rows, lambda row: sum(map(len, row[2]))):
        line_numbers, items, formatted_rows = zip(*batch, strict=True)
        yield RowBatch(
            DetectedFormat("JSON", request.encoding, columns=columns),
            pl.DataFrame(dict(zip(names, zip(*formatted_rows, strict=True), strict=True))),
            join_text_columns(*(_extract_column(items, keys[column.index]) for column in columns.texts)),
            clean_label_column(_extract_column(items, keys[columns.label.index])) if columns.label else None,
            pl.Series(line_numbers, dtype=pl.Int64),
        )


def _read_objects(request: ReadRequest) -> Iterator[tuple[int | None, JsonObject]]:
    """Yields (line number, object) for each row. The line number is None unless the file is JSON Lines."""
    with open_text(request.path, request.encoding) as file:
        lines = enumerate(strip_code_fence(file), 1)
        first_lines = list(
            islice(((line_number, line) for line_number, line in lines if not line.isspace()), 2)
        )
        if len(first_lines) == 2 and isinstance(_try_parse_json(first_lines[0][1]), dict):
            for line_number, line in chain(first_lines, lines):
                if isinstance(item := _try_parse_json(line), dict):
                    yield line_number, item
                elif not line.isspace():
                    raise _make_syntax_error(request, line_number)
        elif first_lines:
            (start, first), (end, _) = first_lines[0], first_lines[-1]
            rest = "".join(line for _, line in chain(first_lines[1:], lines))
            document = _try_parse_json("\n" * (start - 1) + first + "\n" * (end - start - 1) + rest)
            if isinstance(document, Exception):
                raise _make_syntax_error(request, getattr(document, "lineno", start))
            yield from ((None, item) for item in _extract_objects(request, document))


def _try_parse_json(text: str) -> object:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        return error


def _make_syntax_error(request: ReadRequest, line_number: int) -> InputError:
    return InputError(
        f"{request.path}, line {line_number} is not a JSON object; write one complete object "
        "on each line, or one array of objects with no trailing comma."
    )


def _extract_objects(request: ReadRequest, document: object) -> list[JsonObject]:
    """Returns the rows of a top-level array, an array under a key, or a table from pandas' `to_json`."""
    match document:
        case list() if _are_instances(document, dict):
            return document
        case list() if _are_instances(document, str | None):
            return [{"text": text} for text in document]
        case {"columns": list(names), "data": list(rows)} if _are_instances(
            names, str | int
        ) and _are_instances(rows, list):
            return [dict(zip(names, row, strict=False)) for row in rows]
        case dict() if document and _are_instances(document.values(), dict):
            nested_objects = list(document.values())
            if not any(matches_name(key, column_names.TEXT) for key in document) and not all(
                key.isdecimal() for key in nested_objects[0]
            ):
                return nested_objects  # orient="index"; otherwise orient="columns"
            row_keys = dict.fromkeys(key for nested in nested_objects for key in nested)
            return [{name: nested.get(key) for name, nested in document.items()} for key in row_keys]
        case dict():
            arrays = {key: value for key, value in document.items() if isinstance(value, list) and value}
            table_keys = [key for key, value in arrays.items() if _are_instances(value, dict)]
            has_text = any(
                isinstance(v, str) and matches_name(k, column_names.TEXT) for k, v in document.items()
            )
            table_keys = [key for key in table_keys if key in _WRAPPER_KEYS] or (
                [] if has_text else table_keys
            )
            if len(table_keys) == 1:
                return arrays[table_keys[0]]
            if not table_keys and len(arrays) < len(document):
                return [document]
            if not table_keys and len(set(map(len, arrays.values()))) <= 1:
                return [dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True)]
    raise InputError(
        f"{request.path} is JSON, but not a single table; write one array with one object per text."
    )


def _are_instances(values: Iterable[object], expected_type: Any) -> bool:
    return all(isinstance(value, expected_type) for value in values)


def _extract_column(items: Iterable[JsonObject], key: str) -> pl.Series:
    return pl.Series([convert_to_text(item.get(key)) for item in items], dtype=pl.String)


def _format_json_value(value: object) -> str:
    """Returns a string unquoted, None as "", and any other value as JSON."""
    return convert_to_text(value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False))

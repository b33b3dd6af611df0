"""Formats counts, lists and tables for messages, terminals and reports."""

import unicodedata
from collections.abc import Sequence
from itertools import starmap


def format_count(count: int, noun: str) -> str:
    """Formats `count` with `noun`, pluralised unless `count` is 1: "1,200 texts"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_list(items: Sequence[str]) -> str:
    """Joins the non-empty sequence `items` as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _get_display_width(text: str) -> int:
    """Returns the width of `text` in terminal columns. An East Asian wide character takes two."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def format_text_table(rows: Sequence[Sequence[str]], right_align: bool = True) -> list[str]:
    """Returns the lines of a table with aligned columns, for a terminal.

    Args:
      rows: the cells of each row. All rows have the same length.
      right_align: whether to right-align all columns except the first, as for numbers.
    """
    widths = [max(map(_get_display_width, cells)) for cells in zip(*rows, strict=True)]

    def pad_cell(column_index: int, cell: str) -> str:
        padding = " " * (widths[column_index] - _get_display_width(cell))
        return padding + cell if right_align and column_index else cell + padding

    return ["  ".join(starmap(pad_cell, enumerate(row))).rstrip() for row in rows]

"""Splits delimited lines into cells, with or without CSV quoting."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO

SAMPLE_LINE_COUNT = 500
SEPARATORS = "\t;|,"  # Ordered from rarest to most common in prose, which breaks ties.
MAX_QUOTED_CELL_LENGTH = 1 << 24

_MAX_HEAD_CHARACTERS = 1 << 22
_SPACED_QUOTE = re.compile(' +"')
_UNCLOSED_CELL = re.compile(rf'(?:^|([{SEPARATORS}]))"(?:[^"]++|"")*+\Z', re.MULTILINE)
_CELL_END = re.compile(f'"[{SEPARATORS}]')
_CODE_FENCE = re.compile(r"```+[\w-]*\s*")


def strip_code_fence(lines: Iterable[str]) -> Iterator[str]:
    """Replaces Markdown code fences with blank lines if the first line is one, as when pasted from a chat."""
    lines = iter(lines)
    first_lines = list(islice(lines, 1))
    if first_lines and _CODE_FENCE.fullmatch(first_lines[0]):
        return ("\n" if _CODE_FENCE.fullmatch(line) else line for line in chain(first_lines, lines))
    return chain(first_lines, lines)


def read_head(file: IO[str]) -> list[str]:
    """Reads a bounded sample of lines for format detection, extended to the end of an open quoted cell."""
    head, character_count = [], 0
    for line in islice(strip_code_fence(file), SAMPLE_LINE_COUNT):
        head.append(line)
        character_count += len(line)
        if character_count > _MAX_HEAD_CHARACTERS and len(head) > 20:
            break
    if (unclosed_cell := _UNCLOSED_CELL.search("".join(head))) and (
        rest := _read_rest_of_cell(file, MAX_QUOTED_CELL_LENGTH)
    ):
        # Without an adjacent separator, the quote is more likely an unmatched quote in plain text.
        return head + rest if unclosed_cell[1] or _CELL_END.search(rest[-1]) else head
    return head


def read_blocks(file: IO[str], block_size: int) -> Iterator[str]:
    """Yields blocks of complete lines, of about `block_size` characters, without trailing empty lines."""
    first_line = file.readline()
    is_fenced = _CODE_FENCE.fullmatch(first_line)
    block, empty_lines = first_line, ""
    while block := block + file.read(block_size) + file.readline():
        block += "".join(_read_rest_of_cell(file, block_size)) if block.count('"') % 2 else ""
        block = "".join(strip_code_fence(io.StringIO(f"```\n{block}")))[1:] if is_fenced else block
        if content := block.rstrip("\n"):
            yield f"{empty_lines}{content}\n"
        empty_lines = block[len(content) + 1 :] if content else empty_lines + block
        block = ""


def _read_rest_of_cell(file: IO[str], max_characters: int) -> list[str]:
    """Reads lines until one closes the open quote, or until `max_characters` have been read."""
    lines = []
    while max_characters > 0 and (line := file.readline()):
        lines.append(line)
        max_characters = 0 if line.count('"') % 2 else max_characters - len(line)
    return lines


def build_row_pattern(separator: str, column_count: int, has_quoting: bool) -> str:
    """Returns a regex for blocks that `split_numbered_rows` and any CSV parser split identically.

    Args:
      separator: the cell separator.
      column_count: the number of cells that every row must have.
      has_quoting: whether the parser interprets double quotes.
    """
    escaped_separator = f"\\x{ord(separator):02x}"
    if has_quoting:
        excluded = '"\t' if separator == "\t" else '"'
        cell_pattern = f'[^"{escaped_separator}\n]*|"(?:(?:""| *[^ {excluded}])(?:[^{excluded}]|"")*| *)"'
        cell_pattern += '|"[^"\\s](?:[^"\n]|"")*"'  # a quoted tab in a single-line cell cannot merge rows
    else:
        cell_pattern = f' *(?:[^ "{escaped_separator}\n][^{escaped_separator}\n]*)?'
    return rf"\A(?:(?:{cell_pattern})(?:{escaped_separator}(?:{cell_pattern})){{{column_count - 1}}}\n)*\z"


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return (row for _, row in split_numbered_rows(lines, separator))


def split_numbered_rows(
    lines: Iterable[str], separator: str, line_number: int = 1, column_count: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Yields the first line number and the cells of each row.

    Quotes are interpreted only in a well-formed row, so an unmatched quote never merges rows.

    Args:
      lines: the lines, with their line terminators.
      separator: the cell separator.
      line_number: the number of the first line.
      column_count: the expected number of cells per row, or 0 if it is unknown.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_QUOTED_CELL_LENGTH))
    lines = iter(lines)
    pushback: list[str] = []
    consumed: list[str] = []

    def read_line() -> str:
        consumed.append(pushback.pop() if pushback else next(lines, ""))
        return consumed[-1]

    def parse_row(skip_initial_space: bool) -> list[str] | None:
        pushback.extend(filter(None, reversed(consumed)))
        consumed.clear()
        with suppress(csv.Error):
            return next(
                csv.reader(
                    iter(read_line, ""), delimiter=separator, skipinitialspace=skip_initial_space, strict=True
                )
            )
        return None

    while line := pushback.pop() if pushback else next(lines, ""):
        row = None
        if '"' in line:
            consumed[:] = [line]
            row = parse_row(skip_initial_space=False)
            if not row or any(map(_SPACED_QUOTE.match, row)):
                row = parse_row(skip_initial_space=True)
            if not row or (separator == "\t" and _are_complete_rows(consumed, column_count or len(row))):
                pushback.extend(filter(None, reversed(consumed[1:])))
                row = None
        line_count = len(consumed) if row else 1
        row = row or line.rstrip("\n").split(separator)
        if len(row) > 1:
            column_count = len(row)
        yield line_number, row
        line_number += line_count


def _are_complete_rows(lines: list[str], column_count: int) -> bool:
    """Whether each tab-separated line is a full row, so its quotes are literal and not a multi-line cell."""
    return len(lines) > 1 and all(
        line.count("\t") >= max(column_count - 1, 1) for line in lines if line.strip()
    )


def detect_separator(lines: Sequence[str]) -> str:
    """Returns the separator that gives the most uniform row length, or a tab if most rows have none."""

    def score_separator(separator: str) -> float:
        rows = [
            row for row in islice(split_rows(lines, separator), SAMPLE_LINE_COUNT) if any(map(str.strip, row))
        ]
        length_counts = Counter(len(row) for row in rows if len(row) > 1)
        if not length_counts or length_counts.total() < len(rows) / 2:
            return 0
        return (length_counts.total() + max(length_counts.values())) / len(rows)

    return max(SEPARATORS, key=score_separator)

"""Generic lexicon files: tables, and single-polarity word lists such as Bing Liu's."""

import re
from pathlib import Path

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.table_parsing import WORD_HEADERS, Line, parse_number, parse_score, read_table
from sentjax.utils.errors import InputError

_SAMPLE_LINE_COUNT = 100
_is_comment = re.compile(r"[;#]+(\s|$)").match  # but ";)" and "#fail" are words
_LIST_SIGNS = {
    1: re.compile(r"(?<![a-z])pos(itives?)?(?![a-z])|正面|正向|积极|褒义", re.IGNORECASE),
    -1: re.compile(r"(?<![a-z])neg(atives?)?(?![a-z])|负面|负向|消极|贬义", re.IGNORECASE),
}


def read_generic(path: Path, lines: list[Line]) -> list[Entry]:
    """Parses a table, or a list with one word per line."""
    body = [line for line in lines if not _is_comment(line.cells[0])]
    _reject_vector_file(path, body)
    # A semicolon that opens a comment may have been parsed as a delimiter, which leaves an empty cell.
    unindented = [line for line in body if line.cells[0]]
    if not unindented or any(len(line.cells) > 1 for line in unindented[1:] or unindented):
        return read_table(path, body)
    space_split = [Line(line.number, line.cells[0].rsplit(maxsplit=1)) for line in unindented]
    if (
        sum(len(cells) == 2 and parse_score(cells[1]) is not None for _, cells in space_split)
        > len(space_split) / 2
    ):
        return read_table(path, space_split)
    sign = _infer_list_sign(path, [line for line in lines if line.number < unindented[0].number])
    has_header = len(unindented[0].cells) > 1 or unindented[0].cells[0].lower() in WORD_HEADERS
    return [Entry(line.cells[0], sign) for line in unindented[has_header:]]


def _reject_vector_file(path: Path, lines: list[Line]) -> None:
    """Rejects a vector file: in "good 0.1 0.2", all but the last number would be parsed as a phrase."""
    trailing_fields = [line.cells[-1].split()[-2:] for line in lines[:_SAMPLE_LINE_COUNT]]
    if (
        sum(len(fields) == 2 and None not in map(parse_number, fields) for fields in trailing_fields)
        > len(trailing_fields) / 2
    ):
        raise InputError(
            f"{path} has several numbers per word, like a vector file, and no polarities: pass a lexicon, "
            "or separate its columns with tabs under a header of 'word' and 'score'"
        )


def _infer_list_sign(path: Path, comments: list[Line]) -> int:
    for title in (path.name, *(" ".join(line.cells) for line in comments)):
        signs = [sign for sign, pattern in _LIST_SIGNS.items() if pattern.search(title)]
        if len(signs) == 1:
            return signs[0]
    raise InputError(
        f"{path} lists words without scores: add a column of scores, "
        "or put 'positive' or 'negative' in the file's name"
    )

"""LIWC dictionaries. A `.dic` file has numbered categories between two `%` lines, then the words."""

import logging
import re
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.table_parsing import Line
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

# Category names of LIWC up to 2015, of LIWC-22, and of custom dictionaries.
_SIGNS = {
    **dict.fromkeys(["posemo", "tone_pos", "emo_pos", "positive"], 1),
    **dict.fromkeys(["negemo", "tone_neg", "emo_neg", "negative"], -1),
}
_CATEGORY = re.compile(r"(\d+)\s+(\S.*?)(?:\s+\(.*\))?")  # 31 posemo (Positive Emotions)
# Context-dependent categories: "<of>131/125", "(02 134)126". The default category follows the "/".
_CONDITIONAL = re.compile(r"(?<=\s)(?:<[^<>]*>|\([\d ]*\))\d+/?")
_IN_CONTEXT = re.compile(r"\(\w[\w' ]*\) \w|\w \(\w[\w' ]*\)")  # "(i) like*"


def is_liwc(lines: list[str]) -> bool:
    return next(filter(None, map(str.strip, lines)), "") == "%"


def read_liwc(path: Path, lines: list[str]) -> Iterator[Entry]:
    """A word scores 1 in a category of positive emotion, -1 in one of negative emotion, and otherwise 0."""
    category_names: dict[int, str] = {}
    delimiter_count = skipped_count = 0
    for line_number, line in enumerate(map(str.strip, lines), 1):
        if line == "%":
            delimiter_count += 1
        elif line and delimiter_count == 1:
            if not (category := _CATEGORY.fullmatch(line)) or len(category[1]) > 9:
                raise InputError(
                    f"{path}, line {line_number}: expected a category's number and name, or the closing %: "
                    "correct the line"
                )
            category_names[int(category[1])] = category[2]
        elif _IN_CONTEXT.search(line.partition("\t")[0]) and not _CONDITIONAL.search(line):
            skipped_count += 1
        elif line:
            word, codes = _parse_line(_CONDITIONAL.sub("", line))
            if not codes or not category_names.keys() >= set(codes):
                raise InputError(
                    f"{path}, line {line_number}: expected a word and numbers of the categories above, "
                    f"not {line[:40]!r}: correct or delete the line"
                )
            yield _build_entry(word, tuple(category_names[code] for code in codes))
    if skipped_count:
        log.info("%s: skipped %d context-dependent entries", path, skipped_count)


def read_dicx(lines: list[Line]) -> list[Entry] | None:
    """Parses a LIWC-22 table, in which an X assigns a column's category. Returns None for other tables."""
    header, *rows = (line.cells for line in lines)
    if header[0].lower() not in ("dicterm", "entry"):
        return None
    if {mark.upper() for row in rows for mark in row[1:] if mark} != {"X"}:
        return None
    return [
        _build_entry(word, tuple(compress(header[1:], marks)))
        for word, *marks in rows
        if not _IN_CONTEXT.search(word)
    ]


def _build_entry(word: str, categories: tuple[str, ...]) -> Entry:
    return Entry(word, sum({_SIGNS.get(name.lower(), 0) for name in categories}), categories)


def _parse_line(line: str) -> tuple[str, list[int]]:
    """Returns the word and the category numbers of `line`. A tab-terminated word may contain numbers.

    Any word may contain spaces.
    """
    word, tab, rest = line.partition("\t")
    fields = rest.split() if tab else line.split()
    codes: list[int] = []
    while len(fields) > (not tab) and re.fullmatch(r"\d{1,9}", fields[-1]):
        codes.append(int(fields.pop()))
    return " ".join([*word.split(), *fields] if tab else fields), codes[::-1]

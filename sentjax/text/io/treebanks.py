"""Reads pre-tokenised formats: CoNLL-U sentences and Penn Treebank trees."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike

# (words, label, tags). The label and the tags are None if the file has none.
Sentence = tuple[list[str], str | None, list[str] | None]

_CONLLU_WORD = re.compile(r"1(-\d+)?(\t[^\t]*){5}\t(\d+|_)(\t[^\t]*){3}")
_LABEL_COMMENT = re.compile(r"#\s*label\s*=(.*)", re.IGNORECASE)
_TREE_START = re.compile(r"\s*\((\d|[A-Z][-A-Z0-9]*)?\s*(\(|$)|\s*\(\d [^ ()]+\)$")
_LEAF = re.compile(r"\(([^\s()]++)[ \t\n]++([^\n()]++)\s*+\)")
_ROOT_GRADE = re.compile(r"\s*\(\s*(\d+)\s")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile("|".join(_BRACKETS) + r"|\\(?=[/*])")


class ConlluRow(NamedTuple):
    """One word of a CoNLL-U file, with its unparsed fields."""

    line_number: int
    id: str
    form: str
    tag: str
    head: str
    relation: str


def is_conllu(head: list[str]) -> bool:
    """Whether the first row is a ten-field CoNLL-U word, and `head` also has a comment or a blank line."""
    return not all(map(_is_row, head)) and starts_with_conllu_row(head)


def starts_with_conllu_row(lines: Iterable[str]) -> bool:
    return bool(_CONLLU_WORD.fullmatch(next(filter(_is_row, lines), "")))


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def read_conllu_rows(path: PathLike, lines: Iterable[str]) -> Iterator[tuple[list[ConlluRow], str | None]]:
    """Yields the syntactic words of each sentence, and the value of its `# label = ...` comment or None.

    Multiword ranges (1-2) and empty nodes (1.1) are skipped. So are repeated rows of a word, which encode
    additional heads in SemEval-2016's graphs.
    """
    rows: list[ConlluRow] = []
    label = None
    for line_number, line in enumerate(chain(lines, ["\n"]), 1):
        if line.isspace():
            if rows:
                yield rows, label
                rows, label = [], None
        elif comment := _LABEL_COMMENT.match(line):
            label = comment[1].strip()
        elif not line.startswith("#"):
            fields = line.split("\t")
            if len(fields) < 10:
                raise InputError(
                    f"{path}, line {line_number} lacks the 10 tab-separated fields of CoNLL-U; fix it."
                )
            word_id, form, _, universal_tag, language_tag, _, head, relation = fields[:8]
            if word_id.isdecimal() and not (rows and (word_id, form) == (rows[-1].id, rows[-1].form)):
                tag = language_tag if universal_tag == "_" else universal_tag
                rows.append(ConlluRow(line_number, word_id, form, tag, head, relation))


def read_conllu_sentences(path: PathLike, lines: Iterable[str]) -> Iterator[Sentence]:
    """Yields (words, label, tags). The first sentence determines whether the file has labels and tags."""
    for index, (rows, label) in enumerate(read_conllu_rows(path, lines)):
        tags = [row.tag for row in rows]
        if index == 0:
            is_tagged, is_labelled = set(tags) != {"_"}, label is not None
        if label and not is_labelled:
            raise InputError(
                f"{path}, line {rows[0].line_number}: this sentence has a label and the first has none; "
                "put '# label =' above the first."
            )
        yield [row.form for row in rows], (label or "") if is_labelled else None, tags if is_tagged else None


def is_treebank(head: list[str]) -> bool:
    lines = [line.strip() for line in head if not line.isspace()]
    is_bracketed = sum(line.startswith("(") for line in lines) > len(lines) / 2
    return is_bracketed and bool(_TREE_START.match(lines[0])) and bool(_LEAF.search("".join(head)))


def read_tree_sentences(path: PathLike, head: list[str], lines: Iterable[str]) -> Iterator[Sentence]:
    """Yields each tree's leaves, with the root's grade in a sentiment treebank and otherwise with tags."""
    head_text = "".join(head)
    is_graded = bool(_ROOT_GRADE.match(head_text))
    # A few root grades do not determine the scale, but SST's many neutral inner nodes (2) identify 0-4.
    scale = " (0-4)" if set(re.findall(r"\((\d+)\s", head_text)) - set("0134") == {"2"} else ""
    for line_number, tree in _split_trees(path, lines):
        leaves = [(tag, word) for tag, word in _LEAF.findall(tree) if tag != "-NONE-"]
        words = [_unescape_leaf(word.rstrip(" \t")) for _, word in leaves]
        if not is_graded:
            yield words, None, [tag for tag, _ in leaves]
        elif root := _ROOT_GRADE.match(tree):
            yield words, root[1] + scale, None
        else:
            raise InputError(f"{path}, line {line_number}: the tree has no grade at its root; add one.")


def _unescape_leaf(word: str) -> str:
    """Reverses Penn Treebank escaping: -LRB- becomes "(" and \\/ becomes "/"."""
    return _ESCAPE.sub(lambda match: _BRACKETS.get(match[0], ""), word)


def _split_trees(path: PathLike, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yields the first line number and the text of each tree.

    Continuation lines are indented, so an unclosed tree cannot absorb the next one.
    """
    tree_lines: list[str] = []
    start_line_number = depth = 0
    for line_number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        if tree_lines and line.startswith("("):
            break
        start_line_number = start_line_number if tree_lines else line_number
        tree_lines.append(line)
        depth += line.count("(") - line.count(")")
        if depth < 0 or not tree_lines[0].lstrip().startswith("("):
            break
        if depth == 0:
            yield start_line_number, "".join(tree_lines)
            tree_lines = []
    if tree_lines:
        raise InputError(
            f"{path}, line {start_line_number}: the brackets of the tree do not match; fix them."
        )

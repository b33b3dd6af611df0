"""Parsers for the original file formats of MPQA, NRC, VADER, DUTIR and SentiWordNet."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.table_parsing import Line, parse_number
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

VADER_FILE = Path(str(files("vaderSentiment") / "vader_lexicon.txt"))
_MAX_PREAMBLE_LINES = 100

# "Both" is two entries of opposite sign, which are merged and counted like any other conflicting pair.
_MPQA_SIGNS = {"positive": [1], "negative": [-1], "weakneg": [-1], "neutral": [0], "both": [1, -1]}
_MPQA_STRENGTHS = {"weaksubj": 0.5, "strongsubj": 1.0}

_NRC_SIGNS = {"positive": 1, "negative": -1}
_NRC_EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")

_DUTIR_SIGNS: dict[float | None, list[int]] = {0: [0], 1: [1], 2: [-1], 3: [1, -1]}
_DUTIR_CODES = {
    "joy": "PA PE",  # 乐
    "like": "PD PH PG PB PK",  # 好
    "anger": "NA",  # 怒
    "sadness": "NB NJ NH PF",  # 哀
    "fear": "NI NC NG",  # 惧
    "disgust": "NE ND NN NK NL",  # 恶
    "surprise": "PC",  # 惊
}
_DUTIR_EMOTIONS = {code: emotion for emotion, codes in _DUTIR_CODES.items() for code in codes.split()}


@dataclass(frozen=True)
class _LexiconFormat:
    name: str
    matches_line: Callable[[list[str]], bool]  # whether a line's cells are in this format
    parse_rows: Callable[[Path, list[list[str]]], Iterator[Entry]]


def read_published(path: Path, lines: list[Line]) -> list[Entry] | None:
    """Parses `lines` in the first of `_FORMATS` that matches. Returns None if none does."""
    for file_format in _FORMATS:
        start = next(
            (
                index
                for index, line in enumerate(lines[:_MAX_PREAMBLE_LINES])
                if file_format.matches_line(line.cells)
            ),
            None,
        )
        if start is None:
            continue
        preamble, body = lines[:start], lines[start:]
        body = [line for line in body if "".join(line.cells) != "#"]  # SentiWordNet's last line
        invalid_line_numbers = [line.number for line in body if not file_format.matches_line(line.cells)]
        has_data_above = any(parse_number(cell) is not None for line in preamble for cell in line.cells)
        if has_data_above or len(invalid_line_numbers) > len(body) / 10:
            continue  # some lines of a generic table match by chance
        if invalid_line_numbers:
            raise InputError(
                f"{path}, line {invalid_line_numbers[0]}: not an entry of {file_format.name}: "
                "correct or delete it"
            )
        log.info("%s: read as %s, from line %d", path, file_format.name, body[0].number)
        return list(file_format.parse_rows(path, [line.cells for line in body]))
    return None


def read_installed_vader() -> list[Entry]:
    lines = VADER_FILE.read_text("utf-8").strip().split("\n")
    return list(_parse_vader(VADER_FILE, [line.strip().split("\t") for line in lines]))


def _parse_mpqa_fields(cells: list[str]) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\S+)", " ".join(cells)))


def _is_mpqa_line(cells: list[str]) -> bool:
    fields = _parse_mpqa_fields(cells)
    return (
        "word1" in fields
        and fields.get("type") in _MPQA_STRENGTHS
        and fields.get("priorpolarity") in _MPQA_SIGNS
    )


def _parse_mpqa(path: Path, rows: list[list[str]]) -> Iterator[Entry]:
    for fields in map(_parse_mpqa_fields, rows):
        for sign in _MPQA_SIGNS[fields["priorpolarity"]]:
            yield Entry(fields["word1"], sign * _MPQA_STRENGTHS[fields["type"]])


def _is_nrc_line(cells: list[str]) -> bool:
    return (
        len(cells) == 3
        and cells[0] != ""
        and (cells[1].lower() in _NRC_EMOTIONS or cells[1].lower() in _NRC_SIGNS)
        and parse_number(cells[2]) in (0, 1)
    )


def _parse_nrc(path: Path, rows: list[list[str]]) -> Iterator[Entry]:
    categories_by_word: dict[str, list[str]] = {word: [] for word, _, _ in rows}
    for word, category, flag in rows:
        if parse_number(flag):
            categories_by_word[word].append(category.lower())
    # NRC does not rank a word's emotions. The rarest is the most informative, so it comes first.
    counts = Counter(category for categories in categories_by_word.values() for category in categories)
    rarest_first = sorted(_NRC_EMOTIONS, key=counts.__getitem__)
    for word, categories in categories_by_word.items():
        emotions = tuple(emotion for emotion in rarest_first if emotion in categories)
        for sign in [sign for name, sign in _NRC_SIGNS.items() if name in categories] or [0]:
            yield Entry(word, sign, emotions)


def _is_vader_line(cells: list[str]) -> bool:
    if len(cells) < 4 or not cells[0] or not cells[3].startswith("["):
        return False
    mean = parse_number(cells[1])
    return mean is not None and abs(mean) <= 4


def _parse_vader(path: Path, rows: list[list[str]]) -> Iterator[Entry]:
    for word, mean, deviation_cell, *ratings in rows:
        rater_count, deviation = len(re.findall(r"\d+", " ".join(ratings))), parse_number(deviation_cell)
        # The file has the population standard deviation, so the standard error divides by sqrt(n - 1).
        standard_error = (
            abs(deviation) / 4 / math.sqrt(rater_count - 1)
            if rater_count > 1 and deviation is not None
            else None
        )
        yield Entry(word, (parse_number(mean) or 0) / 4, uncertainty=standard_error)


def _is_dutir_line(cells: list[str]) -> bool:
    if len(cells) < 7 or not cells[0] or cells[4] not in _DUTIR_EMOTIONS:
        return False
    intensity = parse_number(cells[5])
    return intensity is not None and 0 <= intensity <= 9


def _parse_dutir(path: Path, rows: list[list[str]]) -> Iterator[Entry]:
    invalid_count = 0
    for word, _, _, _, code, intensity, polarity, *secondary in rows:
        emotions = tuple(_DUTIR_EMOTIONS[cell] for cell in (code, *secondary) if cell in _DUTIR_EMOTIONS)
        signs = _DUTIR_SIGNS.get(parse_number(polarity))
        invalid_count += signs is None
        for sign in signs or [0]:
            yield Entry(word, sign * (parse_number(intensity) or 0) / 9, emotions)
    if invalid_count:
        log.info("%s: %d entries with a polarity other than 0 to 3, treated as neutral", path, invalid_count)


def _is_sentiwordnet_line(cells: list[str]) -> bool:
    if len(cells) < 5 or cells[0] not in ("a", "n", "r", "s", "v") or not (cells[1].isdecimal() and cells[4]):
        return False
    return all(score is not None and 0 <= score <= 1 for score in map(parse_number, cells[2:4]))


def _parse_sentiwordnet(path: Path, rows: list[list[str]]) -> Iterator[Entry]:
    """A row is one sense of its words, as in `able#1`. The senses of a word are weighted by 1 / rank."""
    senses = defaultdict(list)
    for _, _, positive, negative, terms, *_ in rows:
        score = (parse_number(positive) or 0) - (parse_number(negative) or 0)
        for word, rank in re.findall(r"([^\s#]+)(?:#([1-9]\d{0,3}))?\S*", terms):
            senses[word.replace("_", " ")].append((score, 1 / int(rank or 1)))
    for word, weighted_scores in senses.items():
        scores, weights = zip(*weighted_scores, strict=True)
        yield Entry(word, round(fmean(scores, weights), 12))  # so that senses which cancel give 0


_FORMATS = (
    _LexiconFormat("MPQA", _is_mpqa_line, _parse_mpqa),
    _LexiconFormat("NRC", _is_nrc_line, _parse_nrc),
    _LexiconFormat("VADER", _is_vader_line, _parse_vader),
    _LexiconFormat("DUTIR", _is_dutir_line, _parse_dutir),
    _LexiconFormat("SentiWordNet", _is_sentiwordnet_line, _parse_sentiwordnet),
)

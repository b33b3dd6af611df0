"""Loads a lexicon from a name, a file or a directory."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sentjax.lexicon.chinese import iterate_chinese_entries
from sentjax.lexicon.entry import Entry
from sentjax.lexicon.generic_formats import read_generic
from sentjax.lexicon.lexicon import Lexicon
from sentjax.lexicon.liwc import is_liwc, read_dicx, read_liwc
from sentjax.lexicon.published_formats import read_installed_vader, read_published
from sentjax.lexicon.serialization import read_saved
from sentjax.lexicon.table_parsing import Line
from sentjax.text.datasets import find_dataset
from sentjax.text.io.files import is_parquet, is_workbook, read_rows, read_text
from sentjax.text.language import LANGUAGES
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import read_bundle_kind

# Lexicons that users obtain separately: the data set's name, and a glob for its main file.
_EXTERNAL_LEXICONS = {
    "afinn": ("afinn", "AFINN-en-165*"),
    "bing_liu": ("bing_liu", "*"),
    "dutir": ("dutir", "*"),
    "hownet": ("hownet", "*"),
    "mfd": ("mfd", "mfd2*"),
    "mpqa": ("mpqa", "*"),
    "nrc": ("nrc_emolex", "NRC-Emotion-Lexicon-Wordlevel*"),
    "ntusd": ("ntusd", "*"),
    "sentiwordnet": ("sentiwordnet", "SentiWordNet*"),
    "sentiwordnet_derived": ("sentiwordnet_derived", "*"),
}
_EXTERNAL_LEXICONS["nrc_emolex"] = _EXTERNAL_LEXICONS["nrc"]
_BUILT_IN_NAMES = [language.lexicon_name for language in LANGUAGES.values() if language.lexicon_name]
LEXICON_NAMES = (*_BUILT_IN_NAMES, *sorted(_EXTERNAL_LEXICONS))
_CHOICES_MESSAGE = f"`lexicon` takes vader, a file or a directory, or one of {', '.join(LEXICON_NAMES[1:])}"

_is_ignored_file = re.compile(
    r"^(\.|~\$|readme|licen[cs]e|thumbs\.db|desktop\.ini)|\.(readme|pdf|docx?)$"
    r"|^(主张|程度级别)词语",  # HowNet's verbs of opinion and adverbs of degree have no polarity
    re.IGNORECASE,
).search


def read_lexicon(*sources: PathLike | Iterable[PathLike], encoding: str | None = None) -> Lexicon:
    """Reads one or more lexicons, and merges them.

    Args:
      *sources: names such as "vader", files, directories of files, or lists of those. A file's format is
        detected from its content.
      encoding: the text encoding of the files; detected if None.
    """
    if any(isinstance(source, Mapping) for source in sources):
        raise InputError("read_lexicon takes names and paths: convert a mapping with Lexicon(mapping)")
    lexicons = [
        _read_source(source, encoding)
        for group in sources
        for source in ([group] if isinstance(group, str | os.PathLike) else group)
    ]
    if not lexicons:
        raise InputError(f"no lexicon was specified: {_CHOICES_MESSAGE}")
    return Lexicon.merge(*lexicons) if len(lexicons) > 1 else lexicons[0]


def _read_source(source: PathLike, encoding: str | None) -> Lexicon:
    name = source.lower() if isinstance(source, str) else None
    if name == "vader":
        entries = read_installed_vader()
    elif name == "chinese" and not os.path.exists(source):
        entries = list(iterate_chinese_entries())
    else:
        entries = [entry for path in _find_files(source, name) for entry in read_entries(path, encoding)]
    if not entries:
        raise InputError(f"{source} contains no words: pass another `lexicon`")
    return Lexicon.from_entries(entries, None if name in _BUILT_IN_NAMES else str(source))


def _find_files(source: PathLike, name: str | None) -> list[Path]:
    path = parse_local_path(source)
    if kind := read_bundle_kind(path):
        raise InputError(f"{path} contains sentjax {kind}, not a lexicon: build one with sentjax lexicon")
    if source and os.path.exists(path):
        return _list_lexicon_files(path) if path.is_dir() else [path]
    if name not in _EXTERNAL_LEXICONS:
        raise InputError(f"there is no lexicon {str(source)!r}: {_CHOICES_MESSAGE}")
    dataset, main_file_pattern = _EXTERNAL_LEXICONS[name]
    if not (directory := find_dataset(dataset)):
        raise InputError(
            f"{name} is not bundled with sentjax: get it from its authors, then pass its file or directory, "
            f"or put it in DIR/{dataset} and set SENTJAX_DATA=DIR"
        )
    return _list_lexicon_files(directory, main_file_pattern) or _list_lexicon_files(directory)


def _list_lexicon_files(directory: Path, pattern: str = "*") -> list[Path]:
    return sorted(
        path for path in directory.glob(pattern) if path.is_file() and not _is_ignored_file(path.name)
    )


def read_entries(path: Path, encoding: str | None) -> list[Entry]:
    """Returns the entries of one file, without merging duplicate words."""
    if saved_entries := read_saved(path):
        return saved_entries
    if not (is_workbook(path) or is_parquet(path)) and is_liwc(
        text_lines := read_text(path, encoding).split("\n")
    ):
        return list(read_liwc(path, text_lines))
    lines = []
    for line_number, cells in enumerate(read_rows(path, encoding), 1):
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines.append(Line(line_number, cells))
    return (read_dicx(lines) or read_published(path, lines) or read_generic(path, lines)) if lines else []

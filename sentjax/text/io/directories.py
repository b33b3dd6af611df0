"""Lists the files of a corpus directory: Parquet partitions, or one subdirectory or file per class."""

import logging
import os
import re
from pathlib import Path

from sentjax.text.io.files import is_parquet
from sentjax.text.io.label_words import EMOTIONS, GRADES, UNLABELLED
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

_IGNORED_NAME = re.compile(
    r"[.~]|__MACOSX|_SUCCESS|_(common_)?metadata|_delta_log|readme|licen[cs]e|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_CLASS_WORDS = GRADES.keys() | EMOTIONS | UNLABELLED


def list_partitions(directory: Path) -> list[str]:
    """Returns the files of a partitioned Parquet table, or [] if `directory` is not one.

    Hive-style subdirectories such as `year=2024` are searched recursively.
    """
    subdirectories, files = _list_directory(directory)
    partition_directories = [
        Path(subdirectory) for subdirectory in subdirectories if "=" in Path(subdirectory).name
    ]
    if partition_directories:
        parts = [list_partitions(subdirectory) for subdirectory in partition_directories]
        if not all(parts):
            raise InputError(
                f"{directory} contains partitions that are not Parquet; merge them into one file."
            )
        return [file for part in parts for file in part]
    stems = {re.sub(r"[-_]?(\d|[0-9a-f]{8}).*", "", Path(file).stem) for file in files}
    is_partitioned = "=" in directory.name or len(stems) == 1  # excludes pos/neg and train/test
    return files if is_partitioned and not subdirectories and all(map(is_parquet, files)) else []


def list_classes(directory: Path) -> list[tuple[str, list[str]]]:
    """Returns each class name with its files: a subdirectory's files, or one file named after the class."""
    subdirectories, files = _list_directory(directory)
    if not subdirectories:
        return [(_parse_class_name(Path(file)), [file]) for file in files]
    if files:
        log.info("%s: skipped %d files outside the class directories", directory, len(files))
    classes = []
    for subdirectory in subdirectories:
        nested, files = _list_directory(subdirectory)
        if nested:
            raise InputError(
                f"{subdirectory} contains directories; pass a directory with one subdirectory per class."
            )
        classes.append((Path(subdirectory).name, files))
    return classes


def _list_directory(directory: str | Path) -> tuple[list[str], list[str]]:
    """Returns the subdirectories and the files, sorted to be independent of the file system's order."""
    try:
        entries = [entry for entry in os.scandir(directory) if not _IGNORED_NAME.match(entry.name)]
    except OSError as error:
        raise InputError(f"Cannot read {directory}: {error.strerror}; check the path.") from None
    return sorted(e.path for e in entries if e.is_dir()), sorted(e.path for e in entries if not e.is_dir())


def _parse_class_name(file: Path) -> str:
    classes = _CLASS_WORDS.intersection(re.split(r"[\W_\d]+", file.name.casefold()))
    if len(classes) != 1:
        raise InputError(
            f"{file.parent}: {file.name} does not identify one class, as pos.txt does; "
            "pass a single file instead of the directory."
        )
    return classes.pop()

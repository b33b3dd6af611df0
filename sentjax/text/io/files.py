"""Reads a file, optionally gzipped, as bytes, text or table cells."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

lazy import chardet
lazy import polars as pl
lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from sentjax.text.io.delimited import detect_separator, split_rows, strip_code_fence
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path

# Text with few accented characters fits many encodings equally well, so the most common get a small bonus.
_CONFIDENCE_BONUSES = {"cp1252": 0.04, "gb18030": 0.04}
_MIN_CONFIDENCE = 0.04
_ENCODING_SAMPLE_LINE_COUNT = 200
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Opens `path` for binary reading. Gzip is detected from the content, not the name, and decompressed."""
    try:
        path = parse_local_path(path)
        if path.exists() and not path.is_file():  # Files are read more than once, and a pipe cannot be.
            raise InputError(f"{path} is a directory or a pipe; pass a regular file.")
        with open(path, "rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                with gzip.open(file) as decompressed:
                    yield cast(IO[bytes], decompressed)
            else:
                yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} is corrupt (invalid gzip data: {error}): copy or download it again."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}; check the path.") from None


def _read_signature(path: PathLike) -> bytes:
    """Returns the first four bytes, which identify the binary formats."""
    with open_bytes(path) as file:
        return file.read(4)


def read_non_ascii_lines(*paths: PathLike) -> Iterator[bytes]:
    """Yields the lines of `paths` that indicate the encoding: those with a non-ASCII byte or NUL (UTF-16)."""
    for path in paths:
        with open_bytes(path) as file:
            while block := file.read(1 << 16) + file.readline(1 << 12):
                if not block.isascii() or 0 in block:
                    # Split long lines, because chardet reads only the start of its sample.
                    lines = iter(partial(io.BytesIO(block).readline, 1 << 12), b"")
                    yield from (line for line in lines if not line.isascii() or 0 in line)


def detect_encoding(path: PathLike, lines: Iterable[bytes]) -> str:
    """Detects an encoding with chardet. Raises `InputError` if it is ambiguous or the text is partly UTF-8.

    Args:
      path: the file or directory that `lines` come from, for error messages.
      lines: the result of `read_non_ascii_lines`.
    """
    lines = iter(lines)
    sample = list(islice(lines, _ENCODING_SAMPLE_LINE_COUNT))
    # Duplicate lines bias the detection, but removing lines would break the byte alignment of UTF-16.
    if not any(0 in line for line in sample):
        sample = list(dict.fromkeys(sample))
    guesses = chardet.detect_all(
        b"".join(sample),
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        compat_names=False,
    )
    scores = {
        guess["encoding"]: guess["confidence"] + _CONFIDENCE_BONUSES.get(guess["encoding"] or "", 0)
        for guess in guesses
    }
    encoding = max(scores, key=scores.__getitem__)
    if encoding and not encoding.startswith("utf") and _is_partly_utf8(chain(sample, lines), encoding):
        raise _make_decoding_error(path, "utf-8")
    if encoding is None or scores[encoding] < _MIN_CONFIDENCE:
        raise InputError(
            f"{path} is not text, or its encoding is ambiguous; extract it if it is an archive, "
            "or pass `encoding`."
        )
    return encoding


def _is_partly_utf8(lines: Iterable[bytes], detected_encoding: str) -> bool:
    """Whether `lines` contain more valid UTF-8 than text in `detected_encoding` would by chance."""
    max_accidental_count = 0 if detected_encoding == "cp1252" else 7  # characters per line
    net_valid_count = 0
    for line in lines:
        text = line.decode(errors="replace")
        invalid_count = text.count("\ufffd")
        valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
        if not invalid_count and valid_count > max_accidental_count:
            return True
        net_valid_count += valid_count - invalid_count
    return net_valid_count > 0


@contextmanager
def open_text(path: PathLike, encoding: str | None = None, errors: str = "strict") -> Iterator[IO[str]]:
    """Opens `path` as text, skipping any byte-order mark and translating CRLF and CR to LF.

    Args:
      path: a file, optionally gzipped.
      encoding: detected if it is None.
      errors: the decoding error handler, as for `open`.
    """
    encoding = encoding or detect_encoding(path, read_non_ascii_lines(path))
    with open_bytes(path) as file:
        try:
            text_file = io.TextIOWrapper(file, encoding, errors)
        except LookupError:
            raise InputError(f"`encoding={encoding!r}` is unknown; try utf-8, gb18030 or cp1252.") from None
        try:
            if text_file.read(1) != "\ufeff":
                text_file.seek(0)
            yield text_file
        except UnicodeError:
            raise _make_decoding_error(path, encoding) from None


def _make_decoding_error(path: PathLike, encoding: str) -> InputError:
    """Returns an error that names the first undecodable line of `path`, a file or a directory of files."""
    problem = f"is not valid {encoding}; fix it or pass `encoding`."
    for file_path in sorted(Path(path).glob("[!.]*")) or [Path(path)]:
        with open_bytes(file_path) as file, suppress(UnicodeError):  # surrogateescape can fail on UTF-16.
            for line_number, line in enumerate(io.TextIOWrapper(file, encoding, "surrogateescape"), 1):
                if _ESCAPED_BYTE.search(line):
                    return InputError(f"{file_path}, line {line_number} {problem}")
    return InputError(f"{path} {problem}")


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Returns the content of `path`, decoded as by `open_text`.

    Split the result on "\\n", because `splitlines` also splits on U+0085 and U+2028.
    """
    with open_text(path, encoding) as file:
        return file.read()


def is_workbook(path: PathLike) -> bool:
    """Whether `path` starts with the signature of a zip (xlsx) or OLE (xls) file."""
    return _read_signature(path) in _WORKBOOK_SIGNATURES


def is_parquet(path: PathLike) -> bool:
    """Whether `path` starts with the Parquet signature."""
    return _read_signature(path) == b"PAR1"


def read_rows(path: PathLike, encoding: str | None = None) -> list[list[str]]:
    """Returns the stripped cells of each row. Title and header rows are included.

    Row lengths may differ, and an empty row is `[]`.

    Args:
      path: a delimited file, a Parquet file, or a workbook, whose longest visible sheet is read.
      encoding: the encoding of a delimited file; detected if it is None.
    """
    rows: Iterable[list[str]]
    if is_workbook(path):
        _, rows = read_sheet(path)
    elif is_parquet(path):
        rows = _read_parquet(path)
    else:
        lines = list(strip_code_fence(io.StringIO(read_text(path, encoding))))
        rows = split_rows(lines, detect_separator(lines))
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row if any(row) else [] for row in stripped]


def read_lines(path: PathLike) -> list[str]:
    """Returns the lines of the text file `path`, or the rows of a workbook as tab-separated lines."""
    return list(map("\t".join, read_rows(path))) if is_workbook(path) else read_text(path).split("\n")


def format_cell(value: object) -> str:
    """Formats `value` as a spreadsheet displays it: 4.0 becomes "4", and None becomes ""."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def _read_parquet(path: PathLike) -> list[list[str]]:
    with open_bytes(path) as file, translate_parquet_errors(path):
        table = pl.read_parquet(file.read())
    return [table.columns, *(list(map(format_cell, row)) for row in table.iter_rows())]


@contextmanager
def translate_parquet_errors(path: PathLike) -> Iterator[None]:
    """Converts a polars error raised while reading `path` to an `InputError`."""
    try:
        yield
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        raise InputError(f"{path} is corrupt (invalid Parquet data): copy or write it again.") from None


def read_sheet(path: PathLike) -> tuple[str, list[list[str]]]:
    """Returns the name and the rows of the longest visible sheet of the workbook `path`."""
    try:
        with open_bytes(path) as file:
            workbook = CalamineWorkbook.from_filelike(file)
        names = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        if not sheets:
            raise InputError(f"{path} has no visible sheet; unhide one.")
        sheet = max(sheets, key=lambda sheet: sheet.height)
        rows = sheet.to_python()
        header = [row for row in rows[:1] if row.count("") < len(row) / 2]  # a title row is mostly empty
        for other_sheet in sheets:
            if (
                other_sheet is not sheet
                and other_sheet.height > 1
                and other_sheet.to_python(nrows=1) == header
            ):
                raise InputError(
                    f"{path}: the sheets {sheet.name!r} and {other_sheet.name!r} have the same header; "
                    "hide one."
                )
        leading_rows: list[list[str]] = [[]] * (sheet.start or (0, 0))[0]  # Preserves row numbers.
        return sheet.name, leading_rows + [list(map(format_cell, row)) for row in rows]
    except CalamineError as error:
        raise InputError(
            f"{path} is not a readable workbook ({error}); extract it or save it as CSV."
        ) from None

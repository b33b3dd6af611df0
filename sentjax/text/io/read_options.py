"""The user's options for reading a file of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentjax.text.io.column_names import normalize_column_name
from sentjax.utils.options import option

ColumnKey = str | int | None  # A column name or a 1-based column number.
ColumnKeys = ColumnKey | Sequence[str | int]


def create_text_column_option() -> Any:
    """Returns the `text_column` field for an options dataclass."""
    help = "The text column, if it cannot be detected. Repeat it to concatenate several columns."
    return option(None, help, repeatable=True)


@dataclass(frozen=True)
class ReadRequest:
    """A path to read, and the options for reading it.

    Attributes:
      path: a file, a directory or the name of a data set.
      text_column: one or more columns to concatenate; detected if it is None.
      label_column: detected if it is None. "none" disables labels.
      encoding: detected if it is None.
      preserve_rows: whether results will be joined to the rows by position. If true, an ambiguous header is
        an error and ambiguous labels are ignored. If false, ambiguous labels are an error and an ambiguous
        header is read as a text, because one extra text is harmless.
      role: what messages call the column that is read as labels.
    """

    path: Path
    text_column: ColumnKeys = None
    label_column: ColumnKey = None
    encoding: str | None = None
    preserve_rows: bool = False
    role: str = "labels"

    @property
    def text_columns(self) -> list[str | int]:
        keys = [self.text_column] if isinstance(self.text_column, str | int) else self.text_column or []
        return list(dict.fromkeys(keys))

    @property
    def reads_labels(self) -> bool:
        return self.label_column is None or normalize_column_name(str(self.label_column)) != "none"

    @property
    def normalized_column_names(self) -> set[str]:
        """The normalised names of the columns that were specified by name."""
        keys = (*self.text_columns, self.label_column if self.reads_labels else None)
        return {
            normalize_column_name(key) for key in keys if isinstance(key, str) and not key.isdecimal()
        } - {""}

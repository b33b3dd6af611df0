"""A disk cache of an encoder's word vectors, so that each word is encoded once."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from sentjax.utils.cache import get_cache_directory

_FLOAT16_MAX = np.finfo(np.float16).max


class WordCache:
    """One SQLite database per model revision. Concurrent runs can share it; a corrupt one is deleted."""

    def __init__(self, revision: str) -> None:
        self.path = get_cache_directory("encodings") / f"{revision}.sqlite"

    def read(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Returns the float16 vector [features] of each of `words` that is cached."""
        rows = {}
        with self._ignore_database_errors(), self._open_database() as database:
            for word in words:
                for (row,) in database.execute(
                    "SELECT vector FROM words WHERE word = ?", (_encode_key(word),)
                ):
                    rows[word] = np.frombuffer(row, "<f2")
        return rows

    def write(self, words: Sequence[str], vectors: np.ndarray) -> dict[str, np.ndarray]:
        """Caches `vectors` [words, features] as float16.

        Returns them as `read` will, so that the first run gives the same result as later ones.
        """
        rows = dict(zip(words, vectors.clip(-_FLOAT16_MAX, _FLOAT16_MAX).astype("<f2"), strict=True))
        with self._ignore_database_errors(), self._open_database() as database:
            pairs = ((_encode_key(word), row.tobytes()) for word, row in rows.items())
            database.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", pairs)
        return rows

    @contextmanager
    def _open_database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS words (word BLOB PRIMARY KEY, vector BLOB)")
            yield database

    @contextmanager
    def _ignore_database_errors(self) -> Iterator[None]:
        """A locked, full or corrupt cache only slows the run down, and never fails it."""
        try:
            yield
        except sqlite3.OperationalError:
            pass
        except sqlite3.DatabaseError:
            self.path.unlink(missing_ok=True)


def _encode_key(word: str) -> bytes:
    return word.encode("utf-8", "surrogatepass")

"""Console output: a command's results and sentjax's log, with parameters as flags, but no other logs."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from sentjax.cli.flag_parsing import rewrite_parameters_as_flags


class _PipeSafeStream:
    """A stream that ignores a broken pipe, as after `| head`, so that the command still saves its result."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


class _FlagFormatter(logging.Formatter):
    def __init__(self, flag_names: Iterable[str]) -> None:
        super().__init__()
        self._flag_names = flag_names

    def format(self, record: logging.LogRecord) -> str:
        return rewrite_parameters_as_flags(super().format(record), self._flag_names)


@contextmanager
def configure_console(flag_names: Iterable[str]) -> Iterator[None]:
    """Configures stdout, stderr and logging for one command, whose flags are `flag_names`.

    Other libraries' warnings are meant for programmers, so they are hidden unless PYTHONWARNINGS is set.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # escape characters that the terminal cannot encode
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        redirect_stdout(_PipeSafeStream(sys.stdout)),
        redirect_stderr(_PipeSafeStream(sys.stderr)),
        warnings.catch_warnings(),
    ):
        log, handler = logging.getLogger("sentjax"), logging.StreamHandler()
        handler.setFormatter(_FlagFormatter(flag_names))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False
        # Without a root handler, `logging` prints other libraries' warnings.
        null_handler = logging.NullHandler()
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
            logging.root.addHandler(null_handler)
        try:
            yield
        finally:
            logging.root.removeHandler(null_handler)
            log.removeHandler(handler)
            log.propagate = True

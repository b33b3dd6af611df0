"""Validates the input and output paths of every command before it runs.

A flag named `out` or `*_out` is an output. Any other flag or argument that can be a path is an input, so
commands need not declare their inputs. Every write is checked against the inputs again, which covers the
files that a command writes beside or inside its `out`.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from absl.flags import FlagValues

from sentjax.cli.flag_parsing import PathParser
from sentjax.text.io.spreadsheets import get_table_format
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, check_not_input_path, parse_local_path, protect_inputs
from sentjax.utils.storage import check_file_destination

_KEYWORDS = ("auto", "none", "vader")  # never paths, even if a file has that name


@contextmanager
def protect_input_paths(flag_values: FlagValues, other_inputs: Iterable[str]) -> Iterator[None]:
    """Raises `InputError` if an output would replace an input, or if two outputs have the same path."""
    inputs, outputs = list(other_inputs), {}
    for name in flag_values:
        if isinstance(flag_values[name].parser, PathParser) and (value := flag_values[name].value):
            if name == "out" or name.endswith("_out"):
                outputs[name] = parse_local_path(value)
            else:
                paths = [value] if isinstance(value, str) else value
                inputs += [path for path in paths if path.lower() not in _KEYWORDS]
    with protect_inputs(filter(None, inputs) if outputs else ()):
        flags_by_path: dict[str, str] = {}
        for name, path in outputs.items():
            check_not_input_path(path)
            if (other_flag := flags_by_path.setdefault(os.path.realpath(path), name)) != name:
                raise InputError(f"--{other_flag} and --{name} are both {path}: choose another --{name}")
        yield


def check_output(path: PathLike, overwrite: bool) -> None:
    """Raises early any error that writing a table or an HTML page to `path` would raise."""
    get_table_format(path)
    check_file_destination(path, overwrite)

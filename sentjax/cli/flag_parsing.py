"""Defines absl flags from dataclass fields, and builds dataclasses from parsed flags."""

import dataclasses
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from absl import flags

from sentjax.text.io.files import read_text
from sentjax.utils.errors import InputError
from sentjax.utils.options import get_type_and_choices
from sentjax.utils.paths import parse_local_path

DEFINE_FUNCTIONS: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
}

# Matches a parameter in backticks, or quoted user text, which must not be rewritten.
_PARAMETER_PATTERN = re.compile(r"""`(\w+)(?:=([^`]*)|(\(\)))?`|(?<!\w)(['"])(?:\\.|(?!\4).)*\4(?!\w)""")
_is_non_path_flag = re.compile(r"\w+_column|encoding|features|format|label_scale|model|tasks").fullmatch


class PathParser(flags.ArgumentParser):
    """Parses a value that may be a path. It expands ~, which the shell does not do in --out=~/run."""

    def parse(self, argument: str) -> str:
        return os.path.expanduser(argument) if "/" in argument or os.sep in argument else argument


def rewrite_parameters_as_flags(message: str, flag_names: Iterable[str]) -> str:
    """Rewrites the parameters in a library `message` as flags.

    `name`, `name=value` and `Joint()` become --name, --name=value and --model=joint, if the flag is in
    `flag_names`.
    """

    def format_flag(match: re.Match[str]) -> str:
        name, value, is_model, _ = match.groups()
        if is_model:
            name, value = "model", name.lower()
        if name is None or name not in flag_names:
            return match[0]
        if value in (None, "True", "False"):
            return f"--no{name}" if value == "False" else f"--{name}"
        return f"--{name}=" + value.strip("'")

    return _PARAMETER_PATTERN.sub(format_flag, message)


def define_field_flag(
    flag_values: flags.FlagValues, field: dataclasses.Field, note: str | None = None
) -> None:
    """Defines a flag that defaults to None, so that the default of `field` applies unless it is passed."""
    value_type, choices = get_type_and_choices(field)
    if note is None:
        note = "" if field.default is None or field.default is False else f"Default: {field.default}."
    help = " ".join(filter(None, [f"{'|'.join(choices)}." if choices else "", field.metadata["help"], note]))
    parser = flags.ArgumentParser() if choices or _is_non_path_flag(field.name) else PathParser()
    if field.metadata.get("repeatable"):
        flags.DEFINE_multi(parser, flags.ArgumentSerializer(), field.name, None, help, flag_values)
    elif value_type in DEFINE_FUNCTIONS:
        DEFINE_FUNCTIONS[value_type](field.name, None, help, flag_values=flag_values)
    else:
        flags.DEFINE(parser, field.name, None, help, flag_values, flags.ArgumentSerializer())


def define_dataclass_flags(flag_values: flags.FlagValues, *classes: type) -> None:
    for cls in classes:
        for field in dataclasses.fields(cls):
            define_field_flag(flag_values, field)


def get_passed_flags(flag_values: flags.FlagValues, names: Iterable[str]) -> dict[str, Any]:
    return {name: flag_values[name].value for name in names if flag_values[name].value is not None}


def get_passed_fields(flag_values: flags.FlagValues, *classes: type) -> dict[str, Any]:
    return get_passed_flags(flag_values, (field.name for cls in classes for field in dataclasses.fields(cls)))


def build_from_flags(flag_values: flags.FlagValues, cls: type) -> Any:
    """Builds the dataclass `cls` from its flags. A field whose help ends in "Required." must be passed."""
    arguments = get_passed_fields(flag_values, cls)
    for field in dataclasses.fields(cls):
        if field.metadata["help"].endswith("Required.") and not arguments.get(field.name):
            raise InputError(
                f"--{field.name} is missing. {field.metadata['help'].removesuffix(' Required.')}"
            )
    return cls(**arguments)


def expand_flagfiles(
    arguments: Iterable[str], flagfile_paths: list[str], ancestors: tuple[str, ...] = ()
) -> Iterator[str]:
    """Yields `arguments`, with each --flagfile replaced by its lines. absl reads only one encoding.

    Args:
      flagfile_paths: a list to which the path of each flag file is appended.
      ancestors: the flag files that are being expanded, to detect cycles.
    """
    remaining = iter(arguments)
    for argument in remaining:
        flag, equals, path = argument.partition("=")
        if argument == "--":
            yield from (argument, *remaining)
        elif flag not in ("--flagfile", "-flagfile") or not (path := path if equals else next(remaining, "")):
            yield argument
        elif path not in ancestors:  # as in absl, a file that includes itself is read once
            flagfile_paths.append(path.strip())
            lines = map(str.strip, read_text(parse_local_path(path.strip())).split("\n"))
            flag_lines = (line for line in lines if line and not line.startswith(("#", "//")))
            yield from expand_flagfiles(flag_lines, flagfile_paths, (*ancestors, path))


def reject_positional_arguments(arguments: Sequence[str]) -> None:
    if arguments:
        raise InputError(f"{arguments[0]!r} is not a flag: write flags as --name=value")


def format_help(docstring: str, flag_values: flags.FlagValues) -> str:
    width = max(map(len, flag_values)) + 5
    lines = [
        textwrap.fill(
            rewrite_parameters_as_flags(
                flag_values[name].help.partition(";\n    repeat this")[0], flag_values
            ),
            110,
            initial_indent=f"  --{name}".ljust(width),
            subsequent_indent=" " * width,
        )
        for name in flag_values
    ]
    return "\n".join(
        [docstring.strip(), "", *lines, "", "--flagfile=FILE reads flags from a file, one per line."]
    )

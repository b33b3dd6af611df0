"""Dataclass fields with help text and valid ranges, from which command-line flags are generated."""

import dataclasses
import math
import typing
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, Literal

from sentjax.utils.errors import InputError


def option(
    default: Any, help: str, *, low: float = -math.inf, high: float = math.inf, repeatable: bool = False
) -> Any:
    """Declares an option, like `dataclasses.field`.

    Args:
      default: the default value.
      help: the help text of the flag.
      low: the inclusive minimum of a numeric option.
      high: the inclusive maximum of a numeric option.
      repeatable: whether the flag may be passed more than once.
    """
    return dataclasses.field(
        default=default, metadata={"help": help, "range": (low, high), "repeatable": repeatable}
    )


def get_type_and_choices(field: dataclasses.Field) -> tuple[type, tuple[str, ...]]:
    """Returns the base type of `field`, and its choices if it is a Literal. A union uses its first member."""
    annotation = getattr(field.type, "__value__", field.type)  # unwraps a type alias
    first_member: Any = (
        annotation
        if typing.get_origin(annotation) is Literal
        else (*typing.get_args(annotation), annotation)[0]
    )
    return (
        (str, typing.get_args(first_member))
        if typing.get_origin(first_member) is Literal
        else (first_member, ())
    )


def check_options(instance: Any, exclude: Collection[str] = ()) -> None:
    """Raises `InputError` if a field's value is not among its choices or is out of range.

    Args:
      instance: a dataclass instance.
      exclude: the names of fields that are not checked.
    """
    for field in (field for field in dataclasses.fields(instance) if field.name not in exclude):
        value, (field_type, choices) = getattr(instance, field.name), get_type_and_choices(field)
        low, high = field.metadata.get("range", (-math.inf, math.inf))
        if choices and value not in choices:
            raise InputError(f"`{field.name}` must be one of {', '.join(choices)}, not {value!r}")
        if field_type not in (int, float) or (value is None and type(None) in typing.get_args(field.type)):
            continue
        if not (isinstance(value, Integral if field_type is int else Real) and low <= float(value) <= high):
            range_description = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
            type_description = "an integer" if field_type is int else "a number"
            raise InputError(f"`{field.name}` must be {type_description} {range_description}, not {value!r}")

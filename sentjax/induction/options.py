"""The options of all methods and of the labeller. They define the flags, and import without JAX."""

import os
from dataclasses import dataclass
from typing import Literal

from sentjax.polarity.pretrained import PRETRAINED_HELP, Pretrained
from sentjax.polarity.seeds import SeedSource
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.vectors import Vectors

FEATURES = ("word", "path", "centre", "position")


@dataclass(frozen=True)
class InductionOptions:
    method: Literal["combined", "sopmi", "bilstm"] = option(
        "combined", "combined is the most accurate; sopmi and bilstm are from the ECBOW paper."
    )
    seeds: str | SeedSource | None = option(
        None, "The seed lexicon: a name, a file or none. Default: the language's built-in lexicon."
    )
    pretrained: str | Pretrained | None = option(
        None, f"combined: {PRETRAINED_HELP[0].lower()}{PRETRAINED_HELP[1:]}"
    )
    min_count: int | None = option(
        None, "The minimum count of a word. Default: 2 for combined, otherwise 3.", low=1
    )
    seed: int = option(0, "The random seed.", low=0)
    threads: int | None = option(
        None, "combined: the number of threads that train vectors. Default: all.", low=1
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.pretrained is not None and self.method != "combined":
            raise InputError(f"`pretrained` is not an option of `method={self.method!r}`: remove one of them")


@dataclass(frozen=True)
class LabellerOptions:
    parser: str | None = option(
        None, "bilstm: a spaCy model. Default: the parses in a CoNLL-U file, otherwise the language's model."
    )
    vectors: str | PathLike | Vectors | None = option(
        None, "bilstm: word vectors. Default: ECBOW vectors trained on the texts."
    )
    features: str = option(",".join(FEATURES), "bilstm: the input features of each word, comma-separated.")
    units: int = option(32, "bilstm: the hidden size of each LSTM.", low=1, high=1024)
    masking: float = option(
        0.3, "bilstm: the fraction of word vectors masked in each batch.", low=0, high=0.9
    )
    steps: int | None = option(
        None,
        "bilstm: training steps of 1,024 words each. Default: 3 epochs, clipped to 300 to 5,000 steps.",
        low=1,
    )

    def __post_init__(self) -> None:
        check_options(self)
        if isinstance(self.vectors, str | os.PathLike) and not parse_local_path(self.vectors).exists():
            raise InputError(
                f"{self.vectors} does not exist: `vectors` must be a run directory or a vector file"
            )
        if not {name.strip() for name in self.features.split(",")} <= set(FEATURES):
            raise InputError(f"`features` must be a subset of {','.join(FEATURES)}, not {self.features!r}")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for name in FEATURES if name in self.features)

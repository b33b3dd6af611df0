"""The model-independent options of `train`. Each is also a command-line flag."""

from dataclasses import dataclass
from typing import Literal

from sentjax.utils.options import check_options, option


@dataclass(frozen=True)
class TrainingOptions:
    seed: int = option(
        0, "Random seed. On a CPU, the same seed, settings and machine give identical results.", low=0
    )
    engine: Literal["auto", "xla", "fused"] = option(
        "auto", "auto selects fused on a CPU if the model supports it."
    )
    threads: int | None = option(
        None, "The thread count of the fused engine; by default, one per core.", low=1
    )
    batch_size: int | None = option(None, "For xla; by default, chosen from device and corpus.", low=1)
    shard_tables: bool | None = option(
        None, "For xla: shard the tables across devices; by default, only large tables."
    )
    patience: int | None = option(
        None, "Stop after this many epochs without a better validation score, and keep the best epoch.", low=1
    )
    checkpoint_seconds: float = option(120.0, "The interval in seconds between checkpoints.", low=0)
    resume: bool = option(False, "Continue from the last checkpoint, if there is one.")
    overwrite: bool = option(False, "Replace an earlier run's result and checkpoints.")
    progress: bool | None = option(None, "Show a progress bar; by default, on a terminal and in a notebook.")

    def __post_init__(self) -> None:
        check_options(self)

"""The base class of all models."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import optax

from sentjax.corpus import Corpus
from sentjax.encoders.encoder import Encoder
from sentjax.lexicon import Lexicon
from sentjax.models.custom import apply_optimizers, attach_extra_parts, check_customization
from sentjax.models.parts import Extra, Trunk
from sentjax.training import Plan, Stream, Table
from sentjax.utils.options import check_options, option
from sentjax.vectors import Provenance, Vectors

type Optimizer = (
    Literal["sga", "adagrad"] | optax.GradientTransformation | Mapping[str, optax.GradientTransformation]
)
Tables = Mapping[str, np.ndarray]

# By default a small corpus gets enough epochs to process TARGET_TOKEN_COUNT tokens, up to MAX_DEFAULT_EPOCHS.
TARGET_TOKEN_COUNT, MAX_DEFAULT_EPOCHS = 3_000_000, 30


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """In Python, `optimizer` may be an optax transformation or a dict of them by table, `learning_rate` may
    be an optax schedule, and `extra` lists parts to add.
    """

    dim: int = option(100, "The dimension of the word vectors.", low=1, high=4096)
    window: int = option(5, "The number of context words on each side.", low=1, high=100)
    epochs: int | None = option(
        None, "Passes over the corpus; the default is higher for a small corpus.", low=1, high=100_000
    )
    min_count: int = option(5, "Discard words with fewer occurrences than this.", low=1)
    optimizer: Optimizer = option("sga", "Stochastic gradient ascent with a decaying rate, or AdaGrad.")
    learning_rate: float | optax.Schedule | None = option(
        None, "The base learning rate; the default depends on the optimiser.", low=0
    )
    extra: Sequence[Extra] = ()

    min_default_epochs: ClassVar[int] = 5
    default_learning_rates: ClassVar[Mapping[str, float]]

    def __post_init__(self) -> None:
        check_customization(self.optimizer, self.learning_rate, self.extra)
        object.__setattr__(self, "extra", tuple(self.extra))
        is_custom = {
            "optimizer": not isinstance(self.optimizer, str),
            "learning_rate": callable(self.learning_rate),
        }
        check_options(self, exclude=[name for name in is_custom if is_custom[name]])

    @abstractmethod
    def plan(self, corpus: Corpus, seed: int) -> Plan:
        """The tables and terms that train this model on `corpus`. `seed` shuffles the examples."""

    @property
    def optimizer_name(self) -> str:
        """The name of the built-in optimiser, which applies to the tables without a custom one."""
        return self.optimizer if isinstance(self.optimizer, str) else str(type(self).optimizer)

    @property
    def base_rate(self) -> float:
        requested = self.learning_rate
        return (
            self.default_learning_rates[self.optimizer_name]
            if requested is None or callable(requested)
            else requested
        )

    def get_vocabulary(self, corpus: Corpus) -> Sequence[str]:
        """The words of `corpus` that occur at least `min_count` times, most frequent first."""
        return corpus.words[: corpus.vocabulary_size(self.min_count)]

    def compute_default_epochs(self, corpus: Corpus) -> int:
        """The number of epochs for `corpus` when `epochs` is None."""
        return max(self.min_default_epochs, min(MAX_DEFAULT_EPOCHS, TARGET_TOKEN_COUNT // len(corpus.ids)))

    def resolve_settings(self, corpus: Corpus) -> dict[str, Any]:
        """The fields as JSON values, with the defaults that depend on `corpus` resolved."""
        epochs = self.epochs or self.compute_default_epochs(corpus)
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        fields |= {
            "epochs": epochs,
            "learning_rate": self.base_rate,
            "optimizer": self.optimizer_name,
            "extra": None,
        }
        return {name: _to_json_value(x) for name, x in fields.items()}

    def match_stored_run(self, run: Mapping[str, Any]) -> Model:
        """This model with the defaults of the stored `run`, so that the same command resumes it."""
        return self

    def assemble(
        self,
        corpus: Corpus,
        tables: Mapping[str, Table],
        streams: Sequence[Stream],
        read_out: Callable[[Tables], dict[str, Any]],
        seeds: Iterable[str] = (),
        composition: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Plan:
        """Builds the plan, with the user's optimisers and the parts in `extra` applied.

        Args:
          corpus: the training texts.
          tables: the model's tables, by name.
          streams: the model's examples and their terms.
          read_out: maps the trained tables to keyword arguments of `Vectors`, including `matrix`.
          seeds: the seed words used in training. The vectors record them, so that evaluation excludes them.
          composition: as in `Trunk`.
        """
        words = self.get_vocabulary(corpus)
        settings = self.resolve_settings(corpus)
        tables, optimizers = apply_optimizers(tables, self.optimizer, self.learning_rate, self.base_rate)
        if optimizers:
            settings["optimizer"] = optimizers
        if self.extra:
            trunk = Trunk(corpus, words, self.dim, tables, composition)
            tables, streams, settings["extra"] = attach_extra_parts(self.extra, trunk, streams)

        def build_vectors(trained: Tables) -> Vectors:
            counts = corpus.counts[: len(words)]
            provenance = Provenance(corpus.text_hashes, frozenset(map(corpus.tokenizer.normalize, seeds)))
            return Vectors(
                words, counts=counts, tokenizer=corpus.tokenizer, provenance=provenance, **read_out(trained)
            )

        return Plan(tables, streams, settings["epochs"], build_vectors, settings)


def _to_json_value(value: Any) -> Any:
    if isinstance(value, Lexicon | Encoder):
        return value.fingerprint
    return value.item() if isinstance(value, np.generic) else value

"""The public `train`, which trains the vectors and then fits the text scorer."""

from dataclasses import dataclass, replace
from typing import Any

from sentjax import training
from sentjax.corpus import Corpus
from sentjax.encoders.transformer import TransformerEncoder
from sentjax.evaluation.validation import Validator, read_held_out
from sentjax.models import Joint
from sentjax.models.prior import PriorModel
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.models.scorer.pretrained_features import NO_MEANINGS, Meanings
from sentjax.models.scorer.threshold import fit_threshold
from sentjax.polarity.seeds import choose_seeds
from sentjax.scoring import Scorer
from sentjax.scoring.text_encoder import TextEncoder
from sentjax.training.monitor import Validation
from sentjax.training.run_state import TrainableModel, check_model
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors.scorer_loading import resolve_scorer


@dataclass(frozen=True, eq=False)
class Run(training.Result):
    @property
    def scorer(self) -> Scorer:
        """The fitted scorer or, if there is none, one that averages the word polarities."""
        return resolve_scorer(self.vectors)


def train(
    model: TrainableModel,
    corpus: Corpus,
    *,
    scorer: bool | None = None,
    contextual: bool = False,
    validation: Corpus | PathLike | Validation | None = None,
    **options: Any,
) -> Run:
    """Trains a model on a corpus.

    Args:
      model: any object with a `plan(corpus, seed)` method, such as `sentjax.BESWE()`.
      corpus: from `read_corpus` or `Corpus.from_texts`.
      scorer: whether to fit a text scorer, which is saved with the vectors. By default, only for `Joint`.
      contextual: whether the scorer also runs the model's `pretrained` encoder on each text. That is more
        accurate with few labels, and hundreds of times slower.
      validation: held-out texts or their path, on which the vectors are scored after each epoch;
        or a function from vectors to a dict of scores.
      options: those of `sentjax.training.train`, such as `seed`, `patience`, `callbacks` and `checkpoints`.
    """
    check_model("train", model, corpus)
    text_encoder = _build_text_encoder(model, corpus) if contextual else None
    if text_encoder and scorer is False:
        raise InputError("`contextual` is a setting of the scorer: remove it, or remove `scorer=False`")
    if validation is not None and not callable(validation):
        validation = Validator(corpus, read_held_out(validation, corpus))
    result = training.train(model, corpus, validation=validation, **options)
    if scorer is None:
        scorer = contextual or isinstance(model, Joint)
    vectors = result.vectors
    fitted_scorer = _fit_scorer(model, corpus, options.get("seed", 0), text_encoder) if scorer else None
    metadata = vectors.metadata | {"threshold": None if fitted_scorer else fit_threshold(vectors, corpus)}
    return Run(**vars(replace(result, vectors=vectors.replace(metadata=metadata, scorer=fitted_scorer))))


def _fit_scorer(
    model: TrainableModel, corpus: Corpus, seed: int, text_encoder: TextEncoder | None
) -> Scorer | None:
    lexicon = getattr(model, "lexicon", None)
    prior = model.build_prior(corpus, lexicon) if isinstance(model, PriorModel) else None
    seeds = choose_seeds(lexicon, corpus, has_encoder=prior is not None)
    pretrained_features = Meanings.of(prior, corpus.language) if prior else NO_MEANINGS
    return fit_scorer(corpus, seeds, seed, pretrained_features, text_encoder)


def _build_text_encoder(model: TrainableModel, corpus: Corpus) -> TextEncoder:
    encoder = getattr(model, "pretrained", None)
    if not isinstance(encoder, TransformerEncoder):
        raise InputError("`contextual` needs a model of sentence-transformers, such as `pretrained='auto'`")
    if corpus.labels is None:
        raise InputError(
            "`contextual` needs labels, but the texts have none: remove it, or pass `label_column`"
        )
    return TextEncoder(encoder.name, encoder.revision)

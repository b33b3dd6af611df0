"""Compares each sentiment model with and without its sentiment term, at the default settings.

python experiments/quality.py --data=sst --held_out=sst:test

The score is a linear probe's accuracy on held-out texts. Without --held_out, a fifth of --data is held
out from the training of both the vectors and the probe.
"""

import numpy as np
from absl import app, flags
from harness.inputs import split_train_test

import sentjax
from sentjax import evaluation
from sentjax.models import Model

DATA = flags.DEFINE_string("data", None, "Labelled texts to train on.", required=True)
HELD_OUT = flags.DEFINE_string("held_out", None, "Labelled texts to score on.")
SEED_COUNT = flags.DEFINE_integer("seeds", 3, "The number of runs to average.")
ENGINE = flags.DEFINE_string("engine", "auto", "The engine.")
BATCH_SIZE = flags.DEFINE_integer("batch_size", None, "The batch size of the xla engine.")

MODEL_PAIRS = {
    "pswv": (sentjax.PSWV(sentiment="none"), sentjax.PSWV()),
    "ecbow": (sentjax.ECBOW(alpha=0), sentjax.ECBOW()),
    "beswe": (sentjax.BESWE(gamma=0), sentjax.BESWE()),
}


def main(_: list[str]) -> None:
    corpus = sentjax.read_corpus(DATA.value)
    corpus, held_out = (
        [corpus, sentjax.read_corpus(HELD_OUT.value)] if HELD_OUT.value else split_train_test(corpus)
    )

    def compute_scores(model: Model, seed: int) -> list[float]:
        vectors = sentjax.train(
            model, corpus, seed=seed, engine=ENGINE.value, batch_size=BATCH_SIZE.value
        ).vectors
        scores = [evaluation.sentence_polarity(vectors, corpus, held_out)["accuracy"]]
        scores += [evaluation.similarity(vectors, "scws")] if corpus.options.language == "en" else []
        return [100 * score.value for score in scores]

    print(corpus, "and", held_out)
    for name, pair in MODEL_PAIRS.items():
        scores_without, scores_with = (
            np.mean([compute_scores(model, seed) for seed in range(SEED_COUNT.value)], axis=0)
            for model in pair
        )
        comparisons = zip(("probe", "scws"), scores_without, scores_with, strict=False)
        print(
            name,
            *(
                f"{metric} {before:.1f} -> {after:.1f} ({after - before:+.1f})"
                for metric, before, after in comparisons
            ),
            sep="  ",
            flush=True,
        )


if __name__ == "__main__":
    app.run(main)

"""Evaluates each model with and without a pretrained encoder, and the encoder alone.

python experiments/pretrained.py --data=imdb --held_out=imdb:test

The prior is applied after training, so each model is trained once per seed and its vectors are built with and
without it. All vectors are scored on the words that occur at least `MIN_COUNT` times in the corpus.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from absl import app, flags

import sentjax
from sentjax import Corpus, Vectors, evaluation
from sentjax.models import MODELS
from sentjax.polarity.blending import blend_with_prior
from sentjax.polarity.pretrained import open_encoder
from sentjax.polarity.prior import build_prior
from sentjax.training import train

DATA = flags.DEFINE_string("data", None, "Labelled film reviews to train on.", required=True)
HELD_OUT = flags.DEFINE_string("held_out", None, "Labelled texts for the linear probe.", required=True)
TOKENIZER = flags.DEFINE_string("tokenizer", "auto", "As for sentjax train.")
PRETRAINED = flags.DEFINE_string("pretrained", "auto", "The encoder.")
MODEL_NAMES = flags.DEFINE_list("models", "joint,pswv,ecbow,beswe", "The models to train.")
SEED_COUNT = flags.DEFINE_integer("seeds", 3, "The number of runs to average.")
VECTORS_DIRECTORY = flags.DEFINE_string(
    "keep", None, "A directory to save all vectors in, in word2vec format."
)

DIM, MIN_COUNT = 100, 5
# Model-written: pairs of a word and a synonym of its sense in film reviews.
SENSE_PAIRS = """
flat lifeless, wooden lifeless, turkey stinker, bomb flop, gem masterpiece, cheesy corny, moving touching,
gripping riveting, thin flimsy, tired clichéd, stale unoriginal, lame feeble, ham overacting, dated outdated,
sappy sentimental, shallow superficial, forced contrived, solid competent, rushed hurried, drags plods
"""


def generate_variants(corpus: Corpus) -> Iterator[tuple[str, Vectors]]:
    encoder, words = open_encoder(PRETRAINED.value), corpus.words[: corpus.vocabulary_size(MIN_COUNT)]
    embeddings = encoder.embed_words(words)
    embeddings -= embeddings.mean(axis=0)
    principal_axes = np.linalg.eigh(embeddings.T @ embeddings)[1][:, -DIM:]
    yield "the encoder alone", Vectors(words, embeddings @ principal_axes, tokenizer=corpus.tokenizer)
    for name in MODEL_NAMES.value:
        model = MODELS[name](dim=DIM, min_count=MIN_COUNT)
        for seed in range(SEED_COUNT.value):
            result = train(model, corpus, seed=seed)
            yield name, result.vectors
            pretrained_model = replace(model, pretrained=encoder)  # type: ignore[call-arg]
            yield f"{name}, pretrained", pretrained_model.plan(corpus, seed).vectors(result.tables)
            if name == "joint" and not seed:
                yield (
                    "joint, meaning alone",
                    blend_with_prior(result.vectors, build_prior(encoder, corpus, words, None)),
                )


def compute_sense_rank(vectors: Vectors) -> float:
    """Returns the median rank of the synonym among a word's neighbours, over `SENSE_PAIRS`."""
    pairs = [pair for pair in map(str.split, SENSE_PAIRS.split(",")) if all(word in vectors for word in pair)]
    rankings = (
        [neighbor for neighbor, _ in vectors.most_similar(word, topn=len(vectors))] for word, _ in pairs
    )
    return float(
        np.median(
            [1 + neighbors.index(synonym) for neighbors, (_, synonym) in zip(rankings, pairs, strict=True)]
        )
    )


def main(_: list[str]) -> None:
    corpus, held_out = (sentjax.read_corpus(x.value, tokenizer=TOKENIZER.value) for x in (DATA, HELD_OUT))
    seed_prefixes, vocabulary_size = (
        {word[:6] for word in sentjax.read_lexicon("vader")},
        corpus.vocabulary_size(MIN_COUNT),
    )
    test_lexicon = {
        word: x for word, x in sentjax.read_lexicon("mpqa").items() if word[:6] not in seed_prefixes
    }
    results: dict[str, list[dict[str, float]]] = defaultdict(list)
    for name, full_vectors in generate_variants(corpus):
        vectors = Vectors(
            full_vectors.words[:vocabulary_size],
            full_vectors.vectors[:vocabulary_size],
            counts=corpus.counts[:vocabulary_size],
            tokenizer=full_vectors.tokenizer,
        )
        if VECTORS_DIRECTORY.value:
            vectors.export(Path(VECTORS_DIRECTORY.value) / f"{name}-{len(results[name])}.txt", overwrite=True)
        scores = {metric: evaluation.similarity(vectors, metric) for metric in ("ws353", "scws")} | {
            "polarity": evaluation.word_polarity(vectors, test_lexicon),
            "rare": evaluation.word_polarity(vectors, test_lexicon, under=20),
            "flipped": evaluation.opposite_neighbors(vectors, test_lexicon),
            "probe": evaluation.sentence_polarity(vectors, corpus, held_out)["accuracy"],
        }
        results[name].append(
            {metric: 100 * x.value for metric, x in scores.items()} | {"sense": compute_sense_rank(vectors)}
        )
        if name.endswith("pretrained") and len(results[name]) == 1:
            print(f"{name} moved furthest:", *full_vectors.metadata["prior"]["moved"], flush=True)
    for name, runs in results.items():
        print(
            f"{name:<21}",
            *(f"{metric} {np.mean([run[metric] for run in runs]):.1f}" for metric in runs[0]),
            sep="  ",
        )


if __name__ == "__main__":
    app.run(main)

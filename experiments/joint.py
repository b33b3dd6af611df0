"""Ablation of `joint`, compared with fastText's vectors with and without the same labels and lexicon.

python experiments/joint.py --data=imdb --held_out=imdb:test --fasttext=a.txt,b.txt,c.txt

`benchmark.py --work=joint --keep=DIRECTORY` writes fastText's files. The polarity tests use MPQA's words,
excluding those that share their first six letters with a word in VADER.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from absl import app, flags
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize, scale

import sentjax
from sentjax import Corpus, Joint, Vectors, evaluation
from sentjax.polarity.seeds import choose_seeds, match_seeds

DATA = flags.DEFINE_string("data", None, "Labelled English texts to train on.", required=True)
HELD_OUT = flags.DEFINE_string("held_out", None, "Labelled texts for the linear probe.", required=True)
TEST_LEXICON = flags.DEFINE_string("polar_words", "mpqa", "The lexicon to score on.")
FASTTEXT_FILES = flags.DEFINE_list(
    "fasttext", [], "fastText's vectors of the same texts, a file for each seed."
)
SEED_COUNT = flags.DEFINE_integer("seeds", 3, "The number of runs to average.")
EPOCHS = flags.DEFINE_integer("epochs", None, "Overrides the number of epochs of `joint`.")

ABLATIONS: dict[str, dict] = {
    "joint": {},
    "no lexicon": {"lexicon": "none"},
    "no labels": {"label_pull": 0},
    "neither": {"lexicon": "none", "label_pull": 0},
    "no subwords": {"subwords": False},
    "no adjacent words": {"adjacent": 0},
    "no prior": {"lambda2": 0.01},
    "no contrast": {"contrast": 1},
}
# Model-written: (word, synonym, antonym) triples. Triples with a word in the seed lexicon are skipped.
ANTONYM_TRIPLES = """
believable plausible unbelievable, realistic believable unrealistic, watchable tolerable unwatchable,
memorable unforgettable forgettable, underrated underappreciated overrated, plausible believable implausible,
coherent cohesive incoherent, likable likeable unlikable, professional polished amateurish,
subtle understated blatant, imaginative inventive unimaginative, gripping riveting plodding,
nuanced layered simplistic, authentic realistic phony, polished slick sloppy, witty snappy unfunny,
absorbing engrossing tiresome, inventive imaginative derivative, heartfelt poignant contrived,
taut suspenseful meandering, seamless flawless clunky, brisk snappy overlong, deft skillful inept,
vivid evocative bland, quirky offbeat formulaic, timeless enduring dated, captivating mesmerizing lackluster
"""


def append_sentiment_features(vectors: Vectors, corpus: Corpus, model: Joint) -> Vectors:
    """Centres and normalises `vectors`, and appends the log-odds and a polarity regressed on the seeds."""
    words, log_odds = model.get_vocabulary(corpus), model.compute_log_odds(corpus)
    signs = match_seeds(choose_seeds(model.lexicon, corpus), words).signs
    unit_vectors = normalize(vectors[words] - vectors[words].mean(axis=0))
    char_ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 6)).fit_transform(words)
    features = sparse.hstack([np.c_[unit_vectors, log_odds], char_ngrams / 2], "csr")
    polarity = Ridge(3).fit(features[signs != 0], signs[signs != 0]).predict(features)
    return Vectors(words, np.c_[unit_vectors, 0.1 * scale(log_odds), 0.2 * scale(polarity)])


def generate_variants(corpus: Corpus, model: Joint) -> Iterator[tuple[str, list[Vectors]]]:
    for name, overrides in ABLATIONS.items():
        ablated = replace(model, **overrides)
        yield name, [sentjax.train(ablated, corpus, seed=seed).vectors for seed in range(SEED_COUNT.value)]
    if FASTTEXT_FILES.value:
        words = model.get_vocabulary(corpus)
        peer_vectors = [Vectors(words, sentjax.load(path)[words]) for path in FASTTEXT_FILES.value]
        yield "fastText", peer_vectors
        yield (
            "fastText, afterwards",
            [append_sentiment_features(vectors, corpus, model) for vectors in peer_vectors],
        )


def is_neighbor(vectors: Vectors, word: str, other: str) -> bool:
    return other in dict(vectors.most_similar(word, topn=10))


def main(_: list[str]) -> None:
    corpus, held_out = sentjax.read_corpus(DATA.value), sentjax.read_corpus(HELD_OUT.value)
    seed_lexicon = sentjax.read_lexicon("vader")
    model, seed_prefixes = (
        Joint(lexicon=seed_lexicon, epochs=EPOCHS.value),
        {word[:6] for word in seed_lexicon},
    )
    test_lexicon = {
        word: x
        for word, x in sentjax.read_lexicon(TEST_LEXICON.value).items()
        if word[:6] not in seed_prefixes
    }
    vocabulary = set(model.get_vocabulary(corpus))
    triples = [
        t for t in map(str.split, ANTONYM_TRIPLES.split(",")) if set(t) <= vocabulary - set(seed_lexicon)
    ]
    print(corpus, "and", len(triples), "antonym pairs outside the lexicon")

    def compute_scores(vectors: Vectors) -> dict[str, float]:
        vectors = vectors.replace(counts=corpus.counts[: len(vectors)])
        scores = {name: evaluation.similarity(vectors, name) for name in ("ws353", "scws")} | {
            "polarity": evaluation.word_polarity(vectors, test_lexicon),
            "rare": evaluation.word_polarity(vectors, test_lexicon, under=20),
            "flipped": evaluation.opposite_neighbors(vectors, test_lexicon),
            "probe": evaluation.sentence_polarity(vectors, corpus, held_out)["accuracy"],
        }
        return {name: 100 * score.value for name, score in scores.items()} | {
            "great near good": is_neighbor(vectors, "good", "great"),
            "bad near good": is_neighbor(vectors, "good", "bad"),
            "likes near": sum(is_neighbor(vectors, word, synonym) for word, synonym, _ in triples),
            "opposites near": sum(is_neighbor(vectors, word, antonym) for word, _, antonym in triples),
        }

    for name, runs in generate_variants(corpus, model):
        results = list(map(compute_scores, runs))
        means = (f"{column} {np.mean([result[column] for result in results]):.1f}" for column in results[0])
        print(f"{name:<21}", *means, sep="  ", flush=True)


if __name__ == "__main__":
    app.run(main)

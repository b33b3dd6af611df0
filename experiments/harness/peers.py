"""Trains gensim or fastText on a text file and writes word2vec text format. Called by benchmark.py.

python experiments/harness/peers.py gensim texts.txt vectors.txt '{"vector_size": 100}'

It parses no flags and imports only the peer, so that the measured time has no harness overhead.
"""

import json
import sys
from typing import Any


def run_gensim(corpus_path: str, output_path: str, settings: dict[str, Any]) -> None:
    from gensim.models import Word2Vec

    Word2Vec(corpus_file=corpus_path, **settings).wv.save_word2vec_format(output_path)


def run_fasttext(corpus_path: str, output_path: str, settings: dict[str, Any]) -> None:
    import fasttext

    model = fasttext.train_unsupervised(corpus_path, verbose=0, **settings)
    with open(output_path, "w", encoding="utf-8") as file:
        for word in model.words:
            print(word, *(f"{x:.5g}" for x in model[word].tolist()), file=file)


if __name__ == "__main__":
    {"gensim": run_gensim, "fasttext": run_fasttext}[sys.argv[1]](
        sys.argv[2], sys.argv[3], json.loads(sys.argv[4])
    )

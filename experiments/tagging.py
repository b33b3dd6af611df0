"""Speed and accuracy of the English tagger.

python experiments/tagging.py --data=reviews.csv --conllu=en_ewt-ud-test.conllu
"""

import time

import conllu
import numpy as np
from absl import app, flags

from sentjax.corpus import Corpus, read_corpus
from sentjax.text.io.files import read_text
from sentjax.text.tagging import FILE_TAGS, OTHER, POS_CLASSES

DATA = flags.DEFINE_string("data", None, "Untagged English texts, for measuring speed.")
TOKENIZER = flags.DEFINE_enum("tokenizer", "auto", ["auto", "whitespace"], "The tokenizer for --data.")
CONLLU = flags.DEFINE_string("conllu", None, "An English treebank, for measuring accuracy.")
COLUMN = flags.DEFINE_enum("column", "xpos", ["xpos", "upos"], "The treebank's tags: Penn or universal.")


def report_speed(path: str, tokenizer: str) -> None:
    corpus = read_corpus(path, tokenizer=tokenizer, language="en", label_column="none")
    start = time.perf_counter()
    token_count = len(corpus.tags)
    seconds = time.perf_counter() - start
    print(
        f"{token_count:,} tokens in {seconds:.1f} s with the model's loading: "
        f"{token_count / seconds:,.0f} tokens/s"
    )


def report_accuracy(path: str, column: str) -> None:
    """Tags the treebank's gold tokens, and scores those that the tokenizer keeps, excluding punctuation."""
    sentences = [
        [word for word in sentence if isinstance(word["id"], int)]
        for sentence in conllu.parse(read_text(path))
    ]
    corpus = Corpus.from_texts(([word["form"] for word in sentence] for sentence in sentences), language="en")
    scored_words = [
        word for sentence in sentences for word in sentence if corpus.tokenizer.keeps_piece(word["form"])
    ]
    gold = np.array([FILE_TAGS.get(word[column], OTHER) for word in scored_words])
    is_correct = gold == corpus.tags
    print("class\ttokens\trecall")
    for tag_id in np.unique(gold):
        print(
            f"{POS_CLASSES[tag_id]}\t{np.sum(gold == tag_id)}\t{100 * is_correct[gold == tag_id].mean():.1f}"
        )
    print(f"all\t{len(gold)}\t{100 * is_correct.mean():.1f}")


def main(argv: list[str]) -> None:
    if argv[1:] or not (DATA.value or CONLLU.value):
        raise app.UsageError("Pass --data, --conllu or both.")
    if DATA.value:
        report_speed(DATA.value, TOKENIZER.value)
    if CONLLU.value:
        report_accuracy(CONLLU.value, COLUMN.value)


if __name__ == "__main__":
    app.run(main)

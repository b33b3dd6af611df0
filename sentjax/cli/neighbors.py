"""List the words nearest to each word, with their cosines.

sentjax neighbors run good bad

The vectors are a directory from `sentjax train`, or a word2vec, GloVe or .vec file.
"""

from dataclasses import dataclass

from absl.flags import FlagValues

from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.vectors import load


@dataclass(frozen=True)
class NeighborsFlags:
    topn: int = option(10, "The number of neighbours to list.", low=1)
    encoding: str | None = option(None, "The encoding of a vector file, if it is not UTF-8.")

    def __post_init__(self) -> None:
        check_options(self)


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, NeighborsFlags)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if len(arguments) < 2:
        raise InputError("pass the vectors and at least one word: sentjax neighbors run good")
    flags, (path, *words) = build_from_flags(flag_values, NeighborsFlags), arguments
    vectors = load(path, encoding=flags.encoding)
    for word, neighbors in zip(words, vectors.most_similar_batch(words, topn=flags.topn), strict=True):
        title = word if word in vectors else f"{word} (not in the vocabulary: guessed from its spelling)"
        print(title, *(f"  {cosine:6.3f}  {neighbor}" for neighbor, cosine in neighbors), sep="\n")

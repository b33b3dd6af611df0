"""Tokenise and tag a file once. The directory is then a valid --data for any number of runs.

sentjax prepare --data=reviews.csv --out=prepared
"""

from dataclasses import asdict, dataclass

from absl.flags import FlagValues

from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags, reject_positional_arguments
from sentjax.corpus import CorpusOptions, read_corpus
from sentjax.utils.options import option
from sentjax.utils.storage import check_destination


@dataclass(frozen=True)
class PrepareFlags:
    data: str = option(None, "A file of texts, or a directory for each class. Required.")
    out: str = option(None, "The directory to write. Required.")
    overwrite: bool = option(False, "Replace a corpus that is already in --out.")
    tags: bool = option(True, "Tag parts of speech, which only pswv needs; --notags skips that.")


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, PrepareFlags, CorpusOptions)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    reject_positional_arguments(arguments)
    flags = build_from_flags(flag_values, PrepareFlags)
    check_destination(flags.out, flags.overwrite, "corpus")
    corpus = read_corpus(flags.data, **asdict(build_from_flags(flag_values, CorpusOptions)))
    corpus.save(flags.out, flags.overwrite, flags.tags)
    print(f"Saved {corpus} in {flags.out}")

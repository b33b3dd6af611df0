"""Mark each word of some texts as positive (P), negative (N) or neither (O), in its context.

sentjax tag labeller --data=new.csv --out=tags.tsv

The directory is a labeller that `sentjax lexicon --method=bilstm` saved.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from absl.flags import FlagValues

from sentjax.cli.destinations import check_output
from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags, reject_positional_arguments
from sentjax.lexicon import write_table
from sentjax.text.io.read_options import ColumnKeys, create_text_column_option
from sentjax.utils.errors import InputError
from sentjax.utils.options import option
lazy from sentjax.cli.runtime import enable_compilation_cache
lazy from sentjax.induction.dynamic import load_labeller

HEADER = ["row", "sentence", "word", "tag", "positive", "negative"]


@dataclass(frozen=True)
class TagFlags:
    data: str = option(None, "A file of texts, or of CoNLL-U parses. Required.")
    out: str = option(None, "The table to write, with a line for each word. Required.")
    overwrite: bool = option(False, "Replace --out if it exists.")
    text_column: ColumnKeys = create_text_column_option()
    encoding: str | None = option(None, "The file's encoding, such as gb18030. Detected if not given.")
    parser: str | None = option(None, "A spaCy model; by default the file's own parses, else the labeller's.")


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, TagFlags)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("pass the labeller's directory: sentjax tag DIR --data=FILE --out=FILE")
    reject_positional_arguments(arguments[1:])
    flags = build_from_flags(flag_values, TagFlags)
    check_output(flags.out, flags.overwrite)

    enable_compilation_cache()
    labeller = load_labeller(arguments[0])
    texts = labeller.tag_file(
        flags.data, text_column=flags.text_column, encoding=flags.encoding, parser=flags.parser
    )
    counts: Counter[str] = Counter()

    def generate_rows() -> Iterator[list[object]]:
        for row_number, text in enumerate(texts, 1):
            for word, tag, positive, negative, sentence in text:
                counts[tag] += 1
                yield [row_number, sentence, word, tag, round(positive, 3), round(negative, 3)]

    write_table(flags.out, HEADER, generate_rows(), flags.overwrite)
    print(f"Tagged {counts.total():,} words, {counts['P']:,} as P and {counts['N']:,} as N, in {flags.out}")

"""Write vectors in another tool's format.

sentjax export run --format=word2vec --out=vectors.txt

The vectors are a directory from `sentjax train`, or a word2vec, GloVe or .vec file.
"""

from dataclasses import dataclass

from absl.flags import FlagValues

from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags
from sentjax.utils.errors import InputError
from sentjax.utils.options import option
from sentjax.utils.storage import check_file_destination
from sentjax.vectors import FORMATS, load


@dataclass(frozen=True)
class ExportFlags:
    out: str = option(None, "The file to write. Required.")
    format: str | None = option(None, f"{'|'.join(FORMATS)}. By default word2vec, and binary for a .bin.")
    overwrite: bool = option(False, "Replace --out if it exists.")
    encoding: str | None = option(None, "The encoding of the input vector file, if it is not UTF-8.")


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, ExportFlags)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if len(arguments) != 1:
        raise InputError("pass one set of vectors: sentjax export run --out=vectors.txt")
    flags = build_from_flags(flag_values, ExportFlags)
    check_file_destination(flags.out, flags.overwrite)
    vectors = load(arguments[0], encoding=flags.encoding)
    vectors.export(flags.out, flags.format, flags.overwrite)
    print(f"Wrote {len(vectors):,} vectors to {flags.out}")

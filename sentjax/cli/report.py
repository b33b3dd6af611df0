"""Write one HTML page about one or several runs. It works offline.

sentjax report run --out=report.html
sentjax report run other.vec --data=reviews.csv --test_data=held_out.csv --out=report.html

The runs are directories from `sentjax train`, or word2vec, GloVe or .vec files.
Test texts and words that they were trained on are excluded from the scores.
"""

from dataclasses import dataclass
from pathlib import Path

from absl.flags import FlagValues

from sentjax.cli.destinations import check_output
from sentjax.cli.flag_parsing import (
    build_from_flags,
    define_dataclass_flags,
    get_passed_fields,
    rewrite_parameters_as_flags,
)
from sentjax.corpus import CorpusOptions
from sentjax.utils.errors import InputError
from sentjax.utils.options import option
lazy from sentjax.report import build_report


@dataclass(frozen=True)
class ReportFlags:
    out: str = option(None, "The HTML file to write. Required.")
    data: str | None = option(
        None, "Texts to quote as examples. Labelled ones not trained on are scored too."
    )
    test_data: str | None = option(None, "Labelled texts to score the predictions on. They are not quoted.")
    lexicon: str | None = option(None, "The words to test the vectors on, in place of VADER, MPQA and NRC.")
    words: int = option(30_000, "The number of each run's most frequent words in the search box.")
    overwrite: bool = option(False, "Replace --out if it exists.")


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, ReportFlags, CorpusOptions)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("pass at least one set of vectors: sentjax report run --out=report.html")
    flags, options = build_from_flags(flag_values, ReportFlags), get_passed_fields(flag_values, CorpusOptions)
    check_output(flags.out, flags.overwrite)
    paths = list(dict.fromkeys(arguments))
    names = [Path(path).absolute().name for path in paths]  # the report omits parent directories
    report = build_report(
        dict(zip(names if len(set(names)) == len(paths) else paths, paths, strict=True)),
        data=flags.data,
        test_data=flags.test_data,
        lexicon=flags.lexicon,
        words=flags.words,
        **options,
    )
    report.save(flags.out, flags.overwrite)
    for note in report.notes:
        print(rewrite_parameters_as_flags(note, flag_values))
    print(f"Wrote {flags.out}")

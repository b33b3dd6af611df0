"""Build a sentiment lexicon for the domain of some texts, from their labels, from seed words or from both.

sentjax lexicon --data=reviews.csv --out=lexicon.tsv
"""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from absl.flags import FlagValues

from sentjax.cli.destinations import check_output
from sentjax.cli.flag_parsing import (
    build_from_flags,
    define_dataclass_flags,
    get_passed_fields,
    reject_positional_arguments,
)
from sentjax.corpus import CorpusOptions
from sentjax.induction.options import InductionOptions, LabellerOptions
from sentjax.induction.pipeline import InductionResult, run_induction
from sentjax.induction.sopmi import Candidate, SopmiOptions
from sentjax.lexicon import write_table
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.utils.storage import check_destination
lazy from sentjax.cli.runtime import enable_compilation_cache

OPTION_CLASSES = InductionOptions, CorpusOptions, SopmiOptions, LabellerOptions
MAX_PRINTED_WORDS = 12


@dataclass(frozen=True)
class LexiconFlags:
    data: str = option(
        None, "A file of texts, a directory for each class, or a prepared directory. Required."
    )
    out: str = option(None, "The lexicon to write: TSV, or CSV for Excel if it ends in .csv. Required.")
    format: Literal["tsv", "vader"] = option("tsv", "vader writes a file for vaderSentiment.")
    overwrite: bool = option(False, "Replace the outputs if they exist.")
    candidates_out: str | None = option(
        None, "sopmi: a table of all candidates, and the filter that dropped each."
    )
    labeller_out: str | None = option(
        None, "bilstm: a directory for the labeller, which `sentjax tag` takes."
    )

    def __post_init__(self) -> None:
        check_options(self)


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, LexiconFlags, *OPTION_CLASSES)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    reject_positional_arguments(arguments)
    flags, options = (
        build_from_flags(flag_values, LexiconFlags),
        build_from_flags(flag_values, InductionOptions),
    )
    _check_destinations(flags, options)
    if options.method != "sopmi":
        enable_compilation_cache()
    induced = run_induction(flags.data, **get_passed_fields(flag_values, *OPTION_CLASSES))
    induced.lexicon.save(flags.out, flags.overwrite, flags.format)
    if flags.candidates_out and induced.candidates:
        rows = ([round(x, 4) if isinstance(x, float) else x for x in row] for row in induced.candidates)
        write_table(flags.candidates_out, Candidate._fields, rows, flags.overwrite)
    if flags.labeller_out and induced.labeller:
        induced.labeller.save(flags.labeller_out, flags.overwrite)
    _print_new_words(induced)
    print(f"Saved {len(induced.lexicon):,} words in {flags.out}")


def _check_destinations(flags: LexiconFlags, options: InductionOptions) -> None:
    for flag, method in ("candidates_out", "sopmi"), ("labeller_out", "bilstm"):
        if getattr(flags, flag) and options.method != method:
            raise InputError(f"--{flag} needs --method={method}")
    for path in filter(None, [flags.out, flags.candidates_out]):
        check_output(path, flags.overwrite)
    if flags.labeller_out:
        check_destination(flags.labeller_out, flags.overwrite, "labeller")


def _print_new_words(induced: InductionResult) -> None:
    new_entries = [
        (word, score)
        for word, score in induced.lexicon.items()
        if not induced.seeds.get(word) and induced.lexicon.counts.get(word) != 0
    ]
    for name, sign in ("positive", 1), ("negative", -1):
        if words := list(
            islice((word for word, score in new_entries[::sign] if sign * score > 0), MAX_PRINTED_WORDS)
        ):
            print(f"Most {name}{', seeds aside' if induced.seeds else ''}: {', '.join(words)}")

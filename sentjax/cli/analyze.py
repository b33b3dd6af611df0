"""Find what texts praise and complain about, compare their groups, and write a report that anyone can read.

sentjax analyze --data=reviews.csv --group_column=brand --out=analysis
"""

from dataclasses import asdict, dataclass
from pathlib import Path

from absl.flags import FlagValues

from sentjax.analysis import Analysis, AnalysisOptions, analyze
from sentjax.analysis.result import TABLE_NAMES
from sentjax.cli.destinations import check_output
from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags, reject_positional_arguments
from sentjax.utils.options import option
from sentjax.utils.paths import parse_local_path
from sentjax.utils.storage import open_atomic_file
lazy from sentjax.report.analysis_report import analysis_page
lazy from sentjax.report.profiles import plot_profiles

_PLOT_NAMES = ("summary", "categories", "positive_words", "negative_words")
_OUTPUT_FILES = (
    "report.html",
    *(f"{name}.tsv" for name in TABLE_NAMES),
    *(f"{name}.png" for name in _PLOT_NAMES),
)


@dataclass(frozen=True)
class AnalyzeFlags:
    data: str = option(None, "A file of texts, or a directory for each group. Required.")
    out: str | None = option(
        None, "The directory for report.html, tables and plots. Without it, only a summary is printed."
    )
    overwrite: bool = option(False, "Replace the report, tables and plots that are already in --out.")
    run: str | None = option(
        None, "A directory from sentjax train, whose scorer is used. Default: the lexicon."
    )
    topics: str | None = option(
        None,
        "A file of your own topics, one per line, such as 'bag: luggage'. Default: discovered in the texts.",
    )
    lexicon: list[str] | None = option(
        None,
        "A name such as nrc or dutir, a file (LIWC's .dic too) or a directory; repeat it to merge several. "
        "Default: vader, or chinese for Chinese texts.",
        repeatable=True,
    )


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, AnalyzeFlags, AnalysisOptions)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    reject_positional_arguments(arguments)
    flags = build_from_flags(flag_values, AnalyzeFlags)
    for name in _OUTPUT_FILES if flags.out else ():
        check_output(Path(flags.out, name), flags.overwrite)
    options = asdict(build_from_flags(flag_values, AnalysisOptions))
    analysis = analyze(flags.data, run=flags.run, lexicon=flags.lexicon, topics=flags.topics, **options)
    if flags.out:
        _save_outputs(
            analysis, parse_local_path(flags.data).name, parse_local_path(flags.out), flags.overwrite
        )
    print(analysis)
    if flags.out:
        print(f"Saved in {flags.out}: open report.html in a browser")


def _save_outputs(analysis: Analysis, title: str, directory: Path, overwrite: bool) -> None:
    is_rerun = all((directory / f"{name}.tsv").exists() for name in ("measures", "words", "texts"))
    analysis.save(directory, overwrite)
    analysis_page(analysis, title).save(directory / "report.html", overwrite)
    figures = plot_profiles(analysis)
    for name, figure in figures.items():
        with open_atomic_file(directory / f"{name}.png", overwrite) as file:
            figure.savefig(file, format="png")
    written_stems = {"report", *analysis.get_tables(), *figures}
    for path in (directory / name for name in _OUTPUT_FILES if is_rerun):
        if path.stem not in written_stems:  # stale output of the previous run
            path.unlink(missing_ok=True)

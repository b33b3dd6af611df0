"""Reproduces docs/results/analysis.md: essays by school grade, and Chinese comments by star rating.

python experiments/essays.py --out=results
"""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
from absl import app, flags

from sentjax import analyze
from sentjax.analysis import Analysis
from sentjax.analysis.intervals import estimate_rate
from sentjax.report.profiles import plot_measures
from sentjax.text.datasets import get_dataset_file
from sentjax.utils.storage import open_atomic_file

OUTPUT_DIRECTORY = flags.DEFINE_string("out", "results", "The output directory for essays.png.")
SAMPLE_COUNT = flags.DEFINE_integer(
    "samples", 2000, "The number of samples for estimating interval coverage."
)

PASSWORD = b"ellipse_test"  # published in the corpus's README


def read_essays() -> list[dict[str, str]]:
    with zipfile.ZipFile(get_dataset_file("ellipse", "ELLIPSE_Final_github_test.zip")) as archive:
        content = archive.read("ELLIPSE_Final_github_test.csv", PASSWORD)
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def report_coverage(analysis: Analysis, sample_size: int) -> None:
    """Prints how often the interval from `sample_size` essays covers the population's positive-word rate."""
    word_counts = analysis.texts.words
    positive_counts = np.rint(analysis.texts.values["positive"] * word_counts / 100)
    population_rate, is_covered = 100 * positive_counts.sum() / word_counts.sum(), []
    for sample in np.random.default_rng(0).integers(len(word_counts), size=(SAMPLE_COUNT.value, sample_size)):
        value, low, high = estimate_rate(positive_counts[sample], word_counts[sample])
        binomial_margin = 1.96 * np.sqrt(value * (100 - value) / word_counts[sample].sum())
        is_covered.append([low <= population_rate <= high, abs(value - population_rate) <= binomial_margin])
    coverage, binomial_coverage = 100 * np.mean(is_covered, axis=0)
    print(
        f"{sample_size} essays: {coverage:.1f}% of our intervals hold the rate, "
        f"and {binomial_coverage:.1f}% of binomial ones"
    )


def main(_: list[str]) -> None:
    essays = read_essays()
    texts, grades = ([essay[column] for essay in essays] for column in ("full_text", "grade"))
    by_grade = analyze(texts, grades)
    print(f"ELLIPSE by grade\n{by_grade}\n\nWith NRC\n{analyze(texts, grades, lexicon='nrc')}\n")
    with open_atomic_file(Path(OUTPUT_DIRECTORY.value, "essays.png"), overwrite=True) as file:
        plot_measures(by_grade).savefig(file, format="png", dpi=90)
    for sample_size in (10, 100):
        report_coverage(by_grade, sample_size)
    print(f"\nDouban by star\n{analyze(get_dataset_file('douban_movies', 'Line_Walker.csv'))}")


if __name__ == "__main__":
    app.run(main)

"""Evaluates scorers on negation, degree modifiers and counterfactual edits.

python experiments/sentences.py --sources=run,lexicon.tsv,vader --pairs=paired.tsv --everyday=sentences.csv
python experiments/sentences.py --sources=chinese --valences=cvap.tsv

Pairs are reviews, each followed by a rewrite that flips its label ("Learning the Difference that Makes a
Difference with Counterfactually-Augmented Data"). Valences are human ratings of Chinese phrases with a
negator or a degree word ("Chinese EmoBank"). Everyday sentences have the columns `text` and `right`, which is
positive, negative or "not negative".
"""

import numpy as np
import polars as pl
from absl import app, flags

from sentjax import load_scorer
from sentjax.evaluation import predict

SOURCES = flags.DEFINE_list("sources", None, "The run directories and lexicons to evaluate.", required=True)
PAIRS_FILE = flags.DEFINE_string("pairs", None, "A TSV with the columns Sentiment and Text.")
VALENCES_FILE = flags.DEFINE_string("valences", None, "A TSV with the columns Phrase and Valence_Mean.")
EVERYDAY_FILE = flags.DEFINE_string("everyday", None, "A CSV with the columns text and right.")


def main(_: list[str]) -> None:
    for source in SOURCES.value or ():
        scorer, summaries = load_scorer(source), []
        if PAIRS_FILE.value:
            table = pl.read_csv(PAIRS_FILE.value, separator="\t")
            labels = np.array([prediction.label for prediction in predict(scorer, table["Text"])])
            is_correct = labels == table["Sentiment"].str.to_lowercase().to_numpy()
            summaries.append(f"both sides of a pair right {is_correct.reshape(-1, 2).all(axis=1).mean():.1%}")
        if VALENCES_FILE.value:
            table = pl.read_csv(VALENCES_FILE.value, separator="\t")
            correlation = np.corrcoef(scorer.polarity(table["Phrase"]), table["Valence_Mean"])[0, 1]
            summaries.append(f"correlation with people's valences {correlation:.2f}")
        if EVERYDAY_FILE.value:
            table = pl.read_csv(EVERYDAY_FILE.value)
            accepted_by_text = [
                ("positive", "neutral") if expected == "not negative" else (expected,)
                for expected in table["right"]
            ]
            matches = [
                prediction.label in accepted_labels
                for prediction, accepted_labels in zip(
                    predict(scorer, table["text"]), accepted_by_text, strict=True
                )
            ]
            summaries.append(f"everyday sentences right {sum(matches)} of {len(matches)}")
        print(f"{source}: {'; '.join(summaries)}")


if __name__ == "__main__":
    app.run(main)

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from support import generate_reviews

from sentjax import SentimentClassifier

TEXTS, STARS = map(
    list, zip(*(row for row in zip(*generate_reviews(200), strict=True) if row[1] in (1, 5)), strict=True)
)


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1), (1, 0), (False, True), ("rejected", "liked"), (1, 5), (7.5, 2.5)]
)
def test_predict_returns_the_original_labels(low, high):
    labels = [high if stars == 5 else low for stars in STARS]
    classifier = SentimentClassifier().fit(TEXTS, labels)
    queries = ["the plot was awful", "the plot was superb"]
    assert classifier.predict(queries).tolist() == [low, high]
    assert classifier.classes_.tolist() == sorted([low, high])
    assert classifier.classes_[classifier.predict_proba(queries).argmax(axis=1)].tolist() == [low, high]


def test_cross_validation_and_pickling_with_missing_values():
    table = pd.DataFrame({"review": [None, *TEXTS]})
    assert cross_val_score(SentimentClassifier(), table, [5, *STARS], cv=2).min() > 0.9
    classifier = pickle.loads(pickle.dumps(SentimentClassifier().fit(table, [5, np.nan, *STARS[1:]])))
    assert classifier.predict(["not good", ""])[0] == 1
    assert classifier.scorer_.explain("not good")[0].entry == "not good"

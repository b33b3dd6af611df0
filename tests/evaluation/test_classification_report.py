import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, f1_score

from sentjax.evaluation.classification_report import ClassificationReport


def test_metrics_and_table_match_precomputed_values():
    report = ClassificationReport(
        "Here", ("差", "好"), ("差", "好", "unknown"), np.array([[6, 1, 1], [1, 1, 0]])
    )
    assert (report.accuracy, report.baseline, report.recalls) == (0.7, 0.8, {"差": 0.75, "好": 0.5})
    assert str(report).split("\n")[-3:] == [
        "  label  texts  recall  as 差  as 好  as unknown",
        "  差         8   75.0%      6      1           1",
        "  好         2   50.0%      1      1           0",
    ]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_macro_f1_and_sign_accuracy_match_scikit_learn(pairs):
    true_grades, predicted_grades = np.array(pairs).T
    confusion = confusion_matrix(true_grades, predicted_grades, labels=range(5))
    report = ClassificationReport("", tuple("12345"), tuple("12345"), confusion, (-1, -1, 0, 1, 1))
    assert report.macro_f1 == pytest.approx(
        f1_score(true_grades, predicted_grades, labels=np.unique(true_grades), average="macro")
    )
    assert report.merge_by_sign().accuracy == pytest.approx(
        np.mean(np.sign(true_grades - 2) == np.sign(predicted_grades - 2))
    )

import pytest

from sentjax import InputError
from sentjax.lexicon import read_lexicon


def read_scores(tmp_path, scores):
    rows = "".join(f"w{index},{score}\n" for index, score in enumerate(scores))
    (tmp_path / "a.csv").write_text(f"word,score\n{rows}")
    return read_lexicon(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("inliers", "outliers"),
    [
        ([0.5, -0.7], [7]),
        ([3, -2, 5, -4] * 10, [-22]),
        ([0.5, -0.7] * 50, [45, 30, 8]),
        ([1, 5, 9] * 20, [-1]),
    ],
)
def test_outlier_score_is_rejected(tmp_path, inliers, outliers):
    with pytest.raises(InputError, match=f"line {len(inliers) + 2}: the score {outliers[0]} is far"):
        read_scores(tmp_path, inliers + outliers)


@pytest.mark.parametrize("scores", [[4, 1, -1], [5, 4, 3] + [2, -1] * 50, [0.9] + [0.01, -0.02] * 20])
def test_strong_score_is_not_an_outlier(tmp_path, scores):
    assert read_scores(tmp_path, scores)["w0"] == min(scores[0], 1)


def test_one_text_label_does_not_determine_the_neutral_score(tmp_path):
    with pytest.raises(InputError, match="neutral is unclear"):
        read_scores(tmp_path, [2, 5, 9, "positive"])


def test_accounting_notation_is_parsed_as_negative(tmp_path):
    assert list(read_scores(tmp_path, [0.5, "(0.25)", "0.75-"]).values()) == [0.5, -0.25, -0.75]

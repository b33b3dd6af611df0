import io
import warnings

import numpy as np
import pytest

from sentjax import Corpus, InputError, Vectors
from sentjax.evaluation import Score
from sentjax.report import figure_style, plot_accuracy_by_frequency, plot_losses, plot_scores, plot_word_map
from sentjax.report.examples import Example, find_examples

WORDS = [f"w{i}" for i in range(60)]
SIGNS = np.resize([1, -1], 60)


def get_label_texts(ticks):
    return [tick.get_text() for tick in ticks]


def test_losses_have_a_panel_for_each_term():
    first, second = (
        {"history": history}
        for history in ({"context": [3, 2]}, {"context": [5, 4, 1], "sentiment": [9, 8, 7]})
    )
    figure = plot_losses(
        {"_a": Vectors("x", [[1]], metadata=first), "b": Vectors("x", [[1]], metadata=second)}
    )
    curves = {axes.get_title(): [list(line.get_ydata()) for line in axes.lines] for axes in figure.axes}
    assert curves == {"context": [[3, 2], [5, 4, 1]], "sentiment": [[9, 8, 7]]}
    assert get_label_texts(figure.legends[0].texts) == ["_a", "b"]
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="no loss history"):
        plot_losses(Vectors("x", [[1]]))


def test_scores_are_drawn_with_error_bars():
    (axes,) = plot_scores({"first": {"a": Score(0.5, 0.25, 0.75)}, "second": {"a": Score()}}).axes
    assert get_label_texts(axes.get_yticklabels()) == ["first", "second"]
    assert axes.collections[0].get_segments()[0].tolist() == [[25, 0], [75, 0]]
    assert axes.get_xlim() == (0, 100)


@pytest.mark.parametrize(
    ("counts", "bands"), [(np.arange(60, 0, -1), ["1–30", "31–60"]), (None, ["31–60", "1–30"])]
)
def test_accuracy_increases_when_only_frequent_words_encode_polarity(counts, bands):
    vectors = Vectors(WORDS, (SIGNS * (np.arange(60) < 30))[:, None], counts=counts)
    (axes,) = plot_accuracy_by_frequency(vectors, dict(zip(WORDS, SIGNS, strict=True))).axes
    assert get_label_texts(axes.get_xticklabels()) == [f"{band}\n30 words" for band in bands]
    rare, common = axes.lines[0].get_ydata()
    assert rare <= 60 < common == 100


def test_word_map_preserves_nearest_neighbor_polarity():
    matrix = np.random.default_rng(0).normal(SIGNS[:, None], 0.2, (60, 5))
    dots = plot_word_map(Vectors(WORDS, matrix, polarities=SIGNS), words=50).axes[0].collections[0]
    coordinates, signs = np.asarray(dots.get_offsets()), dots.get_array()
    nearest = np.linalg.norm(coordinates - coordinates[:, None], axis=2).argsort()[:, 1]
    assert len(coordinates) == 50
    assert (signs[nearest] == signs).all()


def plot_word_bars(words):
    figure = figure_style.create_figure(3, 2)
    figure.subplots().barh(words, 1)
    return figure_style.finalize_figure(figure)


def test_dollar_signs_are_not_parsed_as_mathtext():
    figure = plot_word_bars(["$\\frac{$"])
    figure.savefig(io.BytesIO())
    assert get_label_texts(figure.axes[0].get_yticklabels()) == ["$\\frac{$"]


def test_chinese_is_drawn_with_no_glyph_missing():
    if not figure_style._find_chinese_font():
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings(record=True, action="always") as caught:
        plot_word_bars(["好吃"]).savefig(io.BytesIO())
    assert not [warning for warning in caught if "Glyph" in str(warning.message)]


def test_missing_font_error_names_the_package(monkeypatch):
    monkeypatch.setattr(figure_style, "_CHINESE_FONTS", ())
    with pytest.raises(InputError, match="好吃.*fonts-noto-cjk"):
        plot_word_bars(["好吃"])


def test_examples_match_whole_tokens_and_preserve_the_original_text(tmp_path):
    texts = ["A book.", "It's OK!", "不好意思", "味道很好", "far " * 50 + "ok" + " away" * 50]
    path = tmp_path / "texts.txt"
    path.write_text("\n".join(texts), "utf-8")
    examples = find_examples(["ok", "好", "absent"], path, Corpus.from_texts(texts))
    assert examples["ok"][0] == Example("It's ", "OK", "!", None)
    assert examples["ok"][1] == Example("… " + "far " * 17, "ok", " away" * 13 + " …", None)
    assert (examples["好"], examples["absent"]) == ([Example("味道很", "好", "", None)], [])

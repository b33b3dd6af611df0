import io
import warnings

import pytest

from sentjax import Lexicon, analyze
from sentjax.report import figure_style
from sentjax.report.profiles import plot_measures, plot_top_words
from sentjax.utils.errors import InputError

LEXICON = Lexicon({"good": 1, "fine": 0.5, "bad": -1, "好": 1})


def test_bar_widths_equal_rates_and_labels_are_not_mathtext():
    analysis = analyze(["good good fine bad", "good day"], ["$\\frac$", "b"], lexicon=LEXICON)
    figure = plot_measures(analysis, ["positive", "emotional tone"])
    assert [bar.get_width() for bar in figure.axes[0].patches] == [75, 50]
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["$\\frac$ (1)", "b (1)"]
    figure.savefig(io.BytesIO(), format="png")
    first, _ = plot_top_words(analysis).axes
    assert [label.get_text() for label in first.get_yticklabels()] == ["good", "fine"]
    assert [bar.get_width() for bar in first.patches] == [50, 25]
    with pytest.raises(InputError, match="`measures` must be one or more of tone, emotional tone"):
        plot_measures(analysis, ["joy"])


def test_only_the_largest_groups_are_drawn_with_a_truncation_note():
    groups = [*range(40), 39]
    figure = plot_measures(analyze(["good"] * 41, groups, lexicon=LEXICON), ["positive"])
    assert figure.axes[0].get_yticklabels()[-1].get_text() == "39 (2)"
    assert "12 largest groups of 40" in figure.get_supxlabel().replace("\n", " ")


def test_chinese_is_drawn_or_a_missing_font_raises(monkeypatch):
    analysis = analyze(["很好"], ["力荐"], lexicon=LEXICON)
    if figure_style._find_chinese_font():
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # matplotlib warns about each missing glyph
            plot_top_words(analysis).savefig(io.BytesIO(), format="png")
    monkeypatch.setattr(figure_style, "_find_chinese_font", lambda: None)
    with pytest.raises(InputError, match="install Noto Sans CJK SC"):
        plot_top_words(analysis)

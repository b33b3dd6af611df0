"""The shared figure style: no pyplot, no mathtext in user strings, and a fallback font for Chinese.

figure = create_figure(6, 4)
figure.subplots().barh(words, counts, color=POSITIVE_COLOR)
return finalize_figure(figure)
"""

import io
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from sentjax.text.normalization import has_han
from sentjax.utils.errors import InputError

POSITIVE_COLOR, NEGATIVE_COLOR, NEUTRAL_COLOR = "#2166ac", "#d6452c", "#9aa0a6"  # colour-blind safe
TEXT_COLOR, GRID_COLOR = "#24292f", "#e4e7eb"

_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK JP",  # the one face of the collection that older matplotlib lists
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "Arial Unicode MS",
)


class NoFontError(InputError):
    """No installed font can draw a label."""


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks display a plain `Figure` only after pyplot has been used."""
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def create_figure(width: float, height: float) -> Figure:
    """Returns an empty figure with constrained layout, sized in inches. Call `finalize_figure` on it last."""
    return _Figure((width, height), dpi=120, layout="constrained")


def finalize_figure(figure: Figure) -> Figure:
    """Applies the shared style, disables mathtext (`$`), and adds a Chinese font if any text needs one."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(NEUTRAL_COLOR)
        axes.tick_params(color=NEUTRAL_COLOR)
        axes.set_axisbelow(True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_ticklabels(which="both")  # tick labels are populated lazily
    texts = figure.findobj(Text)
    chinese_texts = [text for text in texts if has_han(text.get_text())]
    font = _find_chinese_font() if chinese_texts else None
    if chinese_texts and not font:
        raise NoFontError(
            f"no installed font can draw {chinese_texts[0].get_text()!r:.30}: install Noto Sans CJK SC "
            "(on Debian, Ubuntu and Colab: apt-get install fonts-noto-cjk)"
        )
    for text in texts:
        if "\\mathdefault" not in text.get_text():  # matplotlib's tick labels on a logarithmic axis
            text.set_parse_math(False)
        if font:
            text.set_fontfamily([*text.get_fontfamily(), font])
    return figure


def _find_chinese_font() -> str | None:
    manager = font_manager.fontManager
    if set(manager.get_font_names()).isdisjoint(_CHINESE_FONTS):
        # matplotlib caches its font list, so it misses fonts that were installed later.
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
            with suppress(OSError, RuntimeError):  # an unsupported font format
                manager.addfont(path)
    installed = manager.get_font_names()
    return next((name for name in _CHINESE_FONTS if name in installed), None)

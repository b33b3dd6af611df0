"""The options of `analyze`."""

from dataclasses import dataclass

from sentjax.text.io.read_options import ColumnKeys, create_text_column_option
from sentjax.text.language import LanguageChoice
from sentjax.utils.options import check_options, option


@dataclass(frozen=True)
class AnalysisOptions:
    group_column: str | None = option(
        None, "The column of group names; none for a single group. Default: the file's labels."
    )
    date_column: str | None = option(None, "The column of dates, for a trend.")
    text_column: ColumnKeys = create_text_column_option()
    label_column: str | None = option(
        None, "The column of ratings or labels, if it is not detected; none to ignore the labels."
    )
    label_scale: str | None = option(
        None, "The labels from most negative to most positive, as bad,fair,good or 1-5. Default: inferred."
    )
    encoding: str | None = option(None, "The file's encoding, such as gb18030. Detected if not given.")
    language: LanguageChoice = option("auto", "Selects the default lexicon and the measures.")
    max_topics: int = option(
        30, "The maximum number of topics to discover, if `topics` is not given.", low=0, high=200
    )
    min_score: float | None = option(
        None,
        "The minimum absolute score for a word to count as polar. Default: 0.1, or 0.3 if induced.",
        low=0,
        high=1,
    )
    negation: bool = option(True, "Count 'not good' as negative; `negation=False` counts words as LIWC does.")
    top: int = option(20, "The number of positive and of negative words listed per group.", low=1, high=1000)

    def __post_init__(self) -> None:
        check_options(self)

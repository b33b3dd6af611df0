"""Patterns for common column names, and helpers that normalise and deduplicate names."""

import re
from collections.abc import Sequence
from itertools import count

TEXT = re.compile(
    r"(review|full|tweet|comment|sentiment)?(text|body|content)s?"
    r"|(review|comment|sentence|tweet|message|phrase|document)s?|feedback"
    r"|(评论|评价|微博)?(内容|文本|正文)|评论|短评|句子"
)
# Names of either the text column or an additional free-text column, such as a seller's response.
SECONDARY_TEXT = re.compile(
    r"(customer|user|guest|open|free|other|additional)?"
    r"(answer|response|remark|note|opinion|verbatim|description|post|caption|reason|suggestion"
    r"|comment|review|feedback|text)s?|评价|意见|建议|留言|回答|反馈|备注"
)
TITLE = re.compile(r"(reviews?|comment|post)?(title|headline|summary|subject)|(评论|评价)?标题")
LABEL = re.compile(
    r".*(label|rating|sentiment|polarity|emotion)s?|(review|sentiment)?(score|star)s?|class|target|overall"
    r"|标签|情感|情绪|情感倾向|极性|评分|星级"
)
INDEX = re.compile(r"|id|idx|index|no|row|unnamed0|序号|编号")
# Metadata of a text: its author, location, time or subject.
METADATA = re.compile(
    r"\w{0,12}name|(author|user|customer|reviewer|respondent|product|item|order)(id)?"
    r"|city|country|location|address|email|url|date|time|timestamp|姓名|昵称|用户名?|作者|商品|城市|时间|日期"
)


def normalize_column_name(name: str) -> str:
    """Returns the first 200 characters of `name`, case-folded and with only letters and digits."""
    return re.sub(r"[\W_]", "", name[:200].casefold())


def matches_name(name: str | None, *patterns: re.Pattern[str]) -> bool:
    """Whether the normalised `name` fully matches any of `patterns`."""
    return name is not None and any(pattern.fullmatch(normalize_column_name(name)) for pattern in patterns)


def deduplicate_names(header: Sequence[str]) -> list[str]:
    """Returns a unique, non-blank name for each cell of `header`.

    An unnamed third column becomes `column_3`, and a second column named `text` becomes `text_2`.
    """
    names: dict[str, None] = {}
    for column_number, original_name in enumerate(header, 1):
        name = stem = original_name if original_name.strip() else f"column_{column_number}"
        suffixes = count(2)
        while name in names or (name != original_name and name in header):
            name = f"{stem}_{next(suffixes)}"
        names[name] = None
    return list(names)

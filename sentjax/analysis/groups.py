"""Group names: normalisation, sort order, and the variants that occur in texts."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from sentjax.text.io.label_words import EMOTIONS, GRADES
from sentjax.text.io.labels import normalize_label
from sentjax.text.io.ratings import parse_rating

TOTAL_GROUP_NAME, MISSING_GROUP_NAME = "all", "(no group)"
MAX_GROUPS = 10_000

_COMPANY_SUFFIX = re.compile(
    r"(?i)[ ,]+(air ?lines?|airways|inc|ltd|llc|plc|co|corp|company|group)\.?$|(航空|公司|集团)+$"
)


def normalize_group_name(cell: str) -> str:
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", " ".join(cell.split())) or MISSING_GROUP_NAME


def merge_and_sort_groups(groups: Iterable[str]) -> dict[str, list[str]]:
    """Maps each group to its case variants. Ratings sort ascending, and names naturally (9 before 10)."""
    case_variants: dict[str, list[str]] = {}
    for group in dict.fromkeys(groups):
        case_variants.setdefault(group.casefold(), []).append(group)
    return {
        names[0]: names for names in sorted(case_variants.values(), key=lambda names: _get_sort_key(names[0]))
    }


def select_largest_groups(sizes: Sequence[int] | np.ndarray, limit: int) -> np.ndarray:
    """Returns the indices of the `limit` largest `sizes`, in ascending index order."""
    return np.sort(np.argsort(-np.asarray(sizes), kind="stable")[:limit])


def are_sentiment_labels(groups: Sequence[str]) -> bool:
    """Whether most `groups` are ratings or emotions (4, good, joy), and so are not entity names."""
    labels = [normalize_label(group) for group in groups if group != MISSING_GROUP_NAME]
    return 2 * sum(
        label in GRADES or label in EMOTIONS or parse_rating(label) is not None for label in labels
    ) > len(labels)


def generate_name_variants(group: str) -> set[str]:
    """Returns the forms of `group` in texts: "United Airlines" is also "#unitedairlines" and "United"."""
    if group in (TOTAL_GROUP_NAME, MISSING_GROUP_NAME):
        return set()
    short_name = _COMPANY_SUFFIX.sub("", group)
    names = [
        group,
        short_name,
        *(f"{short_name} {suffix}" for suffix in ("airlines", "airways") if short_name.isascii()),
    ]
    return {variant for name in names for variant in (name, name.replace(" ", ""))}


def _get_sort_key(group: str) -> tuple:
    label = normalize_label(group)
    number = GRADES.get(label, parse_rating(label))
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), group.casefold())
    return group == MISSING_GROUP_NAME, number is None, number or 0, padded

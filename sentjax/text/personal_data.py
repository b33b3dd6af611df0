"""Removes e-mail addresses and phone, card and order numbers, which must never become tokens."""

import re

from sentjax.text.normalization import HAN_RANGES, normalize_letters

_DASHES = "\u2010-\u2015\u2212-"
_SEPARATOR = rf"[ \xa0\u3000(){_DASHES}]{{1,3}}"

# A fast pattern that matches every text with personal data. It must be valid in both `re` and Polars.
PREFILTER = rf"@|[0-9](?:(?:{_SEPARATOR}|\.)?[A-Za-z]{{0,5}}[0-9]){{4}}"
_matches_prefilter = re.compile(PREFILTER).search

_LETTER_OR_DIGIT = rf"[^\W{HAN_RANGES}]"
_LOCAL_PART = rf"(?:{_LETTER_OR_DIGIT}|[%+'-]){{1,64}}"
_HOST = rf"(?:{_LETTER_OR_DIGIT}|-)+"
_addresses = re.compile(
    rf"(?<!{_LETTER_OR_DIGIT}){_LOCAL_PART}(?:\.{_LOCAL_PART}){{0,5}}@{_HOST}\.(?=[A-Za-z0-9]*[A-Za-z]){_HOST}"
    rf"(?:\.(?![A-Z][a-z]|I\b){_HOST})*"  # exclude the start of the next sentence
)

# Quantifiers are bounded to avoid quadratic time on a long sequence of numbers.
_DATE = r"(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)?\d\d"
_AMOUNT = r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d+)?|\d{1,9}[.,]\d\d?|\d\.\d+"
_UNIT = r" ?(?:[元块塊万萬亿億円€£%]|(?i:dollars?|euros?|pounds|yuan|usd|eur|rmb|miles|km)\b)"
_PRICE_DIGITS = r"\d{1,3}(?:[ .]\d{3}){1,2}\b|\d{1,9}(?!\d)"
_PRICE = (
    rf"(?:(?<=[$€£¥])|(?<=[$€£¥] )|(?:EUR|USD|GBP|RMB|CNY|INR|Rs\.?) ?)(?:{_PRICE_DIGITS})"
    rf"|(?:{_PRICE_DIGITS})(?={_UNIT})"
)
_PRESERVED = rf"(?:{_DATE}|{_AMOUNT})(?![.{_DASHES}]?\d)|{_PRICE}|\d\d?[/:]\d\d?\b"
_CODE = rf"(?:[A-Z]{{1,5}}-)?[A-Za-z]*\d[A-Za-z\d]*(?:[{_DASHES}][A-Z]*\d[A-Za-z\d]*)*"
_COUNTRY_CODE = r"(?<=\+)\d{1,3} (?:\(0\) ?)?"
_DIGIT_GROUPS = (
    rf"(?:{_COUNTRY_CODE})?\d+(?:\.\d{{2,}}|{_SEPARATOR}(?!{_PRESERVED})\d{{2,}}){{1,15}}"
    rf"\b(?![{_DASHES}][A-Z]*\d)"
)
# `_PRESERVED` is tried first, so that it is not consumed as part of an adjacent phone number.
_numbers = re.compile(rf"(?<![A-Za-z\d])(?:{_PRESERVED}|(?P<code>{_DIGIT_GROUPS}|{_CODE}))", re.ASCII)

_YEAR = r"(?:1[5-9]|20)\d\d"
_is_non_personal = re.compile(
    rf"(?:\d\d?\D+)?{_YEAR}s?(?:\D+(?:{_YEAR}|\d\d)s?){{0,2}}|(?:{_YEAR}\D+)+{_YEAR}"
    r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?"  # 20240131
    r"|[1-9]\d{0,2}0{3,7}|[1-9]\d{0,2}(?:[ \xa0.]\d{3})?[ \xa0.]000"  # round amounts
    r"|[1-9]\d{0,4}0\D+[1-9]\d{0,3}00[a-z]*"  # 1500-2000
    r"|(?:(?:10|\d)\D+)+(?:10|\d)"  # ratings
    r"|\d{3,4}[xX]\d{3,4}p?"  # 1920x1080
    r"|23+|5+|6+"  # Chinese slang for laughter, crying and praise
).fullmatch
_ends_with_id_keyword = re.compile(
    r"(?:#|\b(?:order|invoice|ticket|ref|account|booking|tracking)(?: number| no\.?| id)?"
    r"|[单單]|[号號][码碼]?)(?: is|[是为為])?[ :#]*$",
    re.IGNORECASE,
).search
_is_grouped_number = re.compile(r"\d+(?:\W+\d+)+").fullmatch


def remove_personal_data(text: str) -> str:
    """Replaces each e-mail address and long number with a space. Keeps prices, years, dates and ratings."""
    if "@" in text:
        text = _addresses.sub(" ", text)
    if not _matches_prefilter(text):
        return text
    return _numbers.sub(lambda number: " " if _is_personal(number) else number[0], text)


def redact_for_display(text: str) -> str:
    """Removes personal data of any character width. A `text` without any is returned unchanged."""
    normalized = normalize_letters(text)
    return text if (cleaned := remove_personal_data(normalized)) == normalized else cleaned


def _is_personal(number: re.Match[str]) -> bool:
    code = number["code"] or ""
    digit_count = sum(map(str.isdigit, code))
    if digit_count < 5 or _is_non_personal(code):
        return False
    if digit_count >= (7 if _is_grouped_number(code) else 6):
        return True
    return bool(_ends_with_id_keyword(number.string, max(0, number.start() - 30), number.start()))

"""Parsing and comparing the text of one cell: numbers, units, dates and missing values."""

import math
import re
import unicodedata

_EXCEL_ERRORS = {
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!"),
    *("#field!", "#blocked!", "#busy!", "#connect!", "#unknown!", "#getting_data", "#python!"),
}
MISSING_MARKERS = {"", "?", "？", ".", "na", "n/a", "nan", "null", "<null>", "<na>", *_EXCEL_ERRORS}
#: In a declared categorical column, a marker such as NA is a category.
_DECLARED_MISSING_MARKERS = {"", "?", "<null>", *_EXCEL_ERRORS}

_INVISIBLE_CHARACTERS = re.compile("[\0\u200b\ufeff]")
_DECIMAL_COMMA_NUMBER = re.compile(r"[-+]?[\d.\s'’]*,\d+([eE][-+]?\d+)?")
_COMMA_GROUPED_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?")
_SPACE_GROUPED_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}([ '’]\d{3})+(\.\d*)?")
_GROUP_SEPARATORS = str.maketrans("", "", ", '’")
_SWAP_MARKS = str.maketrans(",.", ".,")
_NUMBER_WITH_UNIT = re.compile(
    r"(?P<sign>[-+]?) ?"
    r"(?P<prefix>[A-Z]{0,2}[$€£¥₹₽₩₺₫฿₪₴₦]|#|[A-Z]{3} |USD|EUR|GBP|CNY|RMB|JPY|CHF|Rs\.?|) ?"
    r"(?P<number>[-+]?(\d([\d.,'’ ]*\d)?|\.\d+)) ?"
    r"(?P<suffix>([^\d\s<>+.,:/()'’_-][^\d()]{0,6})?)"
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)|\d\d?([-/.])\d\d?\2\d{4}\b|\d\d?([-/])\d\d?\3\d\d\b|\d\d\.\d\d\.\d\d$"
    r"|[12]\d{3}(?:[-/]\d\d|[- ]?[qwm]\d\d?)$|\d\d?/[12]\d{3}$|\d{4}年\d\d?月"
    rf"|(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?[-/. ]*)?{_MONTH_NAME}[-/, ]*(?:\d\d?(?:st|nd|rd|th)?,? )?\d{{2,4}}\b",
    re.IGNORECASE,
)
_DATE_TOKEN = re.compile(rf"\d+|{'|'.join(_MONTHS)}", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:[.\d]* ?([ap])m)?", re.IGNORECASE)
#: Two-digit years below this are in the 2000s, as in POSIX strptime.
_CENTURY_PIVOT = 69
_MAX_QUOTED_LENGTH = 60


def normalize_text(text: str) -> str:
    """Remove padding and invisible characters, and compose accents (NFC)."""
    if not text.isascii() or "\0" in text:
        text = _INVISIBLE_CHARACTERS.sub("", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def get_spelling_key(text: str) -> str:
    """Return a key that is equal for Yes, YES and "yes.". Short codes keep their case, which tells Aa from AA."""
    text = unicodedata.normalize("NFKC", text)
    key = text.casefold().removesuffix(".")
    return key if len(key) > 2 or key == "no" else text


def get_value_key(text: str) -> str:
    """Return a key that is equal for f and F, for 0.5 and 0.50, and for True and 1."""
    number = {"true": 1.0, "false": 0.0}.get(text.casefold(), parse_number(text))
    return text.casefold() if number is None else format_canonical_number(number)


def get_natural_sort_key(text: str) -> tuple[float, str, str]:
    """Return a key that sorts numbers by value, then other texts, with "class 2" before "class 10"."""
    number = parse_number(text)
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
    return math.inf if number is None else number, padded, text


def is_missing(text: str, is_declared: bool = False) -> bool:
    """Return whether `text` marks a missing value. `is_declared` is set for a declared categorical column."""
    return text.casefold() in (_DECLARED_MISSING_MARKERS if is_declared else MISSING_MARKERS)


def parse_number(text: str, decimal: str | None = None) -> float | None:
    """Return the finite number in `text`, or None.

    `decimal` is "point" or "comma"; the other mark may then separate thousands. Spaces and apostrophes always may.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if decimal == "comma":
        text = text.translate(_SWAP_MARKS)
    if _SPACE_GROUPED_NUMBER.fullmatch(text) or (decimal and _COMMA_GROUPED_NUMBER.fullmatch(text)):
        text = text.translate(_GROUP_SEPARATORS)
    try:
        number = float(text)
    except ValueError:
        return None
    # float() reads "1_2" as 12.
    return number if math.isfinite(number) and "_" not in text else None


def split_unit(text: str) -> tuple[str, str]:
    """Split "$4,034" or "11.45%" into the number's text and the unit. Other text is returned whole, with no unit."""
    is_parenthesized = text.startswith("(") and text.endswith(")")
    match = _NUMBER_WITH_UNIT.fullmatch((text[1:-1] if is_parenthesized else text).replace("−", "-"))
    unit = (match["prefix"] + match["suffix"]).strip() if match else ""
    if not match or not unit:
        return text, ""
    # Accountants write a negative amount in parentheses.
    return ("-" if is_parenthesized else match["sign"]) + match["number"], unit


def parse_any_number(text: str) -> float | None:
    """Like `parse_number`, with any unit and either decimal mark. It serves until the table's mark is known."""
    decimal = "comma" if text.rfind(",") > text.rfind(".") else "point"
    number = parse_number(text, decimal)
    if number is None:
        number_text, unit = split_unit(text)
        return parse_number(number_text, decimal) if is_symbol_unit(unit) else None
    return number


def is_symbol_unit(unit: str) -> bool:
    """Return whether `unit` contains a percent or currency sign, which no code such as 4WD does."""
    return any(character in "%％‰" or unicodedata.category(character) == "Sc" for character in unit)


def may_separate_thousands(text: str, mark: str) -> bool:
    """Return whether `mark` ("," or ".") may separate the thousands of `text`, as in 1,234 or 4.396."""
    return bool(_COMMA_GROUPED_NUMBER.fullmatch(text if mark == "," else text.translate(_SWAP_MARKS)))


def detect_decimal_mark(texts: list[str]) -> str | None:
    """Return the decimal mark that more of `texts` prove, or None. 1,5 and 0.125 prove one; 1,234 and 4.396 do not."""
    comma_count = point_count = 0
    for text in texts:
        if "," in text and not may_separate_thousands(text, ","):
            comma_count += bool(_DECIMAL_COMMA_NUMBER.fullmatch(text))
        if "." in text and not may_separate_thousands(text, "."):
            point_count += parse_number(text, "point") is not None
    if comma_count > point_count:
        return "comma"
    return "point" if point_count else None


def is_date(text: str) -> bool:
    """Return whether `text` starts with a date or a month, in digits or with an English month name."""
    return bool(_DATE.match(text))


def get_date_sort_key(text: str, is_day_first: bool) -> tuple[int, ...]:
    """Return a key that sorts the dates of one column by time. `is_day_first` resolves a date such as 01/02/2024."""
    time_match = _TIME_OF_DAY.search(text)
    tokens = _DATE_TOKEN.findall(text[: time_match.start()] if time_match else text)
    month_indices = [index for index, token in enumerate(tokens) if token.isalpha()]
    fields = [_MONTHS.index(token.lower()) + 1 if token.isalpha() else int(token) for token in tokens]
    if fields and len(tokens[0]) < 4:
        year = fields.pop()
        year += 0 if year >= 100 else 2000 if year < _CENTURY_PIVOT else 1900
        has_day_first = month_indices == [1] if month_indices else is_day_first
        fields = [year, *(fields[::-1] if has_day_first else fields)]
    if time_match:
        hour, minute, second = (int(field or 0) for field in time_match.groups()[:3])
        if time_match[4]:
            hour = hour % 12 + 12 * (time_match[4].lower() == "p")
        fields += [hour, minute, second]
    return tuple(fields)


def format_canonical_number(number: float) -> str:
    """Format a number in one way: +1, 01 and 1.0 are all "1"."""
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(float(number))


def truncate_text(text: str) -> str:
    """Shorten `text` to one line that a message can quote."""
    text = " ".join(text.split())
    return text if len(text) <= _MAX_QUOTED_LENGTH else text[: _MAX_QUOTED_LENGTH - 1] + "…"

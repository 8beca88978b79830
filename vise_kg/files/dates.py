"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, TypeAlias

from vise_kg.errors import ViseError

DateOrder: TypeAlias = Literal["dmy", "mdy"]

_NO_DATE = re.compile(r"0000[-:]00[-:]00.*|0|-|nat|nan|n/?a|null|none|\\n|", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.:](\d\d?)[-/.:](\d\d?)(?!\d)(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)(.*)")
_SPREADSHEET_DAYS = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?")
_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?))?")


def parse_time(value: object, order: DateOrder | None = None) -> datetime | None:
    """The moment in a cell, or None where it says that there is none. A date alone means its midnight.

    It reads ISO and EXIF dates, English month names, Unix time and spreadsheets' day numbers. It never guesses:
    01/02/2024 needs an `order`. Raises ViseError, to which the caller should add the file and the line.
    """
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    text = " ".join(str("" if value is None else value).split())
    if _NO_DATE.fullmatch(text):
        return None
    try:
        return _parse(text, order)
    except (ValueError, OverflowError) as error:
        raise ViseError(f"{text[:60]!r} is not a date. Write it as 2024-01-31 or 2024-01-31 18:30.") from error


def date_order(values: Iterable[object]) -> DateOrder | None:
    """The order of day and month in a column, where a day past the 12th shows it and nothing contradicts it."""
    found = [match for value in values if isinstance(value, str) and (match := _YEAR_LAST.fullmatch(value))]
    day_first, month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 2))
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def parse_period(value: object) -> tuple[datetime, datetime]:
    """The first and last second of a year (2024), a month (2024-05), a day or a moment, for `--from` and `--to`."""
    text = str(value).strip()
    if (period := _PERIOD.fullmatch(text)) and 0 < int(period[1]) < 9999 and 1 <= int(period[2] or 1) <= 12:
        year, last_month = int(period[1]), int(period[2] or 12)
        after = datetime(year + last_month // 12, last_month % 12 + 1, 1)
        return datetime(year, int(period[2] or 1), 1), after - timedelta(seconds=1)
    if (start := parse_time(value)) is None:
        raise ViseError(f"{text!r} is not a date. Write it as 2024, 2024-01 or 2024-01-31.")
    whole_day = start.time() == time() and not re.search(r"(?<!\d)0?0:00", text)
    return start, start.replace(hour=23, minute=59, second=59) if whole_day else start


def _parse(text: str, order: DateOrder | None) -> datetime:
    if _SPREADSHEET_DAYS.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if found := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(found[1]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _parse_whole(f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}{found[4]}")
    if found := _YEAR_LAST.fullmatch(text):
        day, month = _day_and_month(text, int(found[1]), int(found[2]), order)
        year = datetime.strptime(found[3], "%Y" if len(found[3]) == 4 else "%y").year
        return _parse_whole(f"{date(year, month, day)}{found[4]}")
    if not re.search("[A-Za-z]{3}", text):
        raise ValueError(text)
    return _parse_whole(text)


def _day_and_month(text: str, first: int, second: int, order: DateOrder | None) -> tuple[int, int]:
    if order is None and first != second and max(first, second) <= 12:
        raise ViseError(f"{text!r} could have the day or the month first. Write the year first, as in 2024-01-31.")
    return (second, first) if order == "mdy" or (order is None and second > 12) else (first, second)


def _parse_whole(text: str) -> datetime:
    from dateutil import parser

    # dateutil fills what is missing from a default, so two defaults reveal an incomplete date.
    # A zone's name, such as CST, has several meanings, so only an offset counts.
    one, other = (
        parser.parse(text[:100], default=day, tzinfos=lambda _, offset: offset)
        for day in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one

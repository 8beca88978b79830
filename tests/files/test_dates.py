from datetime import UTC, date, datetime

import pytest
from hypothesis import given, strategies

from vise_kg.errors import ViseError
from vise_kg.files.dates import date_order, parse_period, parse_time

EVENING = datetime(2013, 4, 27, 21, 5)


@pytest.mark.parametrize(
    "text",
    [
        "2013-04-27 21:05:00",
        "2013-04-27T21:05",
        "2013:04:27 21:05:00",
        "2013/4/27 9:05 PM",
        "27.04.2013 21:05",
        "4/27/13 21:05",
        "27 April 2013, 21:05",
        "Apr 27, 2013 9:05 pm",
        "Sat Apr 27 21:05:00 CST 2013",
        "41391.878472",
        EVENING,
    ],
)
@pytest.mark.filterwarnings("error")
def test_spellings_of_one_moment(text):
    assert parse_time(text) == EVENING


@pytest.mark.parametrize("value", [1367096700, "1367096700000", "2013-04-27T23:05:00+02:00"])
def test_moments_with_a_zone(value):
    assert parse_time(value) == EVENING.replace(tzinfo=UTC)


@pytest.mark.parametrize("value", [None, "", "0000-00-00 00:00:00", "NULL", "n/a"])
def test_no_date(value):
    assert parse_time(value) is None


@pytest.mark.parametrize("text", ["soon", "May 2013", "27 April", "2013-02-30", "2013-13-01", "12", "21:05"])
def test_nothing_is_made_up(text):
    with pytest.raises(ViseError, match="not a date"):
        parse_time(text)


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(ViseError, match="day or the month first"):
        parse_time("01/02/2024")
    assert date_order(["01/02/2024", None, "13/02/2024"]) == "dmy"
    assert date_order(["01/02/2024"]) is date_order(["13/02/2024", "02/13/2024"]) is None


@given(strategies.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_any_day_in_either_order(day):
    assert parse_time(f"{day:%d/%m/%Y}", "dmy") == parse_time(f"{day:%m/%d/%Y}", "mdy") == parse_time(day)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2024", "2024-01-01 00:00:00", "2024-12-31 23:59:59"),
        ("2024-02", "2024-02-01 00:00:00", "2024-02-29 23:59:59"),
        ("3 May 2024", "2024-05-03 00:00:00", "2024-05-03 23:59:59"),
        ("2024-05-03 00:00", "2024-05-03 00:00:00", "2024-05-03 00:00:00"),
    ],
)
def test_periods(text, first, last):
    assert tuple(map(str, parse_period(text))) == (first, last)

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom.importers.times import read_time
from whilom.kg.errors import InputError


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04 21:30",
        "2025/3/4 9:30 PM",
        "04/03/25, 9:30\u202fp. m.",
        "4.3.2025 21.30",
        "21:30, 04-03-2025",
        "4 Mar 2025 21:30",
        "March 4th, 2025 at 9:30pm",
        "04-Mar-25 21:30",
        "20250304213000",
        "20250304T213000",
        45720.8958333,
        "45720,8958333",
    ],
)
def test_a_local_time_in_any_spelling(written):
    assert read_time(written, "dmy") == datetime(2025, 3, 4, 21, 30)


@pytest.mark.parametrize(
    "written",
    [
        1741123800,
        "1741123800.000000",
        1741123800000,
        1741123800000000,
        "2025-03-04T21:30:00Z",
        "2025-03-04T22:30:00+0100",
        "2025-03-04 21:30:00 UTC",
        "2025-03-04 23:30 GMT+2",
        "Tue, 04 Mar 2025 16:30:00 -0500",
        "Tue Mar 04 2025 22:30:00 GMT+0100 (Central European Time)",
    ],
)
def test_an_instant_in_any_spelling(written):
    assert read_time(written, "dmy") == datetime.fromisoformat("2025-03-04T21:30Z")


@pytest.mark.parametrize(
    "written",
    [
        "soon",
        "21:30",
        "March 2025",
        "4 March",
        "2025",
        0,
        -5,
        True,
        "1.74E+12",
        "2025-02-30",
        "2025-03-04 9:30 CST",
    ],
)
def test_what_would_take_a_guess_is_refused(written):
    with pytest.raises(InputError, match="is not a time"):
        read_time(written, "dmy")


@given(st.text("0123456789 :/.-+,TZapmMarUC", max_size=30) | st.floats() | st.integers())
def test_anything_gives_a_time_or_an_input_error(written):
    try:
        assert 1900 <= read_time(written, "mdy").year < 2200
    except InputError as error:
        assert "is not a time" in str(error)


def table(*dates):
    return "date,role,content\n" + "".join(f"{date},user,hi\n" for date in dates)


def test_one_date_anywhere_in_the_file_settles_the_order(read):
    assert read(table("03/04/2025", "13/04/2025")).times[0].startswith("2025-04-03")
    assert read(table("03/04/2025", "04/13/2025")).times[0].startswith("2025-03-04")


def test_an_unsettled_order_is_refused_with_the_flag_that_settles_it(read):
    with pytest.raises(InputError, match=r"chat.txt: '03/04/2025' on line 3 .* --date-order"):
        read(table("04/04/2025", "03/04/2025"), skip_bad=True)
    assert read(table("03/04/2025"), date_order="mdy").times[0].startswith("2025-03-04")
    assert read(table("25/04/03"), date_order="ymd").times[0].startswith("2025-04-03")


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(InputError, match=r"line 2 has the day first.*line 3 has the month first"):
        read(table("13/04/2025", "04/13/2025"))


def test_the_time_zone_places_local_and_utc_times_and_keeps_other_offsets(read):
    result = read(table("2025-03-04 21:30", 1741123800, "2025-03-04T21:30:00-05:00"), timezone="Asia/Tokyo")
    assert result.times == [
        "2025-03-04T21:30:00+09:00",
        "2025-03-05T06:30:00+09:00",
        "2025-03-04T21:30:00-05:00",
    ]

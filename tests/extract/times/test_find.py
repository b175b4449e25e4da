import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.extract import find_times
from whilom.extract.times import lexicon
from whilom.kg.errors import InputError

WEDNESDAY = datetime(2024, 5, 15, 15, 0, tzinfo=UTC)


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def only(text, at=WEDNESDAY, **hints):
    [span] = find_times(text, at, **hints)
    assert text[span.start_char : span.end_char] == span.text
    return span


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


DAYS = """
    tomorrow | 2024-05-16
    we spoke last night | 2024-05-14
    this morning | 2024-05-15
    the day before yesterday | 2024-05-13
    day after tmrw | 2024-05-17
    see you Friday | 2024-05-17
    we met on Friday | 2024-05-10
    last Monday | 2024-05-13
    last Tuesday | 2024-05-07
    this past Tuesday | 2024-05-14
    next Friday | 2024-05-24
    this coming Fri | 2024-05-17
    free this sat? | 2024-05-18
    the Friday after next | 2024-05-31
    Thursday last week | 2024-05-09
    next week on Monday | 2024-05-20
    tomorrow, Thursday | 2024-05-16
    Thursday (tomorrow) | 2024-05-16
    my last day is Friday | 2024-05-17
    we pushed the launch to Monday | 2024-05-20
    two Sundays ago | 2024-05-05
    in five working days | 2024-05-22
    2 business days after tomorrow | 2024-05-20
    a couple of days ago | 2024-05-13
    3d ago | 2024-05-12
    a week on Monday | 2024-05-27
    ten days before 1 March 2024 | 2024-02-20
    the day after the day after tomorrow | 2024-05-18
    1 year, 2 months and 3 days ago | 2023-03-12
    a year ago today | 2023-05-15
    June 3rd | 2024-06-03
    we married on June 3rd | 2023-06-03
    the wedding is on 3 February | 2025-02-03
    Sat, 3 June | 2023-06-03
    4 March 2025 (Tuesday) | 2025-03-04
    the twenty-first of Oct. 1998 | 1998-10-21
    March the ninth, two thousand and four | 2004-03-09
    eight June twenty oh five | 2005-06-08
    born 7 Feb '91 | 1991-02-07
    07-Feb-91 | 1991-02-07
    7Feb2021 | 2021-02-07
    2021/Feb/07 | 2021-02-07
    2021-02-07 | 2021-02-07
    2/7/2021 | 2021-02-07
    27/2/21 | 2021-02-27
    7.2.2021 | 2021-02-07
    on 20210207 | 2021-02-07
    due 6/20 | 2024-06-20
    it came on 29 February | 2024-02-29
    I paid on the 20th | 2024-04-20
    Monday the 3rd | 2024-06-03
    the 9th of next month | 2024-06-09
    next month on the 9th | 2024-06-09
    the first Monday in June | 2024-06-03
    the last day of February 2023 | 2023-02-28
    next year on 2 March | 2025-03-02
    by EOD | 2024-05-15
    by end of day Friday | 2024-05-17
    last Christmas | 2023-12-25
    on New Year's Eve I'll be away | 2024-12-31
    Easter 2025 | 2025-04-20
    the Monday after Thanksgiving 2023 | 2023-11-27
    St. Patrick's Day next year | 2025-03-17
"""


@pytest.mark.parametrize(("text", "day"), rows(DAYS))
def test_a_phrase_that_names_a_day(text, day):
    span = only(text)
    assert (span.start, span.end, span.precision) == (moment(day), moment(day) + timedelta(days=1), "day")


PERIODS = """
    last week | 2024-05-06 | 2024-05-13 | week
    the week after next | 2024-05-27 | 2024-06-03 | week
    the week of 4 July | 2024-07-01 | 2024-07-08 | week
    this weekend | 2024-05-18 | 2024-05-20 | day
    we hiked over the weekend | 2024-05-11 | 2024-05-13 | day
    Memorial Day weekend | 2024-05-25 | 2024-05-28 | day
    I saw her last month | 2024-04-01 | 2024-05-01 | month
    we met in August | 2023-08-01 | 2023-09-01 | month
    in may | 2024-05-01 | 2024-06-01 | month
    the last month of 2022 | 2022-12-01 | 2023-01-01 | month
    last May | 2023-05-01 | 2023-06-01 | month
    last year in March | 2023-03-01 | 2023-04-01 | month
    in 03/2021 | 2021-03-01 | 2021-04-01 | month
    mid-June | 2024-06-11 | 2024-06-21 | week
    the end of the month | 2024-05-21 | 2024-06-01 | week
    early 2021 | 2021-01-01 | 2021-05-01 | season
    the second half of 2021 | 2021-07-01 | 2022-01-01 | season
    Q3 2022 | 2022-07-01 | 2022-10-01 | season
    last winter | 2023-12-01 | 2024-03-01 | season
    two summers ago | 2022-06-01 | 2022-09-01 | season
    this fall | 2024-09-01 | 2024-12-01 | season
    back in 2019 | 2019-01-01 | 2020-01-01 | year
    in the late '90s | 1996-09-01 | 2000-01-01 | year
    earlier this year | 2024-01-01 | 2024-05-16 | year
    three weeks ago | 2024-04-24 | 2024-04-25 | week
    in a few months | 2024-08-15 | 2024-08-16 | month
    a year and a half ago | 2022-11-15 | 2022-11-16 | month
    the past two weeks | 2024-05-01 | 2024-05-16 | week
    within ten days | 2024-05-15 | 2024-05-26 | day
    from 2019 to 2021 | 2019-01-01 | 2022-01-01 | year
    between March and May 2021 | 2021-03-01 | 2021-06-01 | month
    I was there from November to January | 2023-11-01 | 2024-02-01 | month
    from May 26-28 | 2024-05-26 | 2024-05-29 | day
    3-5 June 2022 | 2022-06-03 | 2022-06-06 | day
    I'll be off Monday to Thursday | 2024-05-20 | 2024-05-24 | day
    two hours ago | 2024-05-15T13:00 | 2024-05-15T13:01 | time
    tonight at 8 | 2024-05-15T20:00 | 2024-05-15T20:01 | time
    9:30am tomorrow | 2024-05-16T09:30 | 2024-05-16T09:31 | time
    2021-02-07T10:00:00+02:00 | 2021-02-07T08:00 | 2021-02-07T08:01 | time
    2021-02-07 03:15:00 | 2021-02-07T03:15 | 2021-02-07T03:16 | time
"""


@pytest.mark.parametrize(("text", "start", "end", "precision"), rows(PERIODS))
def test_a_period_keeps_its_bounds_and_precision(text, start, end, precision):
    span = only(text)
    assert (span.start, span.end, span.precision, span.relation) == (
        moment(start),
        moment(end),
        precision,
        "on",
    )


RELATIONS = """
    I have sung since October. | since October | since | 2023-10-01 | 2023-11-01
    Starting Monday I cycle. | Starting Monday | since | 2024-05-20 | 2024-05-21
    Away until February. | until February | until | 2025-02-01 | 2025-03-01
    Send it by Friday. | by Friday | until | 2024-05-17 | 2024-05-18
    Before 2020, I taught. | Before 2020 | before | 2020-01-01 | 2021-01-01
    Call after June 3. | after June 3 | after | 2024-06-03 | 2024-06-04
    I've sung for three years. | for three years | for | 2021-05-15 | 2024-05-16
    I've been here two years now. | two years now | for | 2022-05-15 | 2024-05-16
    I'll be away for a week. | for a week | for | 2024-05-15 | 2024-05-23
    The photos from last week. | from last week | on | 2024-05-06 | 2024-05-13
    It was in yesterday's paper. | yesterday's | on | 2024-05-14 | 2024-05-15
"""


@pytest.mark.parametrize(("text", "phrase", "relation", "start", "end"), rows(RELATIONS))
def test_the_preposition_gives_the_relation(text, phrase, relation, start, end):
    span = only(text)
    assert (span.text, span.relation, span.start, span.end) == (phrase, relation, moment(start), moment(end))


NOT_TIMES = """
    May I come in? | We march on. | I sat down in the sun. | Get a second opinion. | You may first ask.
    Room 2 may be free. | April said so. | Dinner with June. | When I last sat in it. | Don't fall.
    Wait a second. | On the second floor. | My last year at school. | The last day of school.
    At the last minute. | My Sunday routine. | In her last year. | I cycle once a week for 45 minutes.
    The trip will last three days. | A 3 day pass. | She is 30 years old. | In my 20s.
    I wrote it in two days.
    version 1.2.24 | Python 3.11.10 | build 2021.10.12 | We won 3-1. | Add 3/4 cup. | Open 24/7. | Rated 9/10.
    It costs $2019. | From 2000 to 2500. | In 2000 words. | Ticket OPS-2021-03-04. | Call 555-12-1234.
    10.1.12.2020 | https://example.com/2021/03/04/post | friday@example.com | notes_2021-03-04.txt
    Every Monday and Thursday. | On Tuesdays. | Twice a week. | I work Monday to Friday. | For an hour a day.
    On the 1st of every month. | I usually swim on Friday. | I swim in the summer. | It fell on a Tuesday.
    Christmas lights. | Chinese New Year 2024. | At the end of the day. | I wake at 6am. | 99999 years ago.
    I landed, and two days later I left. | 2021-13-45 | Did we choose a plumber?
"""


@pytest.mark.parametrize("text", [text for row in rows(NOT_TIMES) for text in row])
def test_words_numbers_and_schedules_are_not_times(text):
    assert find_times(text, WEDNESDAY) == []


def test_a_rescheduling_is_two_times_and_not_a_range():
    spans = find_times("We moved the demo from Thursday to Monday.", WEDNESDAY)
    assert [(span.start.day, span.relation) for span in spans] == [(16, "on"), (20, "on")]


@pytest.mark.parametrize(("direction", "day"), [("past", 10), ("future", 17)])
def test_the_callers_direction_overrides_the_tense(direction, day):
    assert only("I said that I will go on Friday", direction=direction).start.day == day


def test_yesterday_is_in_the_speakers_zone():
    tokyo = timezone(timedelta(hours=9))
    span = only("yesterday", datetime(2024, 5, 15, 0, 30, tzinfo=tokyo))
    assert span.start.isoformat() == "2024-05-14T00:00:00+09:00"


def test_a_change_of_the_clocks_shortens_the_day_and_not_the_hour():
    at = datetime(2024, 3, 31, 4, 0, tzinfo=ZoneInfo("Europe/Berlin"))
    today = only("today", at)
    assert today.end.timestamp() - today.start.timestamp() == 23 * 3600
    assert at.timestamp() - only("three hours ago", at).start.timestamp() == 3 * 3600


@pytest.mark.parametrize(
    ("text", "at", "direction"), [(None, WEDNESDAY, None), ("", "2024", None), ("", WEDNESDAY, "up")]
)
def test_bad_arguments_are_a_clear_error(text, at, direction):
    with pytest.raises(InputError, match="must be"):
        find_times(text, at, direction=direction)


@given(
    st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d %Y", "%d-%b-%Y"]
    ),
)
def test_a_formatted_date_is_read_back(day, layout):
    assert only(f"It is dated {day.strftime(layout)}.").start.date() == day


WORDS = sorted(lexicon.TRIGGERS | lexicon.OPENERS) + 20 * [
    "the",
    "of",
    "0",
    "3",
    "31",
    "2020",
    "99999",
    "-",
    "/",
    "ago",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=14),
    st.sampled_from([" ", ""]),
    st.datetimes(timezones=st.just(UTC)),
)
def test_any_text_at_any_time_gives_ordered_spans(words, space, at):
    text, position = space.join(words), 0
    for span in find_times(text, at):
        assert span.start < span.end
        assert position <= span.start_char < span.end_char
        assert text[span.start_char : span.end_char] == span.text
        position = span.end_char


@pytest.mark.parametrize("noise", ["the day after ", "may ", "1-", "9"])
def test_a_long_run_of_noise_hides_nothing_after_it(noise):
    assert only(noise * 5000 + ". We all fly out tomorrow.").text == "tomorrow"


def test_importing_the_package_loads_no_parser_or_http_client():
    code = "import sys, whilom.extract; print({'spacy', 'httpx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.dates import lms_time, parse_time
from autograder.classroom.marking.policy_entries import record_policy
from autograder.classroom.model.decisions import KnownStudent
from autograder.classroom.model.policy import Policy
from autograder.errors import Refused

RULES = """
due = "2027-03-04 23:59"
time_zone = "America/New_York"
late_percent_per_day = 10
late_percent_at_most = 30
"""
EXTENSION = '[[extension]]\nstudent = "007"\ndue = "6 March 2027, 11:59 pm"\n'
OVERRIDE = '[[override]]\nstudent = "7"\nreason = "Appeal"\n'


@pytest.fixture
def lateness(cohort):
    """Of student 007, in a class that has two called Ann."""
    namesakes = [KnownStudent(student=id, full_name="Ann") for id in ("007", "0042")]
    cohort.log.record("Ann", "", namesakes)

    def lateness(rules, submitted="", late=None):
        times = {"submitted": lms_time(submitted), "late": late}
        cohort.log.record("Ann", "", [cohort.standing("007").attempt.but(**times)])
        record_policy(cohort, "Ann", Policy("policy.toml", rules), 1)
        return cohort.standing("007").lateness

    return lateness


@pytest.mark.parametrize(
    ("more", "submitted", "late", "percent"),
    [
        ("", "2027-03-05T04:59:59Z", None, 0),
        ("", "2027-03-05T05:00:00Z", None, 10),
        ("", "Friday, 5 March 2027, 11:59 PM", None, 10),
        ("", "Saturday, 6 March 2027, 12:00 AM", None, 20),
        ("", "2027-04-01T00:00:00Z", None, 30),
        ("grace_minutes = 5", "2027-03-05T05:04:00Z", None, 0),
        (EXTENSION, "2027-03-06T12:00:00Z", None, 0),
        (EXTENSION, "2027-03-07T12:00:00Z", None, 10),
        ("", "", False, 0),
        ("", "", True, None),
        ("", "", None, None),
        (EXTENSION, "", True, None),
        ("assume_on_time = true", "", None, 0),
        ("assume_on_time = true", "", True, None),
        ('[[submitted]]\nstudent = "007"\nat = 2027-03-05T09:00:00-05:00', "", True, 10),
    ],
)
def test_penalty(lateness, more, submitted, late, percent):
    assert lateness(RULES + more, submitted, late).percent == percent


def test_a_flat_penalty_needs_no_time(lateness):
    assert lateness(RULES.replace("= 10", "= 30"), late=True).percent == 30


def test_the_day_on_which_the_clocks_go_back_is_one_day(lateness):
    assert lateness(RULES.replace("03-04", "11-06"), "2027-11-07 23:30 -05:00").days == 1


def test_an_extension_past_a_change_of_the_clocks_moves_the_closing_by_whole_days(lateness):
    rules = f'{RULES}closes = "2027-03-18 23:59"\n{EXTENSION.replace("6 March", "17 March")}'
    assert not lateness(rules, "2027-03-31 23:59").is_closed
    assert (
        "Work counts until 31 March 2027, 23:59 EDT." in lateness(rules, "2027-03-31 23:59").lines
    )


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('due = "03/04/2027 23:59"', "day or the month first"),
        ("due = 2027-03-04", "no time of day"),
        ('due = "2027-03-04 23:59"', "no time zone"),
        ('due = "2027-02-30 23:59Z"', "not a date"),
        ("due = 4 March", "straight quotes"),
        ('time_zone = "EST"', "not a zone"),
        (RULES.replace("03-04 23:59", "11-07 01:30"), "clocks change"),
        ("late_percent_per_day = 10", "no `due`"),
        ("late_penalty = 10", "late_penalty: no such setting"),
        (RULES + 'closes = "2027-03-01 12:00"', "before `due`"),
        ('attempt = "first"', "'latest' or 'best'"),
        ("format_version = 2", "format_version"),
        (RULES + EXTENSION.replace("007", "Ann"), "could be"),
        (RULES + EXTENSION * 2, "two entries"),
        ('[[override]]\nstudent = "7"\npoints = 1', "override 1 reason"),
        (OVERRIDE + "points = 11", "more than the 10"),
        (OVERRIDE + 'points = 4\nquestion = "1b"', "more than the 3"),
        (OVERRIDE + 'points = 1\nquestion = "9z"', "no question 9z"),
    ],
)
def test_nothing_is_guessed(lateness, rules, cause):
    with pytest.raises(Refused, match=cause):
        lateness(rules)


@given(st.datetimes().filter(lambda moment: moment.year > 1000))
def test_each_spelling_gives_the_same_time(moment):
    moment = moment.replace(second=0, microsecond=0)
    forms = ("%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %I:%M %p", "%A, %d %B %Y, %I:%M %p", "%b %d, %Y %H:%M")
    assert {parse_time(moment.strftime(form)) for form in forms} == {moment}

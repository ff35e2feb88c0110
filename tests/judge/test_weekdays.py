import pytest

from dragoman.judge.checks import carrying_faults
from dragoman.languages import parse_pair
from dragoman.segment import Segment


@pytest.mark.parametrize(
    ("pair", "source", "translation", "changed"),
    [
        ("en-de", "We deliver on Tuesday.", "Wir liefern am Donnerstag.", "Tuesday"),
        ("en-de", "Open Monday to Saturday.", "Montags bis freitags geöffnet.", "Saturday"),
        ("zh-en", "我们下周六发货。", "We ship next Sunday.", "周六"),
        ("en-zh", "We ship on Sunday.", "我们礼拜天发货。", None),
        ("en-de", "We deliver on Saturday.", "Wir liefern am Sonnabend.", None),
        ("en-de", "Closed Saturday and Sunday.", "Am Wochenende geschlossen.", None),
        ("en-de", "It snowed on Monday night.", "In der Nacht auf Dienstag schneite es.", None),
        ("en-tr", "We deliver on Saturday.", "Cumartesi teslim ediyoruz.", None),
        ("ru-en", "В среду и в четверг.", "On Wednesday and Thursday.", None),
    ],
)
def test_only_another_day_is_a_fault(pair, source, translation, changed):
    faults = carrying_faults(Segment(source), translation, *parse_pair(pair))

    expected = [f"{changed} became another day"] if changed else []
    assert [fault.reason for fault in faults] == expected

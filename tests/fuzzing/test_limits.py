"""Just past each limit, in a real process whose memory and time are capped."""

import pytest

from benchmarks.limits import capped, commands

QUICK = [limit for limit in commands.LIMITS if limit.is_quick]


@pytest.mark.parametrize("limit", QUICK, ids=lambda limit: limit.name)
def test_it_is_refused_in_one_line_and_the_earlier_output_stays(limit, tmp_path):
    assert limit.refusal in capped.past(limit, tmp_path).messages


def test_a_sheets_size_costs_nothing_where_it_is_empty(tmp_path):
    files = commands.sparse_sheet()
    finished = capped.run(tmp_path, files, commands.TRANSLATE, capped.TO_REFUSE, 0)
    assert "1 segment, 1 call" in finished.messages

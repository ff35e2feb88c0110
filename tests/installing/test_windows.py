"""Windows' refusals, played on any system."""

import errno
from pathlib import Path

import pytest

from dragoman import drafts
from dragoman.errors import DragomanError
from dragoman.formats.output import written_whole


@pytest.fixture
def in_use(monkeypatch):
    """`in_use(2)` has the next two moves fail as they do while another program reads the file."""
    replace = Path.replace
    monkeypatch.setattr(drafts.time, "sleep", lambda _: None)

    def hold(times):
        refusals = iter(range(times))

        def refusing(draft, path):
            if next(refusals, None) is None:
                return replace(draft, path)
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error

        monkeypatch.setattr(Path, "replace", refusing)

    return hold


def test_a_file_that_is_being_read_is_replaced_a_moment_later(in_use):
    in_use(2)
    with written_whole(Path("de.txt")) as stream:
        stream.write(b"neu")

    assert Path("de.txt").read_bytes() == b"neu"


def test_a_file_that_stays_open_is_left_as_it_was(in_use, tmp_path):
    (output := tmp_path / "de.xlsx").write_bytes(b"alt")
    in_use(1000)
    with (
        pytest.raises(DragomanError, match=r"de\.xlsx: .*open in another program"),
        written_whole(output) as stream,
    ):
        stream.write(b"neu")

    assert list(tmp_path.iterdir()) == [output]
    assert output.read_bytes() == b"alt"

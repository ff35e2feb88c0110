"""Values that no option may let through."""

import click
import pytest

from dragoman.cli.commands import dragoman
from dragoman.cli.options import take_file_options
from dragoman.errors import UsageError


def ranges_of(command):
    yield from (each.type for each in command.params if isinstance(each.type, click.FloatRange))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from ranges_of(command.get_command(context, name))


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_every_range_of_numbers_refuses_what_is_not_finite(value):
    ranges = list(ranges_of(dragoman))

    assert ranges
    for each in ranges:
        with pytest.raises(click.BadParameter):
            each.convert(value, None, None)


def test_columns_are_a_row_of_csv_on_one_line():
    def columns(given):
        options = {"output": None, "columns": given, "format": None, "encoding": None}
        return take_file_options(options)["columns"]

    assert columns('Title, "Size, in cm",') == ("Title", "Size, in cm")
    with pytest.raises(UsageError, match="on one line"):
        columns("Title\nBody")

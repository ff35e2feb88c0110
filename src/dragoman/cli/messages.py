"""Messages and progress, all on standard error."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from dragoman.cli.streams import silence

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whatever a file or a server put in it."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "�", text)


def say(message: str) -> None:
    try:
        click.echo(printable(message), file=sys.stderr)
    except OSError:  # A log that is full, or no longer read, is no reason to drop the work.
        silence(sys.stderr)


class _Notices(logging.Handler):
    """A note is given once, however many targets it holds for."""

    def __init__(self) -> None:
        super().__init__()
        self._given: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            say(message)
        elif message not in self._given:
            self._given.add(message)
            say(f"note: {message}")


def log_to_stderr() -> None:
    log = logging.getLogger("dragoman")
    log.setLevel(logging.INFO)
    log.addHandler(_Notices())
    log.propagate = False


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[int | None], Callable[[], None]] | None]:
    """A function that starts a bar and returns its step. None unless there is a terminal for it."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    with ExitStack() as stack:

        def start(total: int | None) -> Callable[[], None]:
            bar = stack.enter_context(_new_bar())
            task = bar.add_task("", total=total)
            return lambda: bar.advance(task)

        yield start


def _new_bar() -> "Progress":
    from rich import console, progress

    return progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("segments"),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )

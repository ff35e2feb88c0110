"""The `dragoman` command. Its modules import the library inside functions, so help is instant."""

import gc
import sys

from dragoman.cli.signals import Interruption
from dragoman.cli.streams import prepare_streams


def main() -> None:
    gc.set_threshold(10_000, 5, 5)  # Imports make many objects, and no garbage.
    prepare_streams()
    with Interruption() as interruption:
        try:
            status = _run()
        except BaseException as error:
            # A library that is interrupted, as while it loads, may raise an error of its own.
            if not (interruption.status or isinstance(error, KeyboardInterrupt)):
                raise
            interruption.status = interruption.status or 130
        if interruption.status:
            from dragoman.cli.messages import say

            say("interrupted")
            status = interruption.status
    gc.freeze()  # Or the interpreter walks every object once more as it ends.
    sys.exit(status)


def _run() -> int:
    """The commands are imported only now, when Ctrl-C no longer gives a traceback."""
    from dragoman.cli.commands import run
    from dragoman.cli.messages import log_to_stderr

    log_to_stderr()
    return run()

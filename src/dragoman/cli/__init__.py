"""The `dragoman` command. Its modules import the library inside functions, so help is instant."""

import gc
import io
import os
import sys

import click

from dragoman.cli.align import align
from dragoman.cli.calibrate import calibrate
from dragoman.cli.check import check
from dragoman.cli.completion import completion
from dragoman.cli.corpus import corpus
from dragoman.cli.evaluate import evaluate
from dragoman.cli.explain import explain
from dragoman.cli.memory import memory
from dragoman.cli.messages import log_to_stderr, say
from dragoman.cli.models import models
from dragoman.cli.neural import neural
from dragoman.cli.phrase import phrase
from dragoman.cli.post_edit import post_edit
from dragoman.cli.replay import replay
from dragoman.cli.review import review
from dragoman.cli.score import score
from dragoman.cli.serve import serve
from dragoman.cli.study import study
from dragoman.cli.sync import sync
from dragoman.cli.techniques import techniques
from dragoman.cli.train import train
from dragoman.cli.translate import translate
from dragoman.errors import DragomanError, UsageError, extra_advice


@click.group(
    commands=[
        translate,
        sync,
        check,
        explain,
        score,
        replay,
        calibrate,
        align,
        models,
        memory,
        train,
        review,
        serve,
        evaluate,
        study,
        post_edit,
        techniques,
        corpus,
        neural,
        phrase,
        completion,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="dragoman")
def dragoman() -> None:
    """A machine translator that deliberates."""


def main() -> None:
    # Thousands of segments are in hand at once, and by default the collector walks them all
    # again and again. The low second and third numbers keep a long run's garbage bounded.
    gc.set_threshold(50_000, 2, 2)
    log_to_stderr()
    # Windows would write to a pipe or a file in its code page, which holds few languages.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    status = _run()
    gc.freeze()  # Or the interpreter walks every object once more as it ends.
    sys.exit(status)


def _run() -> int:
    try:
        # On Windows, click would expand wildcards, `$` and `%` even in a quoted sentence.
        done = dragoman.main(prog_name="dragoman", standalone_mode=False, windows_expand_args=False)
        return int(done or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        say(f"error: {error.format_message()}")
        return error.exit_code
    except DragomanError as error:
        say(f"error: {error}")
        return error.exit_status
    except ModuleNotFoundError as error:
        if (advice := extra_advice(error.name)) is None:
            raise
        say(f"error: {advice}")
        return UsageError.exit_status
    except click.Abort:
        say("interrupted")
        return 130
    except OSError as error:
        say(f"error: {error}")
        # What is still buffered could not be written at exit either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1

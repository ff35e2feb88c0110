"""Every command, and what each kind of failure comes to."""

import os
import sys
from contextlib import suppress

import click

from dragoman.cli.align import align
from dragoman.cli.calibrate import calibrate
from dragoman.cli.check import check
from dragoman.cli.completion import completion
from dragoman.cli.corpus import corpus
from dragoman.cli.evaluate import evaluate
from dragoman.cli.explain import explain
from dragoman.cli.memory import memory
from dragoman.cli.messages import say
from dragoman.cli.models import models
from dragoman.cli.neural import neural
from dragoman.cli.phrase import phrase
from dragoman.cli.post_edit import post_edit
from dragoman.cli.replay import replay
from dragoman.cli.review import review
from dragoman.cli.score import score
from dragoman.cli.serve import serve
from dragoman.cli.streams import silence
from dragoman.cli.study import study
from dragoman.cli.sync import sync
from dragoman.cli.techniques import techniques
from dragoman.cli.train import train
from dragoman.cli.translate import translate
from dragoman.errors import DragomanError, UsageError, extra_advice, is_out_of_room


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
@click.pass_context
def dragoman(context: click.Context) -> None:
    """A machine translator that deliberates."""
    # The models' workers fill the cores, and numpy's own threads would only spin beside them.
    if context.invoked_subcommand != "train":
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def run() -> int:
    """The exit status of the command that the process's arguments name."""
    try:
        # On Windows, click would expand wildcards, `$` and `%` even in a quoted sentence.
        done = dragoman.main(prog_name="dragoman", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
        return int(done or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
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
        raise KeyboardInterrupt from None
    except BrokenPipeError:  # Its reader has had enough, as `head` soon does.
        return 1
    except OSError as error:
        say(f"error: {_explained(error)}")
        return 1
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            silence(sys.stdout)


def _explained(error: OSError) -> str:
    cause = error.strerror or str(error)
    if error.filename is not None:
        return f"{error.filename}: {cause}"
    if is_out_of_room(error):
        return f"{cause}: make room for the output, and in the temporary folder (TMPDIR)"
    return cause

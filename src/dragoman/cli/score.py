"""`dragoman score`."""

import sys
from pathlib import Path
from typing import Any

import click

from dragoman.cli.options import PATH, config_option, judge_option, profile_option, read_settings


@click.command()
@click.argument("file", type=PATH)
@judge_option
@profile_option
@config_option
def score(file: Path, **options: Any) -> None:
    """Estimate the quality of translations, without references.

    FILE is JSON Lines with `pair`, `source` and `translation`. Prints each row's `score`, from 0
    to 1, with `needs_review` and `reasons`.
    """
    from contextlib import closing
    from itertools import islice

    from dragoman.formats.rows import encode_row, read_rows
    from dragoman.judge.registry import create_judge
    from dragoman.runs.recorded import score_row, scored_case

    cases = map(scored_case, read_rows(file))
    with closing(create_judge(read_settings(**options), default="full")) as judge:
        while window := list(islice(cases, 512)):
            for (verdict,) in judge.assess(window):
                sys.stdout.buffer.write(encode_row(score_row(verdict)))
            sys.stdout.buffer.flush()

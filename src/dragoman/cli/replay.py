"""`dragoman replay`."""

import sys
from pathlib import Path
from typing import Any

import click

from dragoman.cli.messages import say
from dragoman.cli.options import (
    PATH,
    config_option,
    judge_option,
    policy_option,
    profile_option,
    read_settings,
)


@click.command()
@click.argument("file", type=PATH)
@policy_option
@profile_option
@judge_option
@config_option
def replay(file: Path, **options: Any) -> None:
    """Run a policy over recorded candidates.

    FILE is JSON Lines with `pair`, `source` and `candidates` (name to text: the draft first, then
    the zero-shot answer). Prints each row's `choice`, and the names that were `asked` for.
    """
    from contextlib import closing

    from dragoman.deliberation.policies import make_plan
    from dragoman.deliberation.replay import replay as run_replay
    from dragoman.formats.rows import encode_row, read_rows
    from dragoman.judge.registry import create_judge
    from dragoman.runs.recorded import recorded_case, replay_row

    settings = read_settings(**options)
    plan = make_plan(settings)
    rows = calls = 0
    default = "basic" if plan.policy_name == "draft" else "full"
    with closing(create_judge(settings, default)) as judge:
        for decision in run_replay(map(recorded_case, read_rows(file)), plan, judge):
            sys.stdout.buffer.write(encode_row(replay_row(decision)))
            rows += 1
            calls += len(decision.asked) - 1
    sys.stdout.buffer.flush()
    say(f"{rows:,} rows, {calls / max(rows, 1):.2f} calls a row beyond the draft")

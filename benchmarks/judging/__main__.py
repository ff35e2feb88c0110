"""python -m benchmarks.judging DATA"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.judging import agreement, choosing, flagging
from benchmarks.judging.alone import estimator_alone
from benchmarks.judging.estimates import CachedEstimator, HeldOutEstimator
from benchmarks.judging.sets import rated_sets, read_sets
from dragoman.judge.estimator import Estimator
from dragoman.judge.full import FullJudge
from dragoman.profile import load_profile


def main() -> None:
    parser = argparse.ArgumentParser(description="Grade the judge and compare the policies.")
    parser.add_argument("data", type=Path, help="holds rated/, scored/, replay/ and contrastive/")
    parser.add_argument(
        "--held-out", type=Path, help="what `train judge` wrote: grade on dev with it, for tuning"
    )
    parser.add_argument(
        "--only",
        help="a comma list of spearman, flags, routing, contrastive, choosing, agreement "
        "and estimator",
    )
    parser.add_argument("--draws", type=int, default=4, help="for each rated row")
    parser.add_argument("--plot", type=Path, help="where to draw quality against cost")
    parser.add_argument("--cache", type=Path, default=Path("build/benchmarks"))
    arguments = parser.parse_args()
    data = arguments.data

    split, usable = "test", lambda row: True
    estimator: Estimator = CachedEstimator(arguments.cache)
    if arguments.held_out:
        estimator = HeldOutEstimator(arguments.held_out, data)
        split, usable = "dev", estimator.covers
    judge = FullJudge(load_profile(), always=True, estimator=estimator)
    rated = rated_sets(data, split, usable)
    # The shared task's sets have no train part, so MLQE stands in for them while tuning.
    family = "wmt22-qe" if split == "test" else "mlqe"
    scored = {
        n: rows
        for n, rows in read_sets(data, "scored", split, usable).items()
        if n.startswith(family)
    }
    pairs = [row for rows in read_sets(data, "contrastive", split).values() for row in rows]
    parts: dict[str, Callable[[], Iterator[str]]] = {
        "spearman": lambda: flagging.spearman(scored, judge),
        "flags": lambda: flagging.review_flags(scored, rated, judge),
        "routing": lambda: flagging.routing(rated, judge),
        "contrastive": lambda: flagging.contrastive(pairs, judge),
        "choosing": lambda: choosing.compare(rated, judge, arguments.draws, arguments.plot),
        "agreement": lambda: agreement.compare(
            list(read_sets(data, "replay", split, usable).values()), judge
        ),
        "estimator": lambda: estimator_alone(data, pairs, CachedEstimator(arguments.cache)),
    }
    for name in arguments.only.split(",") if arguments.only else parts:
        if name not in parts:
            parser.error(f"no part is named {name}")
        for paragraph in parts[name]():
            print(paragraph, end="\n\n", flush=True)


main()

"""Print the tables of docs/limits.md: `python -m benchmarks.limits [WORD ...]`.

With words, only the limits whose names have one of them; `server` is all of the server's, and
`dense` the dense files.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.limits import capped, commands, inputs, requests
from benchmarks.processes import BenchmarkError, Finished


def _cell(trial: Callable[[Path], Finished]) -> str:
    with TemporaryDirectory() as folder:
        try:
            finished = trial(Path(folder))
        except BenchmarkError as error:
            print(str(error)[-600:], file=sys.stderr)
            return "FAILED"
    return f"{finished.cpu_seconds:.1f} s, {finished.peak_megabytes or 0:,.0f} MB"


def _extreme(name: str, folder: Path) -> Finished:
    return capped.run(folder, commands.EXTREMES[name](), commands.TRANSLATE, capped.TO_WORK, 0, 3)


def _dense(name: str, folder: Path) -> Finished:
    files = {name: inputs.dense(name, 200_000_000)}
    return capped.run(folder, files, commands.TRANSLATE, capped.TO_WORK, 2)


def main(words: list[str]) -> int:
    rows = []

    def is_wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    def show(*cells: str) -> None:
        rows.append(f"| {' | '.join(cells)} |")
        print(rows[-1], flush=True)

    print("| Input | Size | Just past: refused | Just within: done |\n|---|---|---|---|")
    for limit in (limit for limit in commands.LIMITS if is_wanted(limit.name)):
        costs = (_cell(partial(trial, limit)) for trial in (capped.past, capped.within))
        show(limit.name, f"{limit.most:,} {limit.unit}", *costs)
    for name in filter(is_wanted, commands.EXTREMES):
        show(name, "", "", _cell(partial(_extreme, name)))
    if is_wanted("server"):
        print("\n| Request | Size | Just past: refused | Just within: done |\n|---|---|---|---|")
        with TemporaryDirectory() as folder:
            for request, figures in requests.measure(Path(folder)):
                costs = (f"{seconds:.2f} s, {size:,.0f} MB" for seconds, size in figures)
                show(request.name, f"{request.most:,} {request.unit}", *costs)
    if is_wanted("dense"):
        print("\n| Dense file | As an upload of 10 MB | As a document of 200 MB |\n|---|---|---|")
        with TemporaryDirectory() as folder:
            for name, (seconds, size) in requests.measure_dense(Path(folder)):
                # The command reads plain text as a stream, and would translate it.
                whole = "" if name.endswith(".txt") else _cell(partial(_dense, name))
                show(f"`{name}`", f"{seconds:.1f} s, {size:,.0f} MB", whole)
    return int(any("FAILED" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

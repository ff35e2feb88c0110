"""Running the command under a cap on its memory and its CPU time."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.instant import InstantEngine
from benchmarks.limits.commands import Limit
from benchmarks.limits.inputs import Files, write
from benchmarks.plug_in import install_engine
from benchmarks.processes import BenchmarkError, Finished, time_process

# Only Linux enforces a cap on memory.
_LAUNCH = """import runpy, sys
if sys.platform == "linux":
    from resource import RLIMIT_CPU, RLIMIT_DATA, setrlimit
    setrlimit(RLIMIT_DATA, ({0}, {0}))
    setrlimit(RLIMIT_CPU, ({1}, {1}))
runpy.run_module("dragoman", run_name="__main__")
"""
_EARLIER = b"An earlier output."


@dataclass(frozen=True)
class Cap:
    megabytes: int
    cpu_seconds: int

    def command(self, arguments: str) -> list[str]:
        launch = _LAUNCH.format(self.megabytes * 10**6, self.cpu_seconds)
        return [sys.executable, "-c", launch, *arguments.split()]


TO_REFUSE, TO_WORK = Cap(1000, 20), Cap(3000, 120)


def environment(folder: Path) -> Mapping[str, str]:
    # OpenBLAS reserves memory for each core, which would count against the cap.
    own = {"DRAGOMAN_HOME": str(folder / "home"), "OPENBLAS_NUM_THREADS": "1"}
    return install_engine(folder / "site", "instant", InstantEngine) | own | {"HF_HUB_OFFLINE": "1"}


def run(folder: Path, files: Files, command: str, cap: Cap, *statuses: int) -> Finished:
    (folder / "dragoman.toml").touch()
    write(folder, files)
    arguments = cap.command(f"{command} {next(iter(files))}")
    return time_process(arguments, folder, environment(folder), statuses)


def within(limit: Limit, folder: Path) -> Finished:
    # With status 3 it was read and written, and some segment was not translated.
    return run(folder, limit.files(limit.most - limit.margin), limit.command, TO_WORK, 0, 3)


def past(limit: Limit, folder: Path) -> Finished:
    """It must be refused in one line that names the limit, and leave an earlier output alone."""
    files = limit.files(limit.most + limit.step)
    output = folder / "out" / next(iter(files))
    output.parent.mkdir()
    output.write_bytes(_EARLIER)
    finished = run(folder, files, limit.command, TO_REFUSE, 2)
    errors = [line for line in finished.messages.splitlines() if line.startswith("error: ")]
    if len(errors) != 1 or limit.refusal not in errors[0] or "Traceback" in finished.messages:
        raise BenchmarkError(f"{limit.name} was refused with:\n{finished.messages}")
    if output.read_bytes() != _EARLIER:
        raise BenchmarkError(f"{limit.name}: the earlier output was changed")
    return finished

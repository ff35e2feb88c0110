"""Timing whole processes, from start to exit."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

DRAGOMAN = (sys.executable, "-m", "dragoman")


class BenchmarkError(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    #: None on Windows, where a virtual environment's commands only launch the real process.
    peak_megabytes: float | None
    status: int
    output: str
    messages: str
    #: Zero on Windows, which does not count a child's.
    cpu_seconds: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_megabytes or 0:.0f} MB"
        )


def time_process(
    command: Sequence[str | Path],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    statuses: Collection[int] = (0,),
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> Finished:
    """Run a command in `folder`, with `environment` added. Any other exit status is an error.

    Linux starts a child's peak memory at its parent's, so keep the caller small until it is done.
    """
    # Files rather than pipes, so that nothing has to be read while the clock runs.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or output,
            stderr=messages,
        ) as process:
            peak, cpu_seconds = _wait(process)
        seconds = time.perf_counter() - start
        output.seek(0)
        messages.seek(0)
        texts = [file.read().decode(errors="replace") for file in (output, messages)]
    finished = Finished(seconds, peak, process.returncode, *texts, cpu_seconds)
    if finished.status not in statuses:
        shown = " ".join(map(str, command))
        raise BenchmarkError(f"{shown} exited with {finished.status}:\n{finished.messages[-2000:]}")
    return finished


def environment_command(environment: Path, name: str) -> Path:
    """Where a virtual environment keeps a command."""
    if sys.platform == "win32":
        return environment / "Scripts" / f"{name}.exe"
    return environment / "bin" / name


def _wait(process: subprocess.Popen[bytes]) -> tuple[float | None, float]:
    """Its peak megabytes and its CPU seconds."""
    if sys.platform == "win32":
        process.wait()
        return None, 0.0
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return peak, usage.ru_utime + usage.ru_stime

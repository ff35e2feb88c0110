"""Starting a server in a project or a new folder, and asking what it has used."""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import httpx2

from benchmarks.processes import BenchmarkError
from benchmarks.speed.systems import Command


@contextmanager
def listening(
    command: Command, environment: Mapping[str, str] | None = None, project: Path | None = None
) -> Iterator[str]:
    """The address that the command prints, on standard error, once it is ready."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dragoman.toml").touch()
        variables = {**os.environ, **(environment or {})}
        with subprocess.Popen(
            command, cwd=project or folder, env=variables, stderr=subprocess.PIPE, text=True
        ) as process:
            assert process.stderr
            try:
                said = ""
                while not (found := re.search(r"serving at (http://\S+)", said)):
                    if not (line := process.stderr.readline()):
                        raise BenchmarkError(f"{command} did not start:\n{said}")
                    said += line
                threading.Thread(target=process.stderr.read, daemon=True).start()
                yield found[1]
            finally:
                process.kill()


def metric(url: str, name: str) -> float:
    """Not a number where the server has no such metric: those of the process are Linux's only."""
    text = httpx2.get(f"{url}/metrics", trust_env=False).text
    found = re.search(rf"^{name} (\S+)$", text, re.MULTILINE)
    return float(found[1]) if found else float("nan")

"""The judge that talks to a scorer in another interpreter."""

import json
import math
import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from dragoman.errors import DragomanError, UsageError
from dragoman.judge.scored import ScorerJudge
from dragoman.judge.scoring import Pair

# Not a setting, so that a cloned repository's settings cannot start a program.
INTERPRETER_VARIABLE = "DRAGOMAN_SCORER_PYTHON"
_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_NAMES_AND_LOWS = {"comet": ("COMET", 0.65), "metricx": ("MetricX", 0.8), "bleurt": ("BLEURT", 0.5)}
_KEY_PREFIXES = ("OPENAI_", "AZURE_", "DEEPL_")


class OutsideJudge(ScorerJudge):
    """The process starts with the first batch, and keeps its model until `close`."""

    def __init__(self, kind: str, model: str) -> None:
        super().__init__()
        self.name, self.low = _NAMES_AND_LOWS[kind]
        interpreter = os.environ.get(INTERPRETER_VARIABLE)
        if not interpreter:
            python = Path("scorers", "Scripts" if os.name == "nt" else "bin", "python")
            raise UsageError(
                f"{self.name} needs an environment of its own: run `python -m venv scorers` and "
                f'`{python} -m pip install -r "{_REQUIREMENTS}"`, '
                f"then set {INTERPRETER_VARIABLE} to {python.absolute()}"
            )
        self._command = [interpreter, str(Path(__file__).with_name("worker.py")), kind, model]
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def score(self, pairs: Sequence[Pair]) -> list[float | None]:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        rows = [
            {
                "source": p.source,
                "translation": p.translation,
                "reference": next(iter(p.references), None),
            }
            for p in pairs
        ]
        with suppress(OSError):  # It has ended, which the empty answer below reports.
            process.stdin.write(json.dumps(rows).encode() + b"\n")
            process.stdin.flush()
        if not (answer := process.stdout.readline()):
            process.wait()
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines()
            raise DragomanError(f"{self.name} stopped: {lines[-1] if lines else 'no message'}")
        return [score if math.isfinite(score) else None for score in json.loads(answer)]

    def close(self) -> None:
        if self._process:
            self._process.kill()
        with suppress(OSError):
            self._cleanup.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self._log = self._cleanup.enter_context(TemporaryFile())  # noqa: SIM115
        variables = {k: v for k, v in os.environ.items() if not k.startswith(_KEY_PREFIXES)}
        try:
            process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=variables,
            )
        except OSError as error:
            raise UsageError(f"{INTERPRETER_VARIABLE} cannot be run: {error.strerror}") from error
        self._process = self._cleanup.enter_context(process)
        return process

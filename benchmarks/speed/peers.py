"""The environment that the peers run in, apart from Dragoman's."""

import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

from benchmarks.processes import BenchmarkError, environment_command

ENVIRONMENT = Path(__file__).resolve().parents[2] / ".venv-peers"
PYTHON = environment_command(ENVIRONMENT, "python")


def requirements() -> list[str]:
    # The same versions as ours, so that both read the converted model alike.
    shared = [f"{name}=={version(name)}" for name in ("ctranslate2", "sentencepiece")]
    return ["argostranslate==1.11.0", "torch==2.13.0", *shared]


def install_peers() -> None:
    record, wanted = ENVIRONMENT / "installed.txt", requirements()
    if record.exists() and record.read_text().split() == wanted:
        return
    print(f"Installing the peers into {ENVIRONMENT}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*install, *wanted], stdout=sys.stderr, check=False).returncode:
        raise BenchmarkError("pip could not install the peers")
    record.write_text("\n".join(wanted))

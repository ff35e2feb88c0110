"""Install the last commit as users would, and use it. Needs git, uv and the network.

python scripts/check_install.py [platforms] [wheel] [git] [floors]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tomllib
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product
from math import ceil
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parent.parent
MOST_MEGABYTES = 650
PYTHONS = ("3.11", "3.12", "3.13")
PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
OLDEST_MACOS = "14.0"
# A command that needs each extra.
NEEDING = {
    "train": "train transformer --data pairs.tsv --pairs en-de -o model",
    "phrase": "train phrase --data pairs.tsv --pairs en-de -o model",
    "labels": "techniques annotate pairs.tsv",
    "ray": "translate page.md --from en --to de --ray local",
    "parquet": "translate rows.parquet --from en --to de -o de.parquet",
}
_OWN_SETTINGS = ("DRAGOMAN_", "XDG_", "PYTHON", "VIRTUAL_ENV", "HF_HOME", "HF_HUB_CACHE")


class CheckError(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise CheckError(otherwise)


def run(*command: object, status: int = 0, **options: object) -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
    expect(done.returncode == status, f"{' '.join(words)}: {done.stderr[-2000:]}")
    return done


class Installation:
    """A new environment, whose user has a home folder with nothing in it."""

    def __init__(self, folder: Path, engine: str) -> None:
        self.folder, self.home, self.engine = folder / "venv", folder / "home", engine
        self.home.mkdir()
        run(sys.executable, "-m", "venv", self.folder)
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = which("python", path=self.programs)
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_OWN_SETTINGS)}
        homes = dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        if os.name == "nt":  # Its data folder does not follow a variable.
            homes["DRAGOMAN_HOME"] = str(self.home / "dragoman")
        self._as_user = {"cwd": self.home, "env": kept | homes}

    def dragoman(self, words: str, **options: object) -> subprocess.CompletedProcess[str]:
        return run(self.programs / "dragoman", *words.split(), **self._as_user, **options)

    def use(self) -> None:
        self._check_size()
        self._translate()
        self._score()
        self._serve()
        self._lack_extras()
        expect("complete" in self.dragoman("completion bash").stdout, "no completion script")

    def _check_size(self) -> None:
        # In whole blocks of 4 KiB, as most disks store files.
        blocks = sum(ceil(path.lstat().st_size / 4096) for path in self.folder.rglob("*"))
        megabytes = blocks * 4096 / 1e6
        print(f"  takes {megabytes:.0f} MB")
        expect(megabytes <= MOST_MEGABYTES, f"it is over {MOST_MEGABYTES} MB")
        run(self.python, "-c", "import torch", status=1, **self._as_user)

    def _translate(self) -> None:
        (self.home / "page.md").write_text("# The house\n\nThe house of {name} is small.\n")
        self.dragoman(f"translate page.md --from en --to de -o de.md --engine {self.engine}")
        page = (self.home / "de.md").read_text(encoding="utf-8")
        expect("Haus" in page and "{name}" in page, f"translated as {page!r}")
        print(f"  translates: {page.splitlines()[-1]}")

    def _score(self) -> None:
        row = {"pair": "en-de", "source": "The house is small."}
        texts = ("Das Haus ist klein.", "Der Zug fällt heute aus.")
        rows = "".join(json.dumps(row | {"translation": text}) + "\n" for text in texts)
        lines = self.dragoman("score -", input=rows).stdout.splitlines()
        right, wrong = (json.loads(line)["score"] for line in lines)
        expect(right > wrong, "a wrong translation scores as well as the right one")
        print(f"  scores: {right:.2f} for a right translation, {wrong:.2f} for a wrong one")

    def _serve(self) -> None:
        assets = PROJECT / "src" / "dragoman" / "server" / "page"
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        with self._serving() as url:
            expect(b"<html" in fetch(url).read(), "no page")
            names = run("git", "ls-tree", "--name-only", "HEAD", cwd=assets).stdout.split()
            for name in names:
                expect(fetch(f"{url}/page/{name}").read(), f"{name} is empty")
            answer = json.load(fetch(f"{url}/translate", b"source=en&target=de&q=The+house"))
            expect("Haus" in answer["translatedText"], f"the server answered {answer}")
            expect(json.load(fetch(f"{url}/openapi.json"))["paths"], "no description of the API")
        print(f"  serves: the page, its {len(names)} files and a translation")

    @contextmanager
    def _serving(self) -> Iterator[str]:
        command = [self.programs / "dragoman", "serve", "--port", "0", "--engine", self.engine]
        with subprocess.Popen(command, stderr=subprocess.PIPE, **self._as_user) as server:
            try:
                found = (re.search(rb"serving at (http://[\d.:]+)", line) for line in server.stderr)
                expect(address := next(filter(None, found), None), "the server did not start")
                yield address[1].decode()
            finally:
                server.terminate()

    def _lack_extras(self) -> None:
        (self.home / "pairs.tsv").write_text("house\tHaus\n")
        (self.home / "rows.parquet").write_bytes(b"PAR1")
        for extra, command in NEEDING.items():
            said = self.dragoman(command, status=2).stderr
            expect(f"[{extra}]" in said and "pip install" in said, f"{command}: {said}")
        print(f"  names the extras that it lacks: {', '.join(NEEDING)}")


def check_platforms(clone: Path, _: str) -> None:
    """uv reads markers as the target would; pip's `--platform` reads them as this machine."""
    project = tomllib.loads((clone / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [None, *(name for name in project["optional-dependencies"] if name != "dev")]
    command = ["uv", "pip", "compile", clone / "pyproject.toml", "--only-binary", ":all:"]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}

    def resolve(target: tuple[str, str]) -> str:
        platform, python = target
        for extra in extras:
            options = ["--python-platform", platform, "--python-version", python]
            pins = run(*command, *options, *(["--extra", extra] if extra else []), env=variables)
            expect(extra or "torch==" not in pins.stdout, "the base install has torch")
        return f"  {platform}, Python {python}: {', '.join(extra or 'base' for extra in extras)}"

    with ThreadPoolExecutor(4) as pool:  # Most of the time is spent waiting for the index.
        for line in pool.map(resolve, product(PLATFORMS, PYTHONS)):
            print(line)


def check_wheel(clone: Path, engine: str) -> None:
    run("uv", "build", clone, "--out-dir", clone.with_name("dist"))
    (wheel,) = clone.with_name("dist").glob("*.whl")
    print(f"  {wheel.name}: {wheel.stat().st_size / 1e6:.0f} MB")
    installation = Installation(clone.parent, engine)
    run(installation.python, "-m", "pip", "install", "--only-binary", ":all:", wheel)
    installation.use()


def check_git(clone: Path, engine: str) -> None:
    installation = Installation(clone.parent, engine)
    run(installation.python, "-m", "pip", "install", f"git+{clone.as_uri()}")
    installation.use()


def check_floors(clone: Path, engine: str) -> None:
    """With the oldest version that pyproject.toml allows of each dependency."""
    installation = Installation(clone.parent, engine)
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:"]
    command = ["uv", "pip", "install", "--python", installation.python]
    run(*command, *lowest, "--requirements", clone / "pyproject.toml")
    run(*command, "--no-deps", clone)
    installation.use()


CHECKS = {
    "platforms": check_platforms,
    "wheel": check_wheel,
    "git": check_git,
    "floors": check_floors,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checks", nargs="*", help=f"some of {', '.join(CHECKS)}; default: all")
    parser.add_argument("--engine", default="local", help="such as local:google-t5/t5-small")
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"there is no check called {min(unknown)}")
    if not which("uv"):
        parser.error("uv is not on PATH: pip install uv")
    failed = False
    for name in arguments.checks or CHECKS:
        print(name, flush=True)
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                run("git", "clone", "--quiet", PROJECT, clone := Path(folder, "clone"))
                CHECKS[name](clone, arguments.engine)
            except (CheckError, OSError) as error:
                print(f"  FAILED: {error}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

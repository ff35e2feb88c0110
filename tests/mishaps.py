"""What the tests of faults share: processes to stop, and a project to stop them in.

FAULT_SEEDS=200 tries that many moments wherever a test picks one at random.
"""

import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import pytest
from fixtures_command import Ran
from fixtures_server import wait_until
from mocks.azure import AzureServer
from mocks.chat import ChatServer
from mocks.deepl import DeepLServer
from project_files import PO_HEADER, write

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_WORDINGS = {
    "de": "Das Paket {} hat heute unser Lager verlassen.",
    "fr": "Le colis {} a quitté notre entrepôt aujourd'hui.",
}
#: What a person makes of the first parcel.
EDIT = "Die Sendung 100 ist seit heute auf dem Weg zu Ihnen."


def seeds(count):
    return range(int(os.environ.get("FAULT_SEEDS", count)))


def moment(seed, steps):
    return random.Random(seed).randrange(steps)


class Process:
    def __init__(self, record):
        self._record = record

    @property
    def is_over(self):
        return (self._record / "status").exists()

    @property
    def messages(self):
        return (self._record / "stderr").read_text(encoding="utf-8")

    @property
    def steps(self):
        """How many it took, if it came to its end."""
        return int((self._record / "steps").read_text())

    def send(self, number=None):
        wait_until((self._record / "pid").exists, 300)
        with suppress(ProcessLookupError):
            if not self.is_over:
                os.kill(int((self._record / "pid").read_text()), number or signal.SIGKILL)

    def wait(self, seconds=600):
        wait_until(lambda: self.is_over, seconds)
        assert "Traceback" not in self.messages, self.messages
        status = int((self._record / "status").read_text())
        return Ran(status, (self._record / "stdout").read_bytes(), self.messages)


class Nursery:
    """Starts the command in the working folder. `stumbling.py` reads the keywords."""

    def __init__(self, parent, records):
        self._parent, self._records = parent, records
        self.started = []

    def start(self, *arguments, text="", **order):
        record = Path(mkdtemp(dir=self._records))
        for name in ("stdin", "stdout", "stderr"):
            (record / name).write_text(text if name == "stdin" else "", encoding="utf-8")
        order |= {
            "arguments": list(map(str, arguments)),
            "folder": str(Path.cwd()),
            "environment": dict(os.environ) | _ONE_THREAD,
            "record": str(record),
        }
        print(json.dumps(order), file=self._parent.stdin, flush=True)
        self.started.append(Process(record))
        return self.started[-1]

    def run(self, *arguments, **order):
        return self.start(*arguments, **order).wait()

    def finish(self, *arguments, **order):
        """Run it to a good end, and return the number of its steps."""
        process = self.start(*arguments, **order)
        assert process.wait().status == 0, process.messages
        return process.steps


@contextmanager
def nursery_of(records, *modules):
    if sys.platform != "linux":
        pytest.skip("needs to fork")
    environment = os.environ | _ONE_THREAD | {"PYTHONPATH": str(Path(__file__).parent)}
    command = [sys.executable, "-m", "stumbling", "dragoman.cli.commands", *modules]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, text=True) as parent:
        nursery = Nursery(parent, records)
        try:
            yield nursery
        finally:
            for process in nursery.started:
                process.send()
            parent.kill()


def parcel(number):
    return f"Parcel {number} has left our warehouse today."


def translated(text, target="de"):
    return _WORDINGS[target.lower()].format(re.sub(r"\D", "", text))


def lines(numbers, target=None):
    texts = map(parcel, numbers)
    return "".join(f"{translated(text, target) if target else text}\n" for text in texts)


class Till:
    """A paid service that translates parcels, and counts what it has billed.

    `on_text` is called with the number of texts so far, before each is answered.
    """

    def __init__(self, kind, **script):
        self.billed = Counter()
        self.on_text = lambda count: None
        self.spec = "openai:m" if kind == "openai" else kind
        if kind == "openai":
            self.server = ChatServer(self._answer_call, **script)
        else:
            self.server = {"deepl": DeepLServer, "azure": AzureServer}[kind](self._answer, **script)

    @property
    def twice(self):
        return self.billed.total() - len(self.billed)

    @contextmanager
    def serving(self):
        with self.server, pytest.MonkeyPatch.context() as patch:
            for name, value in self.server.environment.items():
                patch.setenv(name, value)
            yield self

    def _answer_call(self, call):
        return self._answer(call.text, "fr" if "French" in call.system else "de")

    def _answer(self, text, target):
        with self.server.lock:
            self.billed[text, target.lower()] += 1
            count = self.billed.total()
        self.on_text(count)
        return translated(text, target)


def write_settings(spec, more="", **options):
    """The project's own memory, a price, and one draft for each segment."""
    kind = spec.partition(":")[0]
    price = "input_tokens = 1\noutput_tokens = 1" if kind == "openai" else "characters = 1"
    write(
        "dragoman.toml",
        f'source = "en"\ntargets = ["de"]\nengines = ["{spec}"]\neffort = "fast"\n'
        f'memory = "m.db"\n{more}\n'
        + (f'[prices."{spec}"]\n{price}\n' if kind in ("openai", "deepl", "azure") else "")
        + f"[engine.{kind}]\n"
        + "".join(f"{name} = {value}\n" for name, value in options.items()),
    )


def write_sources(count):
    """Plain text, a catalogue, a bilingual file and a document, with `count` segments each."""
    text, keys, messages, page = (range(start, start + count) for start in (100, 300, 500, 700))
    write("en/notes.txt", lines(text))
    write("en/app.json", json.dumps({f"key{n}": parcel(n) for n in keys}, indent=2))
    write("en/app.po", PO_HEADER.replace("Language: de", "Language: ") + _entries(messages))
    write("en/page.md", "\n".join(f"{parcel(n)}\n" for n in page))


def _entries(numbers):
    return "".join(f'\nmsgid "{parcel(number)}"\nmsgstr ""\n' for number in numbers)


def files(folder="."):
    """Every file's content, hidden ones too, except what differs between equal runs."""
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    varying = ("m.db", "report.jsonl", "dragoman-home/")
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith(varying)}


def query(statement, path="m.db"):
    """No rows where the memory is still to be made."""
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{path}?mode=rw", uri=True)) as connection,
    ):
        return connection.execute(statement).fetchall()
    return []


def flip_a_bit(path, chance):
    data = bytearray(Path(path).read_bytes())
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    Path(path).write_bytes(data)


def drop_checksums(manifest):
    """Make it a manifest from before there were any."""
    record = json.loads(manifest.read_bytes())
    del record["checksum"], record["checksums"]
    manifest.write_text(json.dumps(record))

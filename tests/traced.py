"""An engine that says in a folder what each process did, and that a test can hold up."""

import json
import os
import time
from pathlib import Path

from dragoman.engines.base import Engine, Result
from dragoman.models.pool import usable_cores


def translated(text):
    return text.replace("The parcel", "Das Paket").replace("is on its way", "ist unterwegs")


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return found


class Trace:
    """A gate holds up each process that has done so many texts, or that comes to this text."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.spec = f"traced:{self.folder}"
        self._gate = self.folder / "gate"

    def hold_at(self, count_or_text):
        (draft := self.folder / "draft").write_text(str(count_or_text))
        draft.replace(self._gate)

    def open(self):
        self._gate.unlink()

    def allows(self, done, texts):
        try:
            gate = self._gate.read_text()
        except FileNotFoundError:
            return True
        return done < int(gate) if gate.isdigit() else gate not in texts

    def note(self, kind, **facts):
        facts |= {"kind": kind, "pid": os.getpid(), "home": os.environ.get("DRAGOMAN_HOME")}
        with (self.folder / f"{os.getpid()}.jsonl").open("a") as record:
            record.write(json.dumps(facts) + "\n")

    def events(self, kind):
        files = self.folder.glob("*.jsonl")
        # A line that is still being written has no end.
        rows = (json.loads(line) for file in files for line in file.read_text().split("\n")[:-1])
        return [row for row in rows if row["kind"] == kind]

    @property
    def texts(self):
        return [text for event in self.events("done") for text in event["texts"]]


class TracedEngine(Engine):
    batch_size = 16
    free = True

    def __init__(self, argument, options):
        self._trace, self._done = Trace(argument), 0
        self._trace.note("made", cores=usable_cores(), key=os.environ.get("OPENAI_API_KEY"))

    def translate(self, requests):
        texts = [request.text for request in requests]
        if not self._trace.allows(self._done, texts):
            self._trace.note("held")
            wait_for(lambda: self._trace.allows(self._done, texts))
        self._done += len(texts)
        self._trace.note("done", texts=texts)
        return [Result(translated(text)) for text in texts]

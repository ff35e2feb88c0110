"""The limits on what the server is sent."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.instant import sentences
from benchmarks.limits import inputs
from benchmarks.limits.capped import TO_WORK, environment
from benchmarks.limits.commands import ENGINE
from benchmarks.limits.inputs import LAMP, padded
from benchmarks.processes import BenchmarkError
from benchmarks.serving.servers import listening, metric

_PAIR = {"source": "en", "target": "de"}


@dataclass(frozen=True)
class RequestLimit:
    name: str
    unit: str
    most: int
    send: Callable[[httpx2.Client, int], httpx2.Response]


def _texts(http: httpx2.Client, text: str | list[str]) -> httpx2.Response:
    return http.post("/api/v1/translate", json=_PAIR | {"text": text})


def _body(http: httpx2.Client, size: int) -> httpx2.Response:
    """In chunks, so that no header gives the size away."""
    chunks = map(str.encode, padded(size, json.dumps(_PAIR | {"text": LAMP}), ""))
    return http.post(
        "/api/v1/translate", content=chunks, headers={"Content-Type": "application/json"}
    )


def _file(http: httpx2.Client, name: str, content: str | bytes) -> httpx2.Response:
    return http.post("/api/v1/files", data=_PAIR, files={"file": (name, content)})


def _archive(http: httpx2.Client, size: int) -> httpx2.Response:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (inputs.document(1000) | {"a.bin": padded(size - 1000, "", "")}).items():
            archive.writestr(name, "".join(text))
    return _file(http, "a.docx", data.getvalue())


LIMITS = [
    RequestLimit(
        "A text", "characters", 200_000, lambda http, n: _texts(http, " ".join(sentences(4000))[:n])
    ),
    RequestLimit("A request's texts", "texts", 1000, lambda http, n: _texts(http, [*sentences(n)])),
    RequestLimit(
        "A request's lines", "lines", 20_000, lambda http, n: _texts(http, "A lamp.\n" * n)
    ),
    RequestLimit("A request's body", "bytes", 2_000_000, _body),
    RequestLimit(
        "An upload", "bytes", 10_000_000,
        lambda http, n: _file(http, "a.json", "".join(padded(n, json.dumps([LAMP]), ""))),
    ),
    RequestLimit("An upload, unzipped", "bytes", 100_000_000, _archive),
    RequestLimit(
        "An upload's segments", "segments", 100_000,
        lambda http, n: _file(http, "a.json", json.dumps([LAMP] * n)),
    ),
]  # fmt: skip


@contextmanager
def _server(folder: Path) -> Iterator[tuple[str, httpx2.Client]]:
    command = TO_WORK.command(f"serve --port 0 {ENGINE}")
    with (
        listening(command, environment(folder)) as url,
        httpx2.Client(base_url=url, timeout=600, trust_env=False) as http,
    ):
        _texts(http, LAMP)
        yield url, http


def _cost(
    url: str, send: Callable[[], httpx2.Response], status: int, cause: str = ""
) -> tuple[float, float]:
    """A request's CPU seconds, and the server's megabytes after it."""
    before = metric(url, "process_cpu_seconds_total")
    answer = send()
    if answer.status_code != status or cause not in answer.text:
        raise BenchmarkError(f"{answer.status_code}, not {status} {cause}: {answer.text[:200]}")
    seconds = metric(url, "process_cpu_seconds_total") - before
    return seconds, metric(url, "process_resident_memory_bytes") / 1e6


def measure(folder: Path) -> Iterator[tuple[RequestLimit, list[tuple[float, float]]]]:
    """The CPU seconds of a request past each limit and one within it, and the megabytes after."""
    with _server(folder) as (url, http):
        for limit in LIMITS:
            past = _cost(url, partial(limit.send, http, limit.most + 1), 413, f"{limit.most:,}")
            yield limit, [past, _cost(url, partial(limit.send, http, limit.most), 200)]


def measure_dense(folder: Path) -> Iterator[tuple[str, tuple[float, float]]]:
    """The cost of refusing each dense upload of the largest size."""
    with _server(folder) as (url, http):
        for name in inputs.DENSE:
            content = "".join(inputs.dense(name, 10_000_000))
            yield name, _cost(url, partial(_file, http, name, content), 413, "the file has over")

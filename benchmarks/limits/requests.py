"""The limits on what the server is sent."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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


def measure(folder: Path) -> Iterator[tuple[RequestLimit, list[tuple[float, float]]]]:
    """The CPU seconds of a request past each limit and one within it, and the megabytes after."""
    command = TO_WORK.command(f"serve --port 0 {ENGINE}")
    with (
        listening(command, environment(folder)) as url,
        httpx2.Client(base_url=url, timeout=600, trust_env=False) as http,
    ):

        def cost(limit: RequestLimit, size: int, status: int) -> tuple[float, float]:
            before = metric(url, "process_cpu_seconds_total")
            answer = limit.send(http, size)
            is_named = status == 200 or f"{limit.most:,}" in answer.text
            if answer.status_code != status or not is_named:
                raise BenchmarkError(f"{limit.name}: {answer.status_code} {answer.text[:200]}")
            seconds = metric(url, "process_cpu_seconds_total") - before
            return seconds, metric(url, "process_resident_memory_bytes") / 1e6

        _texts(http, LAMP)
        for limit in LIMITS:
            yield limit, [cost(limit, limit.most + 1, 413), cost(limit, limit.most, 200)]

"""Many requests, all different: errors, answers to the wrong client, and memory."""

import tempfile
from pathlib import Path

from benchmarks.markdown import table
from benchmarks.plug_in import install_engine
from benchmarks.serving import mock_engine
from benchmarks.serving.load import send
from benchmarks.serving.servers import listening, metric
from benchmarks.speed.systems import DRAGOMAN

_STAGES = 5


def measure_endurance(requests: int, clients: int) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as site:
        path = install_engine(Path(site), "mock", mock_engine.MockEngine)
        # The checks alone judge it, as they do a local model's sentences.
        options = ["--port", "0", "--engine", "mock", "--judge", "basic"]
        with listening([DRAGOMAN, "serve", *options], path) as url:
            for stage in range(_STAGES):
                numbers = range(stage * requests // _STAGES, (stage + 1) * requests // _STAGES)
                texts = list(map(mock_engine.source, numbers))
                load = send(url, texts, clients)
                pairs = zip(map(mock_engine.translation, texts), load.answers, strict=True)
                wrong = sum(answer not in (None, right) for right, answer in pairs)
                memory = metric(url, "process_resident_memory_bytes") / 1e6
                counts = (numbers.stop, load.errors, wrong, round(load.speed))
                rows.append([*(f"{count:,}" for count in counts), f"{memory:.0f} MB"])
    return table(["After requests", "Errors", "Wrong answers", "A second", "Memory"], rows)

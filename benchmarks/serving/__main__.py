"""The command: `python -m benchmarks.serving DATA`."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
import httpx2

from benchmarks.datasets import sample
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import BenchmarkError
from benchmarks.serving.endurance import measure_endurance
from benchmarks.serving.load import Load, send
from benchmarks.serving.servers import listening, metric
from benchmarks.speed import peers, systems
from benchmarks.speed.corpus import NEWS, read_lines

PARTS = ("command", "server", "latency", "argos", "endurance")
CLIENTS = 32
# For one client and for Argos, which are slow.
SHORT_SAMPLE = 48
CPU = "process_cpu_seconds_total"


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(list(NEWS)), default="test", help="Tune on train.")
@click.option("--lines", type=click.IntRange(SHORT_SAMPLE), default=1000)
@click.option("--requests", type=click.IntRange(100), default=20_000, help="For endurance.")
@click.option("--only", type=click.Choice(PARTS), multiple=True)
def main(data: Path, split: str, lines: int, requests: int, only: Sequence[str]) -> None:
    """Time the server beside the command and Argos. DATA holds replay/ and parallel/."""
    # All different, or the server would answer a repeat from its last minute's work.
    every = list(dict.fromkeys(line.source for line in read_lines(data, split)))
    click.echo(describe_machine())
    try:
        if parts := set(only or PARTS) - {"endurance"}:
            click.echo(measure_speed(sample(every, lines), parts))
        if "endurance" in (only or PARTS):
            click.echo("\n" + measure_endurance(requests, CLIENTS))
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from error


def measure_speed(texts: list[str], parts: set[str]) -> str:
    model, few = systems.fetch_model(), sample(texts, SHORT_SAMPLE)
    serve = [systems.DRAGOMAN, "serve", "--port", "0", "--engine", systems.ENGINE]
    rows, remarks, run, many = [], [], None, None
    if "command" in parts:
        run = systems.translate(systems.effort_commands(systems.ENGINE)["default"], texts)
        speed, cpu = len(texts) / run.process.seconds, run.process.cpu_seconds / len(texts)
        rows.append(["dragoman translate", f"{speed:.1f}", f"{1000 * cpu:.0f}", "", "", ""])
    if "server" in parts:
        with listening(serve) as url:
            before = metric(url, CPU)
            many = send(url, texts, CLIENTS)
            rows.append(_row(f"{CLIENTS} clients", many, metric(url, CPU) - before))
        if run:
            differing = sum(a != b for a, b in zip(run.translations, many.answers, strict=True))
            share = run.process.seconds / many.seconds
            remarks.append(f"{share:.0%} of the command's speed; {differing} lines differ from its")
    if "latency" in parts:
        with listening(serve) as url:
            before = metric(url, CPU)
            rows.append(_row("1 client", send(url, few[::2], 1), metric(url, CPU) - before))
            others = [text for text in texts if text not in few]
            rows.append(_row("1 client, beside a file", _beside_a_file(url, few[1::2], others)))
    if "argos" in parts:
        peers.install_peers()
        program = [peers.PYTHON, systems.PROGRAMS / "argos_server.py", model.folder, systems.PROMPT]
        with listening(program) as url:
            before = metric(url, CPU)
            argos = send(url, few, CLIENTS)
            rows.append(_row(f"Argos, {CLIENTS} clients", argos, metric(url, CPU) - before))
        if many:
            remarks.append(f"{many.speed / argos.speed:.1f} times the Argos server's speed")
    header = ["", "Lines a second", "CPU ms a line", "Median ms", "99th percentile ms", "Errors"]
    return "\n".join([table(header, rows), *remarks])


def _beside_a_file(url: str, texts: list[str], lines: list[str]) -> Load:
    def upload() -> None:
        with suppress(httpx2.HTTPError):
            httpx2.post(
                f"{url}/translate_file",
                data={"source": "en", "target": "de"},
                files={"file": ("large.txt", "\n".join(lines).encode())},
                timeout=None,
                trust_env=False,
            )

    threading.Thread(target=upload, daemon=True).start()
    time.sleep(2)
    load = send(url, texts, 1)
    if not metric(url, "dragoman_large_queue_length"):
        raise BenchmarkError("the file ended before the sentences did: give more --lines")
    return load


def _row(name: str, load: Load, cpu_seconds: float | None = None) -> list[str]:
    cpu = "" if cpu_seconds is None else f"{1000 * cpu_seconds / len(load.answers):.0f}"
    latencies = (f"{1000 * load.percentile(share):,.0f}" for share in (0.5, 0.99))
    return [name, f"{load.speed:.1f}", cpu, *latencies, str(load.errors)]


if __name__ == "__main__":
    main()

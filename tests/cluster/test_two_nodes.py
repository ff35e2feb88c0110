"""The real command on a real cluster: two nodes on loopback, with a core and a home each."""

import os
import secrets
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fixtures_command import COMMAND, Ran, read_report, write_rows
from mocks.chat import ChatServer
from mocks.server import KEY
from ray_nodes import SITE_CUSTOMIZE, Node
from scripted import ANSWER, LAMP, ORDER, RECEIPT
from traced import Trace, translated, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray's clusters are for Linux")

LINES = [f"The parcel {number} is on its way." for number in range(1200)]


class Cluster:
    def __init__(self, folder):
        self.folder, self.site = folder, folder / "site"
        _install(self.site, "traced", "1.0", "[dragoman.engines]\ntraced = traced:TracedEngine\n")
        (self.site / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
        self.variables = {
            "PYTHONPATH": os.pathsep.join([str(self.site), str(Path(__file__).parents[1])]),
            "RAY_TMPDIR": str(folder),
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "HF_HUB_OFFLINE": "1",
        }
        self.homes = [str(folder / "head"), str(folder / "other")]
        self.head = Node(self.variables | {"DRAGOMAN_HOME": self.homes[0]})
        self.add_other()
        self._drivers = []

    def add_other(self):
        self.other = Node(self.variables | {"DRAGOMAN_HOME": self.homes[1]}, self.head)

    def start(self, *arguments, ray=True, folder=None, **variables):
        address = ("--ray", self.head.address if ray is True else ray) if ray else ()
        return self.python(
            *COMMAND[1:], "translate", "--from", "en", *arguments, *address, cwd=folder, **variables
        )

    def python(self, *arguments, cwd=None, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = os.environ | self.variables | variables
        self._drivers.append(subprocess.Popen([COMMAND[0], *arguments], cwd=cwd, env=env, **pipes))
        return self._drivers[-1]

    def stop_drivers(self):
        while self._drivers:
            with self._drivers.pop() as driver:
                driver.kill()


def _install(site, name, version, entry_points=""):
    (info := site / f"{name}-{version}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (info / "entry_points.txt").write_text(entry_points)


def ended(process):
    stdout, stderr = process.communicate(timeout=600)
    return Ran(process.returncode, stdout, stderr.decode())


@pytest.fixture(scope="module")
def nodes():
    # Not pytest's folder, whose name is too long for a socket's.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        nodes = Cluster(Path(folder))
        yield nodes
        nodes.other.stop()
        nodes.head.stop()


@pytest.fixture
def cluster(nodes):
    yield nodes
    nodes.stop_drivers()
    outside = nodes.site / "outside"
    assert not outside.exists(), outside.read_text()


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path / "trace")


def job(trace, lines=LINES):
    Path("in.txt").write_text("".join(f"{line}\n" for line in lines))
    return "in.txt", "-o", "out.txt", "--to", "de", "--engine", trace.spec, "--judge", "basic"


def held(driver, trace, but=()):
    """The workers that wait at the gate, by node, once both nodes have one."""

    def both():
        assert driver.poll() is None, ended(driver).stderr
        found = {e["home"]: e["pid"] for e in trace.events("held") if e["pid"] not in but}
        return len(found) == 2 and found

    return wait_for(both)


def test_all_that_is_written_is_as_without_ray_though_no_node_has_the_model(cluster, t5):
    texts = [LAMP, ORDER, "", "Hello {name}, see <b>your cart</b>.", ORDER, "1234", RECEIPT]
    rows = [{"id": n, "text": text} for n, text in enumerate([ANSWER, None, LAMP])]
    results = []
    for folder in (Path("alone"), Path("spread")):
        folder.mkdir()
        (folder / "a.txt").write_text("\n".join(texts))
        write_rows(folder / "b.jsonl", rows)
        pq.write_table(pa.Table.from_pylist(rows), folder / "c.parquet")
        (folder / "d.md").write_text("# Your lamp\n\nPlease *keep* the box.\n")
        (folder / "terms.csv").write_text("en,de,fr\nwarehouse,Depot,dépôt\n")
        # Workers must not import from the folder that is translated.
        (folder / "sentencepiece.py").write_text("raise ImportError")
        ran = ended(
            cluster.start(
                *("a.txt", "b.jsonl", "c.parquet", "d.md", "-o", "{lang}/{path}", "--to", "de,fr"),
                *("--engine", t5, "--glossary", "terms.csv", "--report", "report.jsonl"),
                "--no-memory",
                ray=folder.name == "spread",
                folder=folder,
                PYTHONSAFEPATH="1",
            )
        )
        files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        copies = [line for line in ran.stderr.splitlines() if line.startswith("copying ")]
        said = [line for line in ran.stderr.splitlines() if line not in copies]
        results.append((ran.status, ran.stdout, said, files))
    assert results[1] == results[0]
    assert results[1][0] == 0
    assert "Depot" in Path("spread/de/a.txt").read_text()
    filled = [home for home in cluster.homes if list(Path(home).glob("models/*t5-small*"))]
    assert sum("t5-small" in line for line in copies) == len(filled) > 0


def test_no_row_is_lost_or_doubled_when_a_worker_and_then_a_node_die(cluster, trace):
    # More than any node has.
    Path("dragoman.toml").write_text("[engine.local]\nworkers = 4\n")
    trace.hold_at(100)
    driver = cluster.start(*job(trace), "--report", "report.jsonl")
    first = held(driver, trace)
    os.kill(killed := first[cluster.homes[0]], signal.SIGKILL)
    held(driver, trace, but=[killed])
    cluster.other.kill()
    trace.open()
    ran = ended(driver)
    cluster.add_other()

    assert (ran.status, ran.stdout) == (0, b""), ran.stderr
    assert ran.stderr == "1,200 segments, 1,200 calls, 0 need review\n"
    assert Path("out.txt").read_text().splitlines() == list(map(translated, LINES))
    assert [row["source"] for row in read_report("report.jsonl")] == LINES
    made = [event for event in trace.events("made") if event["pid"] != driver.pid]
    assert set(Counter(event["pid"] for event in made).values()) == {1}
    assert {event["cores"] for event in made} == {1}
    assert driver.pid not in {event["pid"] for event in trace.events("done")}


def test_the_loss_of_the_datasets_source_is_mended(cluster, trace):
    trace.hold_at(100)
    driver = cluster.start(*job(trace))
    held(driver, trace)
    (source,) = (pid for pid, command in cluster.head.processes() if "hand_out" in command)
    os.kill(source, signal.SIGKILL)
    trace.open()
    assert ended(driver).stderr == "1,200 segments, 1,200 calls, 0 need review\n"
    assert Path("out.txt").read_text().splitlines() == list(map(translated, LINES))


def kept():
    """The sources of the decisions in the run's checkpoint."""
    for path in Path(os.environ["DRAGOMAN_HOME"]).glob("checkpoints/*.sqlite"):
        with closing(sqlite3.connect(path)) as store, suppress(sqlite3.OperationalError):
            return {source for (source,) in store.execute("SELECT source FROM entries")}
    return set()


def test_a_stopped_job_resumes_even_with_no_memory(cluster, tmp_path):
    done = set()
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130), (None, 0)):
        trace = Trace(tmp_path / "trace")
        for record in trace.folder.glob("*.jsonl"):
            record.unlink()
        # The first line is in the largest block, and the others get done meanwhile.
        trace.hold_at(LINES[0] if stop else "no line")
        driver = cluster.start(*job(trace), "--no-memory")
        if stop:
            wait_for(lambda before=done, run=driver: kept() - before or run.poll() is not None)
            driver.send_signal(stop)
        ran = ended(driver)
        assert (ran.status, ran.stdout) == (status, b""), ran.stderr
        assert done.isdisjoint(trace.texts)
        assert Path("out.txt").exists() == (stop is None)
        done = kept() if stop else done
    assert f"{len(done):,} reused" in ran.stderr
    assert Path("out.txt").read_text().splitlines() == list(map(translated, LINES))
    assert not list(Path(os.environ["DRAGOMAN_HOME"]).rglob("*.sqlite*"))


def test_one_cap_and_one_rate_hold_and_nothing_is_paid_twice(cluster, trace):
    Path("dragoman.toml").write_text(
        '[prices."openai:m"]\ninput_tokens = 0\noutput_tokens = 1000\n'
        "[engine.openai]\nrequests_per_minute = 4000\n"
    )
    lines = LINES[:240]
    arguments = *job(trace, lines), "--engine", "openai:m", "--policy", "max-routing"
    is_killed = threading.Event()

    def answer(call):
        """It has five tokens, and so costs 0.005."""
        if len(server.requests) > 20:
            is_killed.wait(100)
        return translated(call.text).replace("Das", "Ihr")

    with ChatServer(answer) as server:
        driver = cluster.start(*arguments, "--max-cost", "0.8", **server.environment)
        wait_for(lambda: len(server.requests) > 20 or driver.poll() is not None)
        # Some calls are paid, and others hold reservations.
        for worker in {event["pid"] for event in trace.events("done")}:
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
        is_killed.set()
        ran = ended(driver)
        paid = len(server.requests)
        assert ran.status == 3, ran.stderr
        assert 80 < paid <= 160
        assert f"{paid} calls, {20 * paid:,} tokens in and {5 * paid} out" in ran.stderr
        times = sorted(request.time for request in server.requests)
        assert times[-1] - times[0] >= 0.015 * (paid - 1) * 0.8

        ran = ended(cluster.start(*arguments, "--max-cost", "5", ray=False, **server.environment))
        assert ran.status == 0, ran.stderr
        assert sorted(call.text for call in server.calls) == sorted(lines)

    on_workers = [event for event in trace.events("made") if event["home"] in cluster.homes]
    assert {event["key"] for event in on_workers} == {None}
    records = [path for path in cluster.folder.glob("ray/session_2*/**/*") if path.is_file()]
    assert records
    assert not [path for path in records if KEY.encode() in path.read_bytes()]
    assert not [path for home in cluster.homes for path in Path(home).rglob("*.sqlite")]


def test_a_worker_with_another_version_is_named(cluster, trace, tmp_path):
    # The driver is the odd one here, which comes to the same.
    _install(tmp_path / "newer", "dragoman", "99.0")
    path = os.pathsep.join([str(tmp_path / "newer"), cluster.variables["PYTHONPATH"]])
    ran = ended(cluster.start(*job(trace, [LAMP]), PYTHONPATH=path))
    ran.refused(1, "the worker on ", " has Dragoman ", "install Dragoman 99.0")


def test_the_library_says_that_a_worker_lacks_dragoman(cluster, trace):
    program = (
        "from dragoman.cluster import ClusterTranslator\n"
        f"with ClusterTranslator('auto', 'de', 'en', engines={trace.spec!r}) as translator:\n"
        "    translator.translate(['Add to cart'])"
    )
    (flag := cluster.site / "uninstall").touch()
    try:
        ran = ended(cluster.python("-c", program, RAY_ADDRESS=cluster.head.address))
    finally:
        flag.unlink()
    last = ran.stderr.splitlines()[-1]
    assert "DragomanError: the worker on " in last
    assert "cannot load Dragoman (No module named 'dragoman')" in last


def test_a_cluster_of_its_own_answers_standard_input_line_by_line(cluster, trace, tmp_path):
    driver = cluster.start(
        *("--to", "de", "--engine", trace.spec, "--effort", "fast"),
        ray="local",
        HOME=str(tmp_path),
        DRAGOMAN_CORES="1",
    )
    for line in LINES[:2]:
        driver.stdin.write(f"{line}\n".encode())
        driver.stdin.flush()
        assert driver.stdout.readline().decode() == f"{translated(line)}\n"
    ran = ended(driver)
    assert (ran.status, ran.stdout, ran.stderr) == (0, b"", "2 segments, 2 calls, 0 need review\n")
    assert not (tmp_path / ".ray").exists()

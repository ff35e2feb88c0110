"""Keeping a project up to date: sync, check, estimates, the memory and review."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.features.documents import DOCUMENTS
from benchmarks.features.feature import Feature, Texts, configure, settings, write_lines
from benchmarks.instant import german
from benchmarks.processes import DRAGOMAN, time_process
from dragoman import Segment
from dragoman.languages import ENGLISH, Language
from dragoman.memory.keys import Query
from dragoman.memory.store import Memory
from dragoman.memory.tmx_export import write_tmx
from dragoman.memory.tmx_import import TmxReader
from dragoman.review.board import Search
from dragoman.review.desk import Desk
from dragoman.review.exchange.sending import send
from dragoman.review.exchange.taking import read_returned, take
from dragoman.review.items import STATES
from dragoman.runs.check import check_files
from dragoman.runs.files import translate_files
from dragoman.runs.session import Options

_FILES = '[[files]]\ninput = "en"\noutput = "{lang}/{path}"\n'
_REVIEW = "review --no-browser"
_SOUGHT = "Our new driver has ordered 5 green chairs for the market again."


def _write_project(texts: Texts, each: int = 100, more: str = "") -> None:
    configure(more + _FILES)
    Path("en").mkdir(exist_ok=True)
    _, build = DOCUMENTS["JSON"]
    for start in range(0, len(texts), each):
        Path(f"en/{start}.json").write_bytes(build(texts[start : start + each]))


def _sync(_: Texts, estimate: bool = False) -> None:
    project = settings()
    translate_files(project.files, project, Options(estimate=estimate))


def _translated(texts: Texts) -> None:
    _write_project(texts)
    time_process([*DRAGOMAN, "sync"])  # Not here, where caches would then hold the checks' answers.


def _changed(texts: Texts) -> None:
    """One source in a hundred is new, and a person has edited as many translations."""
    _translated(texts)
    for pattern, key in (("en/*", '"key2": "'), ("de/*", '"key3": "')):
        for path in Path().glob(pattern):
            path.write_bytes(path.read_bytes().replace(key.encode(), f"{key}So: ".encode()))


def _write_tmx(texts: Texts) -> None:
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    units = (unit.format(text, german(text)) for text in texts)
    write_lines(
        "in.tmx", ['<tmx version="1.4"><header srclang="en"/><body>', *units, "</body></tmx>"]
    )


def _import(_: Texts) -> None:
    with Memory("memory.sqlite") as memory:
        memory.add(TmxReader(Path("in.tmx"), None, []).entries())


def _remembered(texts: Texts) -> None:
    _write_tmx(texts)
    _import(texts)


def _search(_: Texts) -> None:
    with Memory("memory.sqlite") as memory:
        memory.search(Query(Segment(_SOUGHT), ENGLISH, Language("de")))


def _export(_: Texts) -> None:
    with Memory("memory.sqlite") as memory, Path("out.tmx").open("wb") as stream:
        write_tmx(memory.entries(), stream)


def _send(path: Path, _: Texts) -> None:
    with Desk(settings()) as desk, path.open("wb") as stream:
        send(desk, Search(STATES), path, stream)


def _returned(texts: Texts) -> None:
    """An exported file in which a person has changed every translation."""
    _translated(texts)
    _send(path := Path("back.xlf"), texts)
    path.write_bytes(re.sub(rb"(<target[^>]*>)", rb"\1Ja: ", path.read_bytes()))


def _take(_: Texts) -> None:
    with Desk(settings()) as desk:
        take(desk, read_returned(Path("back.xlf").read_bytes(), "back.xlf"), "Ada")
        desk.delivery.deliver()


def _upload(client: httpx2.Client, _: Texts) -> None:
    client.post("/api/v1/review/import", files={"file": Path("back.xlf").read_bytes()})


def _synced(name: str, size: int, prepare: Callable[[Texts], object]) -> Feature:
    return Feature(name, size, "segments", prepare, _sync, "sync")


FEATURES = [
    _synced("Sync, files of 10 segments", 200, partial(_write_project, each=10)),
    _synced("Sync, 2% changed", 500, _changed),
    Feature(
        "Estimate",
        500,
        "segments",
        partial(_write_project, more="prices.instant.characters = 10\n"),
        partial(_sync, estimate=True),
        "sync --estimate",
    ),
    Feature(
        "Check",
        300,
        "segments",
        _translated,
        lambda _: check_files(settings().files, settings()),
        "check",
    ),
    Feature("Memory import", 2000, "entries", _write_tmx, _import, "memory import in.tmx"),
    Feature("Memory search", 2000, "entries", _remembered, _search, "memory search chairs"),
    Feature("Memory export", 2000, "entries", _remembered, _export, "memory export out.tmx"),
    Feature(
        "Review, export",
        200,
        "segments",
        _translated,
        partial(_send, Path("out.xlsx")),
        "review --export out.xlsx",
        lambda client, _: client.post("/api/v1/review/export", json={"format": "xlsx"}),
        _REVIEW,
    ),
    Feature(
        "Review, import",
        100,
        "edits",
        _returned,
        _take,
        "review --import back.xlf",
        _upload,
        _REVIEW,
    ),
]

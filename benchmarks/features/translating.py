"""Translating: text, each format, a glossary, and the engines that `train` makes."""

import random
import re
import string
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.features.documents import DOCUMENTS
from benchmarks.features.feature import PAIR, Feature, Texts, configure, settings, write_lines
from benchmarks.features.toy_models import toy_model
from benchmarks.instant import german
from dragoman import Translator
from dragoman.detection import detect_language
from dragoman.runs.files import translate_files
from dragoman.settings import FileSet

_TEXTS_IN_A_REQUEST = 1000


def _write_text(texts: Texts) -> None:
    write_lines("in.txt", texts)


def _translate(_: Texts) -> None:
    with Translator(settings=settings()) as translator:
        translator.translate(_read_text())


def _post(client: httpx2.Client, _: Texts) -> None:
    texts = _read_text()
    for start in range(0, len(texts), _TEXTS_IN_A_REQUEST):
        client.post(
            "/api/v1/translate", json=PAIR | {"text": texts[start : start + _TEXTS_IN_A_REQUEST]}
        )


def _read_text() -> list[str]:
    return Path("in.txt").read_text(encoding="utf-8").splitlines()


def _text(name: str, size: int, prepare: Callable[[Texts], object], server: str = "") -> Feature:
    return Feature(name, size, "lines", prepare, _translate, "translate in.txt", _post, server)


def _one_by_one(texts: Texts) -> None:
    with Translator(settings=settings()) as translator:
        for text in texts:
            translator.translate(text)


def _post_each(route: str, fields: dict[str, str], client: httpx2.Client, texts: Texts) -> None:
    for text in texts:
        client.post(route, json=fields | {"text": text})


def _with_glossary(texts: Texts) -> None:
    """Ten terms for each line, of which each line has one or two."""
    draw = random.Random(0).choices
    used = {word for text in texts for word in re.findall(r"\d (\w+)", text)}
    unused = {"".join(draw(string.ascii_lowercase, k=9)) for _ in range(10 * len(texts))}
    write_lines("terms.csv", ["en,de", *(f"{t},{german(t)}" for t in sorted(used | unused))])
    configure('glossary = "terms.csv"')
    _write_text(texts)


def _with_model(kind: str, texts: Texts) -> None:
    configure('judge = "basic"', f"local:{toy_model(kind)}")
    write_lines("in.txt", (re.sub(r"\d+ ", "", text) for text in texts))


def _document(name: str, suffix: str, build: Callable[[Texts], bytes]) -> Feature:
    source, output = f"in.{suffix}", f"out.{suffix}"

    def upload(client: httpx2.Client, _: Texts) -> None:
        files = {"file": (source, Path(source).read_bytes())}
        client.get(client.post("/api/v1/files", data=PAIR, files=files).json()["url"])

    return Feature(
        name,
        200,
        "segments",
        lambda texts: Path(source).write_bytes(build(texts)),
        lambda _: translate_files([FileSet(source, output)], settings()),
        f"translate {source} -o {output}",
        upload,
    )


FEATURES = [
    _text("Text", 500, _write_text),
    _text("Text on one line", 200, lambda texts: _write_text([" ".join(texts)])),
    Feature(
        "Text, a call for each",
        50,
        "lines",
        library=_one_by_one,
        http=partial(_post_each, "/api/v1/translate", PAIR),
    ),
    *(_document(name, *kind) for name, kind in DOCUMENTS.items()),
    _text("Glossary", 200, _with_glossary, "serve"),
    _text("Phrase-based engine", 100, partial(_with_model, "phrase"), "serve"),
    _text("Trained Transformer", 100, partial(_with_model, "transformer"), "serve"),
    Feature(
        "Detection",
        100,
        "texts",
        library=lambda texts: list(map(detect_language, texts)),
        http=partial(_post_each, "/api/v1/detect", {}),
    ),
]

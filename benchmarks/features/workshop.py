"""Evaluation, corpus tools and studies."""

import random
from pathlib import Path

import httpx2

from benchmarks.features.feature import Feature, Texts, write_lines
from benchmarks.instant import german
from dragoman.corpus.cleaning import clean
from dragoman.corpus.generalising import generalise
from dragoman.corpus.reading import Corpus, open_corpora
from dragoman.corpus.splitting import assign_parts
from dragoman.evaluation.comparison import Options, compare
from dragoman.evaluation.texts import Texts as Systems
from dragoman.evaluation.texts import read_texts
from dragoman.languages import ENGLISH, Language
from dragoman.studies.making import from_texts, make_study
from dragoman.studies.report import study_report
from dragoman.studies.store import Store, create_store
from dragoman.studies.study import Kind

GERMAN = Language("de")
_SYSTEMS = "a.txt b.txt --src source.txt --ref reference.txt --from en --to de"
_STUDY, _ANSWER = Path("study.sqlite"), {"score": 50, "seconds": 5}


def _write_systems(texts: Texts) -> None:
    write_lines("source.txt", texts)
    write_lines("reference.txt", map(german, texts))
    write_lines("a.txt", (german(text.replace("e", "a", 2)) for text in texts))
    write_lines("b.txt", (german(text.replace("r", "", 3)) for text in texts))


def _systems() -> Systems:
    files = [Path("a.txt"), Path("b.txt")]
    return read_texts(files, GERMAN, [Path("reference.txt")], Path("source.txt"), ENGLISH)


def _write_corpus(texts: Texts) -> None:
    write_lines("in.tsv", ["en\tde", *(f"{text}\t{german(text)}" for text in texts)])


def _corpus() -> Corpus:
    return open_corpora([Path("in.tsv")])[0]


def _create_study(_: Texts) -> None:
    create_store(_STUDY, make_study(from_texts(_systems()), Kind.DIRECT, count=10_000))


def _write_study(texts: Texts) -> None:
    _write_systems(texts)
    _create_study(texts)


def _rate(texts: Texts) -> None:
    store = Store(_STUDY)
    store.join("Ada")
    for position in range(len(texts)):
        store.task("Ada", position)
        store.answer("Ada", position, _ANSWER)


def _rate_by_http(client: httpx2.Client, texts: Texts) -> None:
    client.post("/api/v1/studies/current/raters", json={"rater": "Ada"})
    for position in range(len(texts)):
        place = {"rater": "Ada", "position": position}
        client.post("/api/v1/studies/current/tasks", json=place)
        client.post("/api/v1/studies/current/answers", json=place | {"answer": _ANSWER})


def _write_ratings(texts: Texts) -> None:
    """Three raters, and two systems."""
    chance = random.Random(0)
    rows = (f"{n % 3},{n // 6},{'ab'[n % 2]},{chance.randint(0, 100)}" for n in range(len(texts)))
    write_lines("ratings.csv", ["rater,item,system,score", *rows])


FEATURES = [
    Feature(
        "Evaluate two systems",
        200,
        "lines",
        _write_systems,
        lambda _: compare(_systems(), Options()),
        f"evaluate {_SYSTEMS}",
    ),
    Feature(
        "Corpus, clean",
        500,
        "pairs",
        _write_corpus,
        lambda _: list(clean(_corpus())),
        "corpus clean in.tsv",
    ),
    Feature(
        "Corpus, split",
        2000,
        "pairs",
        _write_corpus,
        lambda _: assign_parts(_corpus()),
        "corpus split in.tsv -o parts",
    ),
    Feature(
        "Corpus, generalise",
        500,
        "pairs",
        _write_corpus,
        lambda _: [generalise(*row, ENGLISH, GERMAN) for row in _corpus().rows()],
        "corpus generalise in.tsv",
    ),
    Feature(
        "Study, create",
        500,
        "lines",
        _write_systems,
        _create_study,
        f"study create {_SYSTEMS} --segments 10000 -o {_STUDY}",
    ),
    Feature(
        "Study, rate",
        50,
        "answers",
        _write_study,
        _rate,
        http=_rate_by_http,
        server=f"study serve {_STUDY}",
    ),
    Feature(
        "Study, results",
        2000,
        "ratings",
        _write_ratings,
        lambda _: study_report(Path("ratings.csv")).data(),
        "evaluate --study ratings.csv",
    ),
]

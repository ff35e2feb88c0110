"""The narrowing beam against CTranslate2's, on any model and with nothing around either.

    python -m benchmarks.speed.decoders MODEL PARALLEL.tsv en de

MODEL is a hub name, or a folder that `train transformer` wrote.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import ctranslate2
from sacrebleu import corpus_bleu, corpus_chrf

from benchmarks.datasets import read_tsv
from benchmarks.markdown import table
from dragoman.engines.local import LocalEngine
from dragoman.languages import Language, parse_language
from dragoman.models.decoding import Method, Task
from dragoman.models.neural_folder import Description, translation_model
from dragoman.models.routes import find_route
from dragoman.models.trained import find_trained
from dragoman.models.transformer.decoder import NarrowingDecoder
from dragoman.models.translation import TranslationModel


def find_model(name: str, source: Language, target: Language) -> TranslationModel:
    if trained := find_trained(Path(name)):
        return translation_model(trained.folder, Description.of(trained).layout)
    return find_route(source, target, name).legs[0].model


@click.command(help=__doc__)
@click.argument("name")
@click.argument("parallel", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("codes", nargs=2)
def main(name: str, parallel: Path, codes: tuple[str, str]) -> None:
    source, target = map(parse_language, codes)
    model = find_model(name, source, target)
    texts, references = zip(*((r[codes[0]], r[codes[1]]) for r in read_tsv(parallel)), strict=True)
    sources, start = model.encode(texts, source, target), model.target_start(target)
    peer = ctranslate2.Translator(str(model.folder), compute_type="int8", intra_threads=1)
    decoder, plain = NarrowingDecoder(model), LocalEngine.plain_search

    def theirs(beam: int, batch: int) -> list[list[str]]:
        starts = [start] * len(sources)
        found = peer.translate_batch(sources, starts, beam_size=beam, max_batch_size=batch)
        return [each.hypotheses[0] for each in found]

    def ours(method: Method) -> list[list[str]]:
        tasks = [Task(each, tuple(start), (), method) for each in sources]
        return [each.tokens for each in decoder.search(tasks)]

    systems: dict[str, Callable[[], list[list[str]]]] = {
        "CTranslate2, beam 4": partial(theirs, 4, 32),
        "CTranslate2, greedy": partial(theirs, 1, 64),
        "Ours, narrowing": partial(ours, Method(plain.beam, plain.margin)),
        "Ours, beam 4": partial(ours, Method(4)),
        "Ours, greedy": partial(ours, Method()),
    }
    rows = []
    for title, search in systems.items():
        began = time.process_time()
        written = [model.decode(tokens) for tokens in search()]
        seconds = time.process_time() - began
        scores = (metric(written, [references]).score for metric in (corpus_chrf, corpus_bleu))
        rows.append([title, f"{seconds:.1f}", *(f"{score:.2f}" for score in scores)])
    click.echo(table(["Search", "CPU seconds", "chrF", "BLEU"], rows))


if __name__ == "__main__":
    main()

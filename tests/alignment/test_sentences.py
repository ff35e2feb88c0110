"""Sentence alignment: the search on made-up vectors, and the command with the real LaBSE."""

import random
from itertools import pairwise

import numpy as np
import pytest
import tiny_encoders
from fixtures_command import write_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.alignment.sentences import Bead, SentenceAligner, corridor
from dragoman.alignment.sentences.aligner import lattice_of
from dragoman.alignment.sentences.costs import Weights
from dragoman.alignment.sentences.evidence import Matching
from dragoman.alignment.sentences.second_look import settle
from dragoman.alignment.sentences.sides import Side
from dragoman.memory.store import Memory
from dragoman.models.encoder import EncoderChoice, load_encoder, unit_length

WORDS = np.random.default_rng(0).integers(-100, 100, (3000, 96)).astype(np.int8)


def side(sentences):
    """Each sentence is a list of numbers, and a number is its own translation."""
    tokens = [WORDS[sentence] for sentence in sentences]
    sums = np.array([unit_length(each.astype(np.float32)).sum(0) for each in tokens])
    lengths = np.array([5 * len(sentence) for sentence in sentences])
    return Side(tokens, sums, lengths, np.zeros(len(sentences), np.intp))


def sentences(count, seed=0):
    chance = random.Random(seed)
    return [chance.sample(range(len(WORDS)), chance.randint(8, 14)) for _ in range(count)]


def listed(beads):
    return [(list(bead.source), list(bead.target)) for bead in beads]


def aligned(source, target):
    return listed(lattice_of(side(source), side(target), Matching()).best(Weights()))


def test_joins_cuts_and_omissions_are_found():
    a, b, c, d, e, f, g, h, i, j, k = sentences(11)
    source = [a, b, c, d + e + f, g, h, i[:4], i[4:] + j]
    target = [a, b + c, d, e, f, k, g, i + j[:6], j[6:]]
    assert aligned(source, target) == [
        ([0], [0]),
        ([1, 2], [1]),
        ([3], [2, 3, 4]),
        ([], [5]),
        ([4], [6]),
        ([5], []),
        ([6, 7], [7, 8]),
    ]


@pytest.mark.parametrize("flip", [1, -1])
def test_missing_chapters_are_found_in_documents_too_long_to_compare_whole(flip, monkeypatch):
    monkeypatch.setattr(corridor, "_MOST_CELLS", 3000)
    whole = sentences(500)
    kept = [*range(70, 200), *range(350, 480)]
    beads = aligned(*[whole, [whole[n] for n in kept]][::flip])
    pairs = [bead[::flip] for bead in beads if all(bead)]
    assert pairs == [([n], [place]) for place, n in enumerate(kept)]


def test_the_corridor_grows_linearly_whatever_is_missing():
    def cells(count):
        points = np.array([(n, n + count * (n > count // 2)) for n in range(count)])
        return corridor.Corridor.along(points, count, 2 * count, 5).offsets[-1]

    assert cells(8000) < 8.1 * cells(1000)


documents = st.lists(st.lists(st.integers(0, 12), max_size=6), min_size=1, max_size=25)


@settings(max_examples=30)
@given(documents, documents)
def test_every_sentence_is_in_one_bead_in_order(source, target):
    lattice = lattice_of(side(source), side(target), Matching())
    texts = [list(map(str, each)) for each in (source, target)]
    settled = settle(lattice.contenders(Weights(), 4), *texts, lambda t: np.ones((len(t), 2)))
    for beads in (lattice.best(Weights()), settled):
        assert (beads[0].start, beads[-1].end) == ((0, 0), (len(source), len(target)))
        assert all(first.end == second.start for first, second in pairwise(beads))
        assert all(0 <= bead.score <= 1 for bead in beads)


def test_the_second_look_reads_only_close_calls_and_can_overturn_them():
    sure, short, left = (Bead(range(a, b), range(c, d)) for a, b, c, d in
                         [(0, 1, 0, 1), (1, 2, 1, 2), (2, 3, 2, 2)])  # fmt: skip
    joined, asked = Bead(range(1, 3), range(1, 2)), []

    def embed(texts):
        asked.extend(texts)
        return np.array([[1.0, 0.9 * (text == "b")] for text in texts])

    gains = {sure: 9.0, short: 5.0, left: -2.0, joined: 1.0}
    assert settle(gains, ["a", "b", "c"], ["A", "BC"], embed) == [sure, joined]
    assert sorted(asked) == ["BC", "b", "b c"]


def test_pooled_vectors_match_transformers_and_serve_the_aligner(tmp_path):
    import torch
    from transformers import AutoModel

    folder = str(tiny_encoders.encoder(tmp_path / "bert"))
    pooled = EncoderChoice(folder, pooled=True)
    encoder, texts = load_encoder(pooled), ["ba de fis go .", "ku"]
    model = AutoModel.from_pretrained(folder).eval()
    for vector, text in zip(encoder.pool(texts), encoder.encode(texts), strict=True):
        with torch.no_grad():
            expected = model(torch.tensor([[0, *text.ids, 2]])).pooler_output[0].numpy()
        assert np.linalg.norm(vector - expected) < 0.06 * np.linalg.norm(expected)

    source = ["ba be bi bo bu by", "da de di do du dy", "fa fe fi fo fu fy", "ga ge gi go gu gy"]
    target = [" ".join(f"{word}n" for word in text.split()) for text in source]
    beads = SentenceAligner(pooled, pooled).align(
        source, [target[0], " ".join(target[1:3]), target[3]]
    )
    assert listed(beads) == [([0], [0]), ([1, 2], [1]), ([3], [2])]


ENGLISH_PAGE = """# Caring for your kettle

Fill the kettle with **cold** water. Never put the base in the sink.

This offer is valid only in our London shop.

Unplug it first. Then wipe it with a damp cloth.
"""
FRENCH_TEXT = (
    "Entretien de votre bouilloire\r\n\r\n"
    "Remplissez la bouilloire d'eau froide. Ne mettez jamais\r\nle socle dans l'évier.\r\n\r\n"
    "Débranchez-la d'abord, puis essuyez-la avec un chiffon humide.\r\n"
)


def test_two_formats_become_a_corpus_and_memory_entries(t5, command, tmp_path):
    (tmp_path / "care.md").write_text(ENGLISH_PAGE)
    (tmp_path / "soin.txt").write_bytes(FRENCH_TEXT.encode("cp1252"))
    with Memory("m.sqlite") as memory:
        memory.approve("Caring for your kettle", "en", "fr", "Bien entretenir sa bouilloire")

    ran = command(
        "align",
        "sentences",
        "care.md",
        "soin.txt",
        "--quick",
        "-o",
        "p.tsv",
        "--memory",
        "m.sqlite",
    )

    assert "1 in the source, 0 in the translation" in ran.stderr
    unplug = (
        "Unplug it first. Then wipe it with a damp cloth.",
        "Débranchez-la d'abord, puis essuyez-la avec un chiffon humide.",
    )
    sink = "Never put the base in the sink.", "Ne mettez jamais le socle dans l'évier."
    assert [tuple(row.split("\t")) for row in (tmp_path / "p.tsv").read_text().splitlines()] == [
        ("en", "fr"),
        ("Caring for your kettle", "Entretien de votre bouilloire"),
        ("Fill the kettle with cold water.", "Remplissez la bouilloire d'eau froide."),
        sink,
        unplug,
    ]
    with Memory("m.sqlite") as memory:
        # The sentence whose translation lacks its bold type is not there to be reused.
        assert {(entry.source, entry.translation) for entry in memory.entries()} == {
            ("Caring for your kettle", "Bien entretenir sa bouilloire"),
            sink,
            unplug,
        }


def test_catalogues_are_paired_by_key_without_an_encoder(command, tmp_path):
    (tmp_path / "a.json").write_text('{"hi": "Hello, {name}", "bye": "See you", "new": "Later"}')
    (tmp_path / "b.json").write_text('{"bye": "Bis bald", "hi": "Hallo, {name}"}')
    ran = command("align", "sentences", "a.json", "b.json", "--from", "en", "--to", "de")
    assert ran.text == "en\tde\nHello, {name}\tHallo, {name}\nSee you\tBis bald\n"


def test_a_list_that_lacks_an_item_is_not_paired_by_place(t5, command, tmp_path):
    (tmp_path / "a.json").write_text(
        '{"steps": ["Open the door.", "The cat is asleep.", "Drink some water."],'
        ' "errors": {"404": "Not found", "500": "Broken"}}'
    )
    (tmp_path / "b.json").write_text(
        '{"steps": ["Ouvrez la porte.", "Buvez un peu d\'eau."], "errors": {"404": "Introuvable"}}'
    )
    ran = command("align", "sentences", "a.json", "b.json", "--from=en", "--to=fr", "--quick")
    assert ran.text.splitlines()[1:] == [
        "Not found\tIntrouvable",
        "Open the door.\tOuvrez la porte.",
        "Drink some water.\tBuvez un peu d'eau.",
    ]


def test_a_fuzzy_translation_is_no_pair(command, tmp_path):
    (tmp_path / "de.po").write_text(
        'msgid "Open"\nmsgstr "Oeffnen"\n\n#, fuzzy\nmsgid "Close"\nmsgstr "Nah"\n'
    )
    ran = command("align", "sentences", "de.po", "--from", "en", "--to", "de")
    assert ran.text == "en\tde\nOpen\tOeffnen\n"


def test_rows_of_sentences(t5, command):
    source = ["Es regnet seit Tagen.", "Der Gipfel ist 4000 m hoch.", "Wir kehren um."]
    rows = [
        {"source": source, "target": ["Il pleut depuis des jours.", "Nous faisons demi-tour."]},
        {"source": [], "target": ["Rien."]},
    ]
    ran = command("align", "sentences", write_rows("rows.jsonl", rows), "--quick")
    assert [row["alignment"] for row in ran.rows] == [
        [[[0], [0]], [[1], []], [[2], [1]]],
        [[[], [0]]],
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rows.jsonl"], "line 1: 'source' must be a list of sentences"),
        (["a.txt"], "give a document and its translation"),
        (["a.txt", "gone.txt", "--from", "en"], "gone.txt: No such file"),
        (["a.txt", "empty.txt", "--from", "en"], "empty.txt: it has no text"),
        (["a.txt", "empty.txt", "-o", "a.txt"], "would be overwritten"),
        (["a.txt", "empty.txt", "-o", "memory.sqlite"], "writes a .tsv file"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, command, tmp_path):
    write_rows("rows.jsonl", [{"source": "One text.", "target": []}])
    (tmp_path / "a.txt").write_text("The kettle is on.\n")
    (tmp_path / "empty.txt").write_text("\n")
    command("align", "sentences", *arguments).refused(2, cause)

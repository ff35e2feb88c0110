"""Placing tags, with an aligner whose links are known. tests/alignment has the real one."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagged import tagged

from dragoman.alignment.base import Alignment, WordAligner
from dragoman.languages import ENGLISH, Language
from dragoman.protection.tags.placing import place_tags
from dragoman.protection.tags.stripping import strip_tags


class DictionaryAligner(WordAligner):
    """Links equal words, and those that `entries` pairs as "source=target"."""

    def __init__(self, entries=""):
        self.entries = entries.split()
        self.calls = 0

    def align(self, pairs, source, target):
        self.calls += 1
        return [
            Alignment(
                {
                    (i, j): 1.0
                    for i, ours in enumerate(words)
                    for j, theirs in enumerate(translated)
                    if ours.lower() == theirs.lower() or f"{ours}={theirs}" in self.entries
                }
            )
            for words, translated in pairs
        ]


def place(source, expected, aligner):
    translation = strip_tags(tagged(expected)).text
    return place_tags(tagged(source), translation, ENGLISH, Language("fr"), aligner)


@pytest.mark.parametrize(
    ("text", "stripped", "codes"),
    [
        ("The war<b>ranty {n}</b><br/>ends", "The warranty {n}<br/>ends", ["{n}", "<br/>"]),
        ("Hi <b><i>{name}</i></b>", "Hi <b><i>{name}</i></b>", ["<b><i>{name}</i></b>"]),
        ("<a><i></i> Home</a>", "<i></i> Home", ["<i></i>"]),
        ("<b>Price</b><i>Today</i>", "Price Today", []),
        ("a</b> b <i>c", "a b c", []),
    ],
)
def test_stripping(text, stripped, codes):
    segment = strip_tags(tagged(text))
    assert (segment.text, [code.of(stripped) for code in segment.codes]) == (stripped, codes)
    assert all(code.role == "alone" for code in segment.codes)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<b>Add to cart</b>", "<b>Ajouter au panier</b>"),
        ("<a><b>Buy now</b></a>!", "<a><b>Achetez</b></a> !"),
        ("Meet <i>Acme Pay</i> today", "Voici <i>Acme Pay</i>"),
        ("Drink H<sub>2</sub>O", "Buvez H<sub>2</sub>O"),
        ("Hello <b>{name}</b>", "Bonjour <b>{name}</b>"),
    ],
)
def test_plain_cases_need_no_aligner(source, expected):
    aligner = DictionaryAligner()
    assert (place(source, expected, aligner), aligner.calls) == (expected, 0)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a <b><i>blue</i></b> <u>wool</u> hat", "un bonnet en <u>laine</u> <b><i>bleu</i></b>"),
        ("a <a>blue <b>hat</b></a> now", "un <a><b>bonnet</b> très bleu</a> ici"),
        ("the<b> wool </b>now", "l'<b>laine</b> ici"),
        ("a <b>{n} blue</b> hat {m}", "{m} un bonnet <b>bleu {n}</b>"),
        ("<b>H</b>at now", "<b>B</b>onnet ici"),
        ("the 1<sup>st</sup> hat", "le 1<sup>er</sup> bonnet"),
        ("blue</b> hat <i>now", "bleu</b> bonnet <i>ici"),
    ],
)
def test_tags_follow_their_words(source, expected):
    entries = "a=un blue=bleu wool=laine hat=bonnet Hat=Bonnet now=ici 1st=1er"
    assert place(source, expected, DictionaryAligner(entries)) == expected


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("a <b>blue</b> hat", "un bonnet"),
        ("<b>wool</b> <i>hat</i>", "cap"),
        ("<b>hat</b>", " "),
        ("now</b> <i>hat", "bonnet ici"),
        ("<b>hat</b> a " * 201, "bonnet un " * 201),
    ],
)
def test_no_tag_is_placed_where_one_would_be_empty_or_crossed(source, translation):
    assert (
        place(source, translation, DictionaryAligner("hat=bonnet now=ici hat=cap wool=cap")) is None
    )


def test_without_the_encoder_the_tags_are_masked_and_the_user_is_told(
    command, t5, t5_home, tmp_path
):
    shutil.copytree(t5_home, tmp_path / "home", ignore=shutil.ignore_patterns("*LaBSE*", "*labse*"))
    (tmp_path / "page.html").write_text("<p>A <b>blue</b> hat.</p><p>The <i>red</i> door.</p>")
    ran = command(
        *(
            "translate",
            "page.html",
            "--from",
            "en",
            "--to",
            "de",
            "--engine",
            t5,
            "--judge",
            "basic",
        ),
        DRAGOMAN_HOME=str(tmp_path / "home"),
        HF_HUB_OFFLINE="1",
    )
    assert ran.stderr.count("without the word aligner") == 1
    assert re.search(r"<b>blau\w*</b>.*<i>rot\w*</i>", ran.text, re.IGNORECASE)


WORDS = st.sampled_from(["red", "hat", "wool", "{n}", "围巾", "e\u0301", "👨‍👩‍👧", ",", "1,5"])
TREES = st.recursive(
    WORDS,
    lambda inner: st.builds(
        lambda tag, gap, parts: f"<{tag}>{gap.join(parts)}</{tag}>",
        st.sampled_from("abi"),
        st.sampled_from([" ", ""]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=6,
)


def shape(element):
    assert "".join(element.itertext()).strip(), "a tag is empty"
    return element.tag, sorted(map(shape, element))


@given(st.lists(TREES, min_size=1, max_size=3).map(" ".join), st.randoms())
def test_placing_only_adds_the_sources_tags_nested_as_they_were(source, random):
    stripped = strip_tags(tagged(source))
    parts = stripped.split_at_codes(stripped.text)
    words = [*parts[1::2], *" ".join(parts[::2]).split()]
    random.shuffle(words)
    translation = " ".join(words)
    placed = place_tags(tagged(source), translation, ENGLISH, Language("zh"), DictionaryAligner())
    if placed is not None:
        assert re.sub("<[^>]*>", "", placed) == re.sub("<[^>]*>", "", translation)
        assert not tagged(source).codes_lost_in(placed)
        trees = (ElementTree.fromstring(f"<p>{text}</p>") for text in (source, placed))
        assert shape(next(trees)) == shape(next(trees))

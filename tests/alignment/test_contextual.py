"""The aligner with the real LaBSE."""

import gzip
import json
from unicodedata import normalize

import pytest
from fixtures_command import write_rows
from tagged import tagged

from dragoman.alignment.contextual import LABSE, MAX_CHARACTERS, ContextualAligner
from dragoman.alignment.sentences import SentenceAligner
from dragoman.judge.estimator import PACKAGED
from dragoman.judge.head import read_encoder_choice
from dragoman.languages import ENGLISH, Language, parse_language
from dragoman.protection.tags.placing import place_tags
from dragoman.protection.tags.stripping import strip_tags


@pytest.fixture(scope="module")
def aligner(t5_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(t5_home))
        loaded = ContextualAligner()
        loaded.load()
    return loaded


def test_the_command_prints_a_row_of_links_for_each_row(aligner, t5, command, tmp_path):
    rows = [
        {"pair": "en-fr", "source": "the blue house", "target": "la maison bleue", "more": 1},
        {"pair": "zh-en", "source": "我 喜欢  猫", "target": "I like cats"},
        {"pair": "en-fr", "source": "", "target": "rien"},
        {"pair": "en-fr", "source": "\u200b dog [SEP]", "target": "[SEP] chien"},
    ]
    (tmp_path / "rows.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    assert [row["links"] for row in command("align", "words", "rows.gz").rows] == [
        [[0, 0], [1, 2], [2, 1]],
        [[0, 0], [1, 1], [2, 2]],
        [],
        [[1, 1], [2, 0]],
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"pair": "en-fr", "source": "a"}, "'target' is missing"),
        ({"pair": "en-fr", "source": "a " * MAX_CHARACTERS, "target": "a"}, "50,000 characters"),
    ],
)
def test_a_bad_row_is_refused_before_the_encoder_is_fetched(command, row, cause):
    ran = command("align", "words", write_rows("rows.jsonl", [row]), HF_HUB_OFFLINE="1")
    ran.refused(2, "line 1", cause)


def test_the_estimator_runs_the_same_encoder_so_that_one_download_serves_both():
    assert read_encoder_choice(PACKAGED) == LABSE


def test_a_text_past_the_encoders_window_is_aligned_to_its_end(aligner):
    source = ("The dog sleeps in the garden . " * 90 + "Cats drink milk").split()
    target = ("Der Hund schläft im Garten . " * 90 + "Katzen trinken Milch").split()
    [alignment] = aligner.align([(source, target)], ENGLISH, Language("de"))
    assert (len(source) - 1, len(target) - 1) in alignment.links
    dogs = [
        (i // 7, j // 6) for i, j in alignment.links if (source[i], target[j]) == ("dog", "Hund")
    ]
    assert len({ours for ours, theirs in dogs if abs(ours - theirs) <= 1}) > 80


SCARF = "Pick the <b>blue</b> <i>wool</i> scarf for <a>cold days</a>."


@pytest.mark.parametrize(
    ("pair", "source", "expected"),
    [
        ("en fr", SCARF, "Prends l'écharpe en <i>laine</i> <b>bleue</b> par <a>temps froid</a>."),
        ("en zh", SCARF, "<a>寒冷的日子</a>请选择<b>蓝色</b>的<i>羊毛</i>围巾。"),
        ("en ja", SCARF, "<a>寒い日</a>には<b>青い</b><i>ウール</i>のマフラーを選んでください。"),
        ("en th", "I like <b>cats</b> and dogs", "ฉันชอบ<b>แมว</b>และสุนัข"),
        (
            "zh en",
            "请<a>点击这里</a>查看<b>您的订单</b>。",
            "Please <a>click here</a> to view <b>your order</b>.",
        ),
        ("en de", "Take the <b>gift</b> <i>card</i>.", "Nimm die <b>Geschenk</b><i>karte</i>."),
        (
            "en de",
            "Buy the red hat, not the <b>red</b> coat.",
            "Kauf den roten Hut, nicht den <b>roten</b> Mantel.",
        ),
        (
            "en de",
            "Please <a>sign in</a> to see <b>{n} new orders</b>.",
            "Bitte <a>melden Sie sich an</a>, um <b>{n} neue Bestellungen</b> zu sehen.",
        ),
    ],
)
def test_tags_land_around_the_matching_words(aligner, pair, source, expected):
    translation = strip_tags(tagged(expected)).text
    languages = map(parse_language, pair.split())
    assert place_tags(tagged(source), translation, *languages, aligner) == expected


def test_decomposed_accents_align_as_composed_ones_do(aligner, t5):
    english, french = "the café closes in summer", "le café ferme en été"
    forms = french, normalize("NFD", french)

    words = [aligner.align([(english.split(), f.split())], ENGLISH, Language("fr")) for f in forms]
    beads = [SentenceAligner(second=None).align([english], [form]) for form in forms]

    assert words[0] == words[1]
    assert beads[0][0].score == beads[1][0].score

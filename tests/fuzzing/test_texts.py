"""The parsers of what is inside a segment, an answer or an option, on damaged text."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePath

import pytest
from mutations import mutated, noise, randoms

from dragoman.engines.base import Request
from dragoman.engines.markup import Marked, Markup
from dragoman.engines.openai.chatter import ChatterError, extract_translation
from dragoman.engines.openai.refusals import is_refusal
from dragoman.errors import UsageError
from dragoman.judge.checks import find_faults
from dragoman.languages import parse_language, parse_pair
from dragoman.protection.codes import with_codes
from dragoman.protection.masks import Hidden, mask
from dragoman.protection.sentences import join_pieces, split_segment
from dragoman.quantities import find_losses, find_quantities
from dragoman.remote.reasoning import without_reasoning
from dragoman.runs.templates import Template
from dragoman.segment import Segment
from dragoman.server.texts import HtmlText, PlainText, XmlText

LANGUAGES = [parse_language(tag) for tag in ("en", "de", "zh", "ar", "tr", "ja", "hi", "fr-CH")]
EN, DE = LANGUAGES[:2]
PROSE = (
    'Hi {name}, see <a href="https://a.de/x?y=1">%1$s</a> or mail a@b.de 😀 Dr. Lee says "Go. Now."'
    "\n- {n, plural, one {# jar} other {# jars}} [b]`x_y`[/b] &amp; MP3-200 • Chec&kout"
)
FIGURES = (
    "On 03/04/2026 at 9:30 pm, 5 to 10 million cost $1,234.50 (-3.5%), v2.1 or .5 kg in the 1990s. "
    "三万五千元，1.5亿，8折，3月5日，１，２３４，٣٫٥ 12 000 km"
)


def segments_and_sentences(text, random):
    language = random.choice(LANGUAGES)
    segment = with_codes(Segment(text), language)
    most = random.choice([20, 1000])
    spans = split_segment(segment, language, random.random() < 0.8, lambda part: len(part) < most)
    for parts in (segment.codes, spans):
        assert all(0 <= part.start < part.end <= len(text) for part in parts)
        assert all(first.end <= second.start for first, second in pairwise(parts))
    assert not segment.codes_lost_in(join_pieces(text, [(s, s.of(text)) for s in spans], DE))

    masked = mask(segment, (Hidden(code.start, code.end, code.of(text)) for code in segment.codes))
    assert masked.restore(masked.segment.text) == text
    marked = Marked(text, segment.codes, Markup('<g id="{}">', "</g>", '<x id="{}">{text}</x>'))
    assert marked.restore(marked.text) == text
    masked.restore(mutated(masked.segment.text, random))
    marked.restore(mutated(marked.text, random))
    find_faults(segment, mutated(text, random), language, random.choice(LANGUAGES))


def quantities(text, random):
    source, target = random.choices(LANGUAGES, k=2)
    for found in find_quantities(text, source):
        assert found.span.of(text) == found.text
    find_losses(text, mutated(text, random), source, target)
    find_faults(Segment(text), mutated(text, random), source, target)


def answers(text, random):
    request = Request(random.choice(["Add to cart", noise(random)]), *random.sample(LANGUAGES, 2))
    answer = without_reasoning(text, request.text)
    is_refusal(answer, request)
    with suppress(ChatterError):
        assert extract_translation(answer, request) in text


def request_texts(text, random):
    with suppress(UsageError):
        kind = random.choice([PlainText, HtmlText, XmlText])
        read = kind(text)
        assert read.render([segment.text for segment in read.segments]) == text
        written = read.render([f"{segment.text} <so> &" for segment in read.segments])
        assert len(kind(written).segments) == len(read.segments)


def languages(text, random):
    parse_pair(text)
    with suppress(UsageError):
        language = parse_language(text)
        assert language.name and language.writing
        assert parse_language(language.tag) == language


def templates(text, random):
    # The command reports a name that is too long for the system in one line.
    with suppress(UsageError, OSError):
        template = Template(text, Path(), several=random.random() < 0.5)
        template.language_in(template.fill(PurePath("a/b.json"), random.choice(LANGUAGES)))


def language_models(text, random):
    from dragoman.statistical.arpa import read_arpa

    with suppress(UsageError):
        read_arpa(text.split("\n"))


CHECKS = [
    (segments_and_sentences, PROSE),
    (quantities, FIGURES),
    (answers, '<think>Hm.</think>Sure! Here is the translation:\n\n"In den Korb" (Note: formal)'),
    (answers, "```text\n<translation>**In den Korb**</translation>\n```\nNote: I hope this helps."),
    (
        request_texts,
        '<p id="a">A <b>tall</b> &lt; <!-- c --><![CDATA[lamp]]>\n<br/>on</p> <?p q?>',
    ),
    (languages, "sr_RS.UTF-8@latin"),
    (languages, "zh-Hant-TW"),
    (languages, "en-pt_BR"),
    (templates, "res/values-{android}/{dir}/{stem}.{lang}.{ext}"),
    (
        language_models,
        "\\data\\\nngram 1=3\nngram 2=2\n\n\\1-grams:\n-99 <s> -0.3\n-0.5 a -0.2\n-0.7 </s>\n\n"
        "\\2-grams:\n-0.1 <s> a\n-0.2 a </s>\n\n\\end\\\n",
    ),
]


@pytest.mark.parametrize(("check", "text"), CHECKS, ids=[check.__name__ for check, _ in CHECKS])
def test_damaged_text(check, text):
    for random in randoms():
        check(mutated(text, random), random)

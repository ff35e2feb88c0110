import lxml.html
import pytest
from documents_support import (
    DE,
    assert_identity,
    awkward_text,
    opened,
    quick,
    rendered,
    texts,
    translated,
)
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.formats.html.fragment import looks_like_html

PAGE = "page.html"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>\r\n\tIt will\r\n\tnot be\r\n\tsent.\r\n</p>", ["It will not be sent."]),
        ("<p>A <b><i>red</i></b> hat<p>Next", ["A <b><i>red</i></b> hat", "Next"]),
        ("<ul><li>One<li><a href=/>\n Two\n</a></ul>", ["One", "Two"]),
        ("<a href=a>Home</a> | <a href=b>Shop</a>", ["Home", "Shop"]),
        ("<b>Free</b> <i>returns</i>", ["<b>Free</b> <i>returns</i>"]),
        ("Run <code>ls <b>-l</b></code> now", ["Run <code>ls <b>-l</b></code> now"]),
        ("<p>Run <code>ls\n</p>", ["Run <code>ls"]),
        ("<pre>keep\nthis</pre><script>if(a<b)x='</p>'</script><style>a{}</style>Go", ["Go"]),
        ('<div translate="no"><div>No</div>No<p translate="yes">Yes</div>Yes too',
         ["Yes", "Yes too"]),
        ('<p class="x notranslate">No<p>Yes', ["Yes"]),
        ("<li translate=no>No<ul><li>No</ul><li>Yes", ["Yes"]),
        ("Pots &amp; pans&nbsp;&copy; R&D &lt;3", ["Pots & pans\xa0© R&D <3"]),
        ("One<br>two<br>\n<br>Three<br>", ["One<br>two", "Three"]),
        ("It is <b>never closed</p><p>Or</i> opened", ["It is <b>never closed", "Or</i> opened"]),
        ("Hi {{ user.name|upper }}{% if a > 1 %}Many{% else %}One{% endif %}",
         ["Hi {{ user.name|upper }}", "Many", "One"]),
        ('<a href="{% url "a" %}" {% if x > 1 %}hidden{% endif %}>Go</a>', ["Go"]),
        ("<?php if ($a->b): ?>Hi <?= $name ?>!<% end %>", ["Hi <?= $name ?>!"]),
        ('{% schema %}{"name": "Hero"}{% endschema %}Go', ["Go"]),
        ("<svg><title>Cart</title><path d='M0'/></svg>", ["Cart"]),
        ('<meta name=description content="A shop"><meta name=robots content=all>', ["A shop"]),
        ("<input type=submit value=Send><input value=x placeholder='Your name'>",
         ["Send", "Your name"]),
        ("<textarea aria-label=Note>as typed</textarea><img alt=Logo translate=no>", ["Note"]),
        ('<html lang=en><p>Say <i lang="fr">merci</i>', ['Say <i lang="fr">merci</i>']),
        ("---\ntitle: Help\nlayout: page\n---\n<p>Go", ["Help", "Go"]),
    ],
)  # fmt: skip
def test_finds_the_prose_and_reads_its_translation_back(source, expected):
    assert texts(PAGE, source) == expected
    assert_identity(PAGE, source)
    rendered(PAGE, source)


def test_tags_move_with_their_words_and_keep_their_attributes():
    source = '<p>A <a href="x?a=1&amp;b"\n title=Blue>blue</a> <em>scarf</em></p>'
    link = '<a href="x?a=1&amp;b" title="…">'
    changes = {
        f"A {link}blue</a> <em>scarf</em>": f"Une <em>écharpe</em> {link}bleue</a>",
        "Blue": 'Le "bleu"',
    }
    assert translated(PAGE, source, changes) == (
        '<p>Une <em>écharpe</em> <a href="x?a=1&amp;b"\n title="Le &quot;bleu&quot;">bleue</a></p>'
    )


def test_images_that_change_places_keep_their_ids():
    one, two = '<img src=1 alt="…">', '<img src=2 alt="…">'
    changes = {f"{one} or {two}": f"{two} oder {one}", "One": "Eins", "Two": "Zwei"}
    output = translated(PAGE, '<img src=1 alt="One"> or <img src=2 alt="Two">', changes)
    assert output == '<img src=2 alt="Zwei"> oder <img src=1 alt="Eins">'


def test_a_tag_that_comes_to_cover_everything_stays_in_the_segment():
    output = translated(PAGE, "<p>The <b>warranty</b></p>", lambda _: "<b>Гарантия</b>")
    assert lxml.html.fromstring(output).find("b").text == "Гарантия"


def test_escaped_markup_is_not_confused_with_the_real_thing():
    output = translated(PAGE, "<p>Type &lt;b&gt; for <b>bold</b> &copy;</p>")
    assert output == "<p>TYPE &lt;b&gt; FOR <b>BOLD</b> &copy;</p>"


def test_a_form_submits_what_it_did_before():
    output = translated(PAGE, "<select><option> Red<option value=2>Blue</select>")
    assert output == '<select><option value="Red"> RED<option value=2>BLUE</select>'


def test_markers_follow_the_target():
    source = (
        '<html lang="en-GB"><head><meta charset=utf-8><meta property="og:locale" content="en_GB">'
        '</head><p lang="en">Hi <a lang="ar" href=/ar>عربي</a><p>Bye'
    )
    output = translated(PAGE, source, to="ar-EG")
    page = lxml.html.fromstring(output)
    assert (page.get("lang"), page.get("dir")) == ("ar-EG", "rtl")
    assert 'content="ar_EG"' in output and '<p lang="ar-EG">HI' in output
    assert 'dir="ltr"' in translated(PAGE, output, to="de")
    assert_identity(PAGE, source)


def test_a_code_page_stays_until_it_cannot_hold_the_translation():
    source = '<meta content="text/html; charset=ISO-8859-1" http-equiv=Content-Type><p>€5 café'
    data = source.encode("cp1252")
    assert rendered(PAGE, data) == source.replace("café", "CAFÉ").encode("cp1252")
    document = opened(PAGE, data)
    output = document.render(DE, {"1": Entry("кафе")})
    assert output == source.replace("ISO-8859-1", "utf-8").replace("€5 café", "кафе").encode()
    assert "UTF-8" in document.notices[0]


def test_a_page_says_that_it_is_utf8_once_it_needs_to():
    output = rendered(PAGE, "<html lang=en><head></head><p>Size", {"Size": "Größe"})
    assert lxml.html.fromstring(output).text_content() == "Größe"
    assert translated(PAGE, "<p>Size", {"Size": "Größe"}) == "<p>Größe"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_marks_and_line_ends_survive(encoding):
    data = "<p>\r\nHi<br>\r\nyou\r\n</p>\r\n".encode(encoding)
    assert rendered(PAGE, data) == "<p>\r\nHI<br>\r\nYOU\r\n</p>\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("<p>Hi\n<!-- rest", "line 2: a comment is never closed"),
        ("\n\n<script>x<p>Hi", "line 3: <script> is never closed"),
        ("<div>" * 5000, "line 1: elements are nested over 100 deep"),
        ("<b>" * 5000 + "x" + "</b>" * 5000, "nested over 100 deep"),
    ],
)
def test_refuses(source, cause):
    with pytest.raises(UsageError, match=cause):
        opened(PAGE, source)


def test_unclosed_tags_are_not_nesting():
    assert len(texts(PAGE, "<table>" + "<tr><td><font><p>Hi" * 300)) == 300


def test_only_real_tags_make_a_string_html():
    assert looks_like_html("A<br>B") and looks_like_html("<b>A</b>")
    assert not looks_like_html("Weight < 5 kg, enter <name>")


SOUP = [
    *["<p>", "</p>", "<b>", "</b>", "<a href=x title='A tip'>", "</a>", "<li>", "<br>", "<code>"],
    *["</code>", "<span translate=no>", "<span>", "</span>", "<img alt=Hat>", "<!-- c -->", "< "],
    *["{{ x }}", "{% if %}", "&amp;", "&own;", "word", "two words", " ", "\r\n", "<div>", "</div>"],
]


@quick
@given(st.lists(st.sampled_from(SOUP), max_size=25).map("".join))
def test_any_soup_round_trips_and_keeps_its_elements(source):
    assert_identity(PAGE, source)
    before, after = (
        lxml.html.document_fromstring(f"<body>{page}")
        for page in (source, translated(PAGE, source))
    )
    assert [element.tag for element in after.iter()] == [element.tag for element in before.iter()]
    assert after.text_content().lower().split() == before.text_content().lower().split()


@quick
@given(awkward_text)
def test_any_translation_reads_back_as_text(text):
    output = translated(PAGE, "<p title='a' aria-label=b>c</p>", lambda _: text)
    element = lxml.html.fromstring(output)
    assert (element.text, element.get("title"), element.get("aria-label")) == (text,) * 3
    assert len(element) == 0 and "{{" not in output and "{%" not in output


def test_a_dollar_sign_before_a_statement_stays_in_its_sentence():
    page = "<p>The price{% if sale %} today{% endif %}</p>"
    assert "Preis in ${% if" in translated(PAGE, page, {"The price": "Preis in $"})

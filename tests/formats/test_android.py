import re
from xml.sax.saxutils import escape

import pytest
from catalogues import entries, identity, load, render, segments, sources, texts, translate
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from dragoman.errors import UsageError
from dragoman.languages import parse_language

STRINGS = r"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE resources [<!ENTITY shop "Acme">]>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"
    xmlns:tools="http://schemas.android.com/tools" tools:locale="en">
    <!-- A button [CHAR LIMIT=20] -->
    <string name="pay">Don\'t <b>pay</b> &shop;</string>
    <string name="mode" translatable="false">live</string> <!-- stays -->
    <string name="same">@string/pay</string>
    <string name="html"><![CDATA[Read <i>this</i>]]></string>
    <string name="empty"/>
    <color name="red">#f00</color>
    <string-array name="sizes"><item>Small</item><item>?attr/size</item></string-array>
    <string-array name="size_values"><item>small</item></string-array>
    <plurals name="jars">
        <item quantity="one"><xliff:g id="n">%d</xliff:g> jar</item>
        <item quantity="other"><xliff:g id="n">%d</xliff:g> jars</item>
    </plurals>
</resources>
"""


def resources(content):
    return f'<resources><string name="a">{content}</string></resources>'


def compiled(data):
    """The string as Android's documentation says that it is read."""
    raw = "".join(etree.fromstring(data)[0].itertext()).strip(" \n")
    assert raw[0] not in "@?"
    shown, in_quotes = "", False
    for token in re.findall(r"\\u....|\\.|[^\S\xa0]+|.", raw, re.DOTALL):
        assert token != "'"
        if token == '"':
            in_quotes = not in_quotes
        elif token[0] == "\\":
            shown += token[1] if token[1] in "@?'\"" else token.encode().decode("unicode_escape")
        else:
            shown += " " if token.isspace() and token != "\xa0" and not in_quotes else token
    return shown


def test_a_file_of_every_kind_of_resource():
    other = '<item quantity="other"><xliff:g id="n">%d</xliff:g> JARS</item>'
    forms = "\n        ".join(other.replace("other", form) for form in ("few", "many", "other"))
    assert translate("strings.xml", STRINGS, "pl") == (
        STRINGS.replace('"en"', '"pl"')
        .replace(r"Don\'t <b>pay", r"DON\'T <b>PAY")
        .replace("Read <i>this</i>", "READ <I>THIS</I>")
        .replace("Small", "SMALL")
        .replace(" jar<", " JAR<")
        .replace(other.replace("JARS", "jars"), forms)
    )
    assert 'quantity="one"' not in translate("strings.xml", STRINGS, "ja")


def test_comments_limits_and_counts():
    found = segments("strings.xml", STRINGS, "pl")
    assert (found["pay"].max_length, found["html"].context) == (20, "")
    assert found["jars:few"].codes[0].example == "2"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\n  Two\n  lines ", "Two lines"),
        ('" It\'s  so "', " It's  so "),
        (r"\@a\n\u00e9\\", "@a\né\\"),
    ],
)
def test_escapes_are_undone(content, text):
    assert sources("a.xml", resources(content)) == {"a": text}


@given(texts(), st.sampled_from(["Old", '"Old"', "<![CDATA[Old]]>", "\n  Old\n"]))
def test_any_translation_reads_back(text, content):
    output = render("a.xml", resources(content), "fr", {"a": text})
    assert compiled(output) == entries("a.xml", output)["a"].text == text


@given(st.lists(texts().map(escape) | st.sampled_from(["<b>x</b>", "<![CDATA[<]]>", "<!-- c -->"])))
def test_an_identity_translation_gives_the_same_bytes(parts):
    data = STRINGS.replace("Small", "".join(parts)).encode()
    assert identity("strings.xml", data) == data


def test_text_that_looks_like_one_of_the_tags_stays_text():
    source = resources("Type &lt;b&gt; for <b>bold</b>")
    assert translate("a.xml", source) == resources("TYPE &lt;b&gt; FOR <b>BOLD</b>")


def test_a_tag_that_a_person_added_is_kept():
    target, edited = parse_language("de"), resources("Sehr <i>gut</i>")
    source, output = load("a.xml", resources("Very good")), load("a.xml", edited)
    source.follow(target, output)
    assert source.render(target, output.entries(target)) == edited.encode()


def test_an_unknown_quantity_is_refused():
    with pytest.raises(UsageError, match="line 15: each item of jars"):
        load("strings.xml", STRINGS.replace('"one"', '"single"'))


def test_other_xml_is_never_taken_for_plain_text():
    with pytest.raises(UsageError, match="none of these formats: android, xliff"):
        load("layout.xml", "<LinearLayout/>")


def test_a_character_reference_may_have_any_number_of_zeros():
    text = f'<resources><string name="a">&#{"0" * 5000}65; lamp</string></resources>'
    assert sources("a.xml", text) == {"a": "A lamp"}


def test_a_processing_instruction_holds_no_entity():
    text = '<resources><string name="a">A <?note &this; ?>lamp</string></resources>'
    assert sources("a.xml", text) == {"a": "A lamp"}


@pytest.mark.parametrize("declared", ["utf-7", "unicode_escape", "punycode", "cp037"])
def test_a_declared_encoding_that_no_such_file_has_is_not_believed(declared):
    text = f'<?xml version="1.0" encoding="{declared}"?><resources><string name="a">A +2AA- lamp'
    assert sources("a.xml", f"{text}</string></resources>") == {"a": "A +2AA- lamp"}

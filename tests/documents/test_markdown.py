import tomllib

import lxml.html
import pytest
import yaml
from documents_support import (
    assert_identity,
    awkward_text,
    merged,
    opened,
    quick,
    rendered,
    texts,
    translated,
)
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dragoman.errors import UsageError

PAGE = "page.md"
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def as_page(markdown):
    return lxml.html.fragment_fromstring(RENDERER.render(markdown), create_parent="div")


def shape(markdown):
    return [(e.tag, e.get("href"), e.get("src")) for e in as_page(markdown).iter()]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("> It will\r\n> not be\r\nsent.\r\n", ["It will not be sent."]),
        ("- One\n  more\n  1. Two\n- [x] Done\n", ["One more", "Two", "Done"]),
        ("# Title #\n\nOther\n===\n\n## Third {#own}\n", ["Title", "Other", "Third"]),
        ("```\ncode\n\nmore\n```\n\n    indented\n\nRun `a *b*`.\n", ["Run `a *b*`."]),
        ("A *b* __c__ ~~d~~", ["A <em>b</em> <strong>c</strong> <del>d</del>"]),
        ("A ***b*** c", ["A <em><strong>b</strong></em> c"]),
        ('See [it](/a "A tip").', ['See <a href="/a">it</a>.', "A tip"]),
        ("![A hat](h.png)\n\n[![Badge](b.svg)](/ci)", ["A hat", "Badge"]),
        ("- [Sizes](/s)\n- **Note**", ["Sizes", "Note"]),
        ("At <https://a.b/c_d> or https://e.f/g_h.", ["At <https://a.b/c_d> or https://e.f/g_h."]),
        ("| A | B \\| b |\n|---|---|\n| A | A |\n", ["A", "B | b", "A", "A"]),
        ("One  \ntwo\\\nthree", ["One<br>two<br>three"]),
        ("2 \\* 3 &amp; snake_case", ["2 * 3 & snake_case"]),
        ("Press <kbd>Enter</kbd> <b>now</b>", ["Press <kbd>Enter</kbd> <b>now</b>"]),
        ("> <div>\n> Some\n> words\n> </div>\n", ["Some words"]),
        ('<div translate="no">\n\nKeep *this*\n\n</div>\n\nNot this', ["Not this"]),
        ("Fact[^1].\n\n[^1]: Source\n\n    More", ["Fact[^1].", "Source", "More"]),
        ("<b>\nMind\n</b> *this*\n", ["<b> Mind </b> *this*"]),
        ("> [!NOTE]\n> Mind it", ["Mind it"]),
        (':::tip\nTry it\n:::\n\n!!! note "Look"\n    Inside\n', ["Try it", "Look", "Inside"]),
        ("$$\nx_a = y\n$$\n\nFor $x_a$ pay $5 or $6", ["For $x_a$ pay $5 or $6"]),
        ("{% highlight sh %}\nls\n\ncd\n{% endhighlight %}\n\nHi {{ a_b_ }}", ["Hi {{ a_b_ }}"]),
        ("---\nslug: a-b\ntitle: Help # c\ndraft: no\nmenu: {title: x}\n---\nGo", ["Help", "Go"]),
        ("---\nJust a heading\n---\n", ["Just a heading"]),
    ],
)
def test_finds_the_prose_and_reads_its_translation_back(source, expected):
    assert texts(PAGE, source) == expected
    assert_identity(PAGE, source)
    rendered(PAGE, source)


def test_markup_keeps_its_spelling():
    source = '* A __b__ [c](</a b> "Tip") ![d](e.png)  \r\n  next `x`\r\n'
    assert translated(PAGE, source) == '* A __B__ [C](</a b> "TIP") ![D](e.png)  \r\n  NEXT `x`\r\n'


def test_a_hard_break_before_emphasis_stays_one():
    assert translated(PAGE, "one  \n**two**") == "ONE  \n**TWO**"


def test_reference_links_still_find_their_definitions():
    source = "[Terms]\n\nSee [help][], [more][m] and ![logo].\n\n"
    source += "[terms]: /t\n[help]: /h\n[m]: /m\n[logo]: l.png\n"

    def translate(segment):
        parts = segment.split_at_codes(segment.text)
        return "".join(
            p if i % 2 else p.replace("e", "ä").replace("o", "ö") for i, p in enumerate(parts)
        )

    output = translated(PAGE, source, translate)
    assert "[Tärms][Terms]" in output
    assert shape(output) == shape(source)


def test_emphasis_that_marks_cannot_express_is_written_as_html():
    output = translated(PAGE, "Say **yes** now", lambda _: "说<strong>「是」</strong>吧")
    assert as_page(output).find("p/strong").text == "「是」"


def test_links_reach_their_translated_headings():
    source = "[a](#care-tips) [b](#care-tips-1) [c](#faq)\n\n"
    source += "# Care tips\n\nCare *tips*!\n---\n\n# FAQ\n\n# Sizes\n"
    changes = {"Care tips": "Pflege", "Care <em>tips</em>!": "<em>Tipps</em> dazu", "Sizes": "Maße"}
    page = as_page(translated(PAGE, source, changes))
    targets = {a.get("id"): a.getparent().text_content() for a in page.iterfind(".//a[@id]")}
    assert targets == {"care-tips": "Pflege", "care-tips-1": "Tipps dazu"}


def test_front_matter_names_the_target():
    assert translated(PAGE, "---\nlang: en\n---\n", to="no") == '---\nlang: "no"\n---\n'


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("---\ntitle: Help\nslug: a: b\n---\n", "line 3: the front matter is not YAML"),
        ("\n" + "> " * 500 + "deep", "line 2: lists or quotes nest over 100 deep"),
        ("- " * 500 + "deep", "line 1: lists or quotes nest over 100 deep"),
    ],
)
def test_refuses(source, cause):
    with pytest.raises(UsageError, match=cause):
        opened(PAGE, source)


SOUP = [
    *["\n", "\n\n", "\r\n", "  \n", "# ", "> ", "- ", "1. ", "    ", "\t", "```\n", "---\n", " "],
    *["*em*", "**strong**", "_", "*", "`code`", "[text](/a)", "![alt](b.png)", "[", "]", "\\*"],
    *["<b>", "</b>", "&amp;", "word", "two words", "| a | b |\n|-|-|\n", "|", "~~gone~~", "!"],
]


@quick
@given(st.lists(st.sampled_from(SOUP), max_size=20).map("".join))
def test_any_soup_round_trips_and_keeps_its_shape(source):
    assert_identity(PAGE, source)
    assert shape(translated(PAGE, source)) == shape(source)


@quick
@given(awkward_text)
def test_any_translation_reads_back_as_text(text):
    source = "# a\n\nb\n\nc\n--\n\n- d\n\n> [e](/x 'f') ![g](y)\n\n| h |\n|---|\n| i |\n"
    output = translated(
        PAGE, source, lambda s: s.text.replace(">e<", f">{text}<") if s.codes else text
    )
    page = as_page(output)
    assert shape(output) == shape(source)
    for path in ("h1", "p", "h2", "ul/li", ".//a", ".//th", ".//td"):
        assert page.find(path).text == text
    assert page.find(".//a").get("title") == text


@quick
@given(awkward_text)
def test_any_translation_is_a_string_in_front_matter(text):
    source = "---\ntitle: a\nsummary: 'b'\ndescription: >\n  c\n  d\nslug: e\n---\n"
    fields = next(yaml.safe_load_all(translated(PAGE, source, lambda _: text)))
    assert fields == {"title": text, "summary": text, "description": text, "slug": "e"}
    output = translated(PAGE, "+++\ntitle = 'a'\n+++\n", lambda _: text)
    assert tomllib.loads(output[4:-4]) == {"title": text}


def test_markup_that_a_person_added_is_kept():
    edited = "Lies _die_ [AGB](/de)."
    assert merged(PAGE, "Read the terms.", edited).decode() == edited


def test_a_bar_does_not_make_a_table_of_an_underlined_heading():
    assert translated(PAGE, "Care\n----\n", {"Care": "Rat | Tat"}) == "Rat &#124; Tat\n----\n"


def test_front_matter_with_a_control_character_in_its_first_key_is_not_taken_for_prose():
    with pytest.raises(UsageError, match="control character"):
        opened(PAGE, '---\nti\x01tle: "The lamp"\n---\n')


def test_escapes_in_the_front_matter_name_whole_characters():
    assert texts(PAGE, '---\ntitle: "Hi \\ud83d\\ude00"\n---\n') == ["Hi 😀"]
    with pytest.raises(UsageError, match="names no character"):
        opened(PAGE, '---\ntitle: "\\U99999999"\n---\n')


@pytest.mark.parametrize(("before", "after"), [("!!! ", "§"), ("+++\ntitle", "§\n+++\n")])
def test_a_long_run_of_spaces_is_read(before, after):
    assert_identity(PAGE, before + " " * 200_000 + after)

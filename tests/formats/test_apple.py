import json
import re

import pytest
from catalogues import entries, identity, load, render, segments, sources, texts, translate
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.formats.base import Entry

STRINGS = r"""/* Shop */

/* A button */
"pay" = "Pay \"now\" \U00e9"; // trailing
bare="Two\nlines";
"Its own text";
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_strings_keep_their_encoding(encoding):
    data = STRINGS.encode(encoding)
    assert sources("a.strings", data) == {
        "pay": 'Pay "now" é',
        "bare": "Two\nlines",
        "Its own text": "Its own text",
    }
    wanted = STRINGS.replace(r"Two\nlines", "Zwölf").replace('text";', 'text" = "Eigen";')
    assert render(
        "a.strings", data, "de", {"bare": "Zwölf", "Its own text": "Eigen"}
    ) == wanted.encode(encoding)


def test_only_the_comment_above_is_context():
    assert [s.context for s in segments("a.strings", STRINGS).values()] == ["A button", "", ""]


@given(texts())
def test_any_translation_reads_back_and_then_round_trips(text):
    output = render("a.strings", '"a" = "Old";\r\n', "de", {"a": text})
    assert json.loads(re.fullmatch(rb'"a" = (.*);\r\n', output)[1]) == text
    assert entries("a.strings", output)["a"].text == text
    assert identity("a.strings", output) == output


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: expected a semicolon"),
        ("a.strings", '"a" = "b";\n/* open', "line 2: .*never closed"),
        ("a.xcstrings", '{"strings": {}}', "line 1: .*sourceLanguage"),
    ],
)
def test_bad_input_names_its_line_and_cause(name, source, message):
    with pytest.raises(UsageError, match=message):
        load(name, source)


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def varied(kind, **cases):
    return {"variations": {kind: {case: unit(value) for case, value in cases.items()}}}


def as_xcode(strings):
    catalogue = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(
        catalogue, indent=2, separators=(",", " : "), sort_keys=True, ensure_ascii=False
    )


def substituted(text, **cases):
    rule = {"argNum": 1, "formatSpecifier": "lld", **varied("plural", **cases)}
    return {**unit(text), "substitutions": {"n": rule}}


def test_a_catalogue_gains_a_language_in_xcodes_layout():
    strings = {
        "Acme": {"shouldTranslate": False},
        "Pay": {},
        "Save": {
            "comment": "A button",
            "localizations": {"de": unit("Sichern"), "sv": unit("Spara")},
        },
        "jars": {"localizations": {"en": varied("plural", one="%lld jar", other="%lld jars")}},
        "lids": {
            "localizations": {"en": substituted("Got %#@n@", one="%arg lid", other="%arg lids")}
        },
        "tap": {"localizations": {"en": varied("device", mac="Click", other="Tap")}},
    }
    output = translate("a.xcstrings", as_xcode(strings), "pl")
    jars, lids = (
        dict.fromkeys(("few", "many", "other"), text) for text in ("%lld JARS", "%arg LIDS")
    )
    for key, polish in {
        "Pay": unit("PAY"),
        "Save": unit("SAVE"),
        "jars": varied("plural", one="%lld JAR", **jars),
        "lids": substituted("GOT %#@n@", one="%arg LID", **lids),
        "tap": varied("device", mac="CLICK", other="TAP"),
    }.items():
        strings[key].setdefault("localizations", {})["pl"] = polish
    assert output == as_xcode(strings)


def test_the_review_mark_is_set_and_cleared():
    sure, doubtful = (
        as_xcode({"Pay": {"localizations": {"de": unit("Zahlen", state)}}})
        for state in ("translated", "needs_review")
    )
    assert render("a.xcstrings", sure, "de", {"Pay": Entry("Zahlen", True)}).decode() == doubtful
    assert render("a.xcstrings", doubtful, "de", {"Pay": "Zahlen"}).decode() == sure
    assert entries("a.xcstrings", sure, "fr") == {}


@pytest.mark.parametrize("flip", [1, -1])
def test_a_translation_keeps_its_own_shape(flip):
    shapes = [unit("%lld x"), varied("plural", one="%lld y", other="%lld z")][::flip]
    source = as_xcode({"k": {"localizations": dict(zip(("en", "de"), shapes, strict=True))}})
    held = entries("a.xcstrings", source)
    assert held.keys() == sources("a.xcstrings", source).keys()
    assert render("a.xcstrings", source, "de", held) == source.encode()


def test_a_form_with_no_translation_is_new():
    source = as_xcode({"k": {"localizations": {"en": varied("plural", one="Jar", other="Jars")}}})
    output = render("a.xcstrings", source, "de", {"k[one]": "Glas"})
    assert entries("a.xcstrings", output) == {"k[one]": Entry("Glas")}
    assert json.loads(output)["strings"]["k"]["localizations"]["de"]["variations"]["plural"][
        "other"
    ] == unit("Jars", "new")


@given(texts(), texts(), st.booleans())
def test_any_catalogue_translation_reads_back_and_then_round_trips(key, text, compact):
    source = as_xcode({key: {}})
    source = json.dumps(json.loads(source)) if compact else source
    (id_,) = sources("a.xcstrings", source)
    output = render("a.xcstrings", source, "zh", {id_: text})
    assert json.loads(output)["strings"][key] == {"localizations": {"zh-Hans": unit(text)}}
    assert render("a.xcstrings", output, "zh", entries("a.xcstrings", output, "zh")) == output


def test_a_substitution_may_be_called_device():
    plural = '{"variations": {"plural": {"other": {"stringUnit": {"value": "%arg phones"}}}}}'
    english = f'"stringUnit": {{"value": "On %#@device@"}}, "substitutions": {{"device": {plural}}}'
    text = '{"sourceLanguage": "en", "strings": {"a": {"localizations": {"en": {@}}}}}'
    found = sources("a.xcstrings", text.replace("@", english), "ja")
    assert found == {"a": "On %#@device@", "a[device]": "%arg phones"}

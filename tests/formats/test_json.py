import json

import pytest
from catalogues import entries, identity, load, render, segments, sources, texts, translate
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.languages import parse_language

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | texts("{a}", "{", "%s"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(texts("_one", "_other", "."), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(
    VALUES,
    st.sampled_from([None, 2, "\t"]),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_an_identity_translation_gives_the_same_bytes(value, indent, escaped, newline, encoding):
    text = json.dumps({"root": value}, indent=indent, ensure_ascii=escaped)
    data = text.replace("\n", newline).encode(encoding)
    assert identity("a.json", data) == data


@given(texts("{", "}"))
def test_any_translation_reads_back(text):
    output = render("a.json", '{"a": "Hello", "b": [1]}', "de", {"a": text})
    assert json.loads(output) == {"a": text, "b": [1]}


def test_only_strings_change_and_every_id_is_unique():
    source = '{"a.b": "Next", "a": {"b": "Back"}, "n": 3, "on": false, "l": ["Pay", true, null]}'
    assert sources("a.json", source) == {"a.b": "Next", "a.b#2": "Back", "l.0": "Pay"}
    assert translate("a.json", source) == (
        source.replace("Next", "NEXT").replace("Back", "BACK").replace("Pay", "PAY")
    )


def test_comments_survive_and_are_context():
    source = '{\n  // A button, at most 8 characters\n  "a": "Save", // why\n  "b": "Open",\n}'
    found = segments("a.json", source)
    assert (found["a"].max_length, found["b"].context) == (8, "")
    assert translate("a.json", source) == source.replace("Save", "SAVE").replace("Open", "OPEN")


PLURAL = """{
  "jar_zero": "No jars",
  "jar_one": "One jar",
  "jar_other": "{{count}} jars",
  "reason_other": "Other"
}"""


def test_i18next_plurals_get_the_targets_forms():
    assert (
        translate("a.json", PLURAL, "ru")
        == """{
  "jar_zero": "NO JARS",
  "jar_one": "{{count}} JARS",
  "jar_few": "{{count}} JARS",
  "jar_many": "{{count}} JARS",
  "jar_other": "{{count}} JARS",
  "reason_other": "OTHER"
}"""
    )
    assert list(json.loads(translate("a.json", PLURAL, "ja"))) == [
        "jar_zero",
        "jar_other",
        "reason_other",
    ]


def test_each_form_has_a_count_that_takes_it():
    found = segments("a.json", PLURAL, "ru")
    examples = [found[f"jar_{form}"].codes[0].example for form in ("one", "few", "many", "other")]
    assert examples == ["21", "2", "5", "1.5"]
    assert found["jar_few"].plural_group == found["jar_many"].plural_group is not None


@pytest.mark.parametrize(
    ("source", "target", "keys"),
    [
        ({"a_other": "{{count}} x", "a_one": "{{count}} y"}, "ja", ["a_other"]),
        ({"a": "{{count}} x", "a_plural": "{{count}} xs"}, "de", ["a", "a_plural"]),
        ({"a": "{{count}} x", "a_plural": "{{count}} xs"}, "pl", ["a_0", "a_1", "a_2"]),
        ({"a": "{{count}} x", "a_plural": "{{count}} xs"}, "ja", ["a_0"]),
        (
            {f"a_ordinal_{form}": "{{count}}th" for form in ("one", "two", "few", "other")},
            "de",
            ["a_ordinal_other"],
        ),
        (
            {"step_one": "A", "step_two": "B", "step_other": "C"},
            "ja",
            ["step_one", "step_two", "step_other"],
        ),
        ({"one": "A jar", "other": "Some jars"}, "pl", ["one", "few", "many", "other"]),
    ],
)
def test_which_keys_are_plurals(source, target, keys):
    assert list(json.loads(translate("a.json", json.dumps(source), target))) == keys


def test_a_form_that_is_null_is_not_added_again():
    source = '{"a_one": null, "a_other": "{{count}} jars"}'
    assert list(sources("a.json", source)) == ["a_other"]


def test_a_missing_form_is_not_read_as_translated():
    assert "jar_few" not in entries("a.json", PLURAL, "ru")


def test_references_are_codes():
    source = json.dumps({"a": 'See $t(jars, {"count": 2}) and @:menu.help now'})
    assert (
        json.loads(translate("a.json", source))["a"]
        == 'SEE $t(jars, {"count": 2}) AND @:menu.help NOW'
    )


def test_arb_metadata_is_context_and_the_locale_follows():
    source = {
        "@@locale": "en",
        "hi": "Hello {name}",
        "@hi": {"description": "A greeting", "placeholders": {"name": {"example": "Bob"}}},
    }
    assert segments("a.arb", json.dumps(source))["hi"].context == "A greeting"
    output = json.loads(translate("a.arb", json.dumps(source), "pt-BR"))
    assert output == source | {"@@locale": "pt_BR", "hi": "HELLO {name}"}


def test_chrome_descriptions_and_placeholders_stay():
    entry = {
        "message": "Hi $user$",
        "description": "Greets",
        "placeholders": {"user": {"content": "$1"}},
    }
    output = translate("messages.json", json.dumps({"hi": entry}))
    assert json.loads(output) == {"hi": entry | {"message": "HI $user$"}}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("a", v) for v in ("https://example.com/a", "/help/returns", "img/logo.png", "#ff00aa")),
        *(
            ("a", v)
            for v in ("order_sent", "orderSent", "shop.cart.title", "%d %b %Y", "MMM d, yyyy")
        ),
        *(("variant", "primary"), ("iconName_id", "arrow-left"), ("sku", "ab-12"), ("dir", "ltr")),
    ],
)
def test_data_is_left_alone(key, value):
    assert json.loads(translate("a.json", json.dumps({key: value}))) == {key: value}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("a", "rarely"),
        ("a", "and/or"),
        ("a", "/month"),
        ("a", "sign-in"),
        ("type", "Type"),
        ("color", "color"),
    ],
)
def test_short_prose_is_not_taken_for_data(key, value):
    assert json.loads(translate("a.json", json.dumps({key: value}))) == {key: value.upper()}


def test_a_code_page_that_cannot_hold_the_translation_becomes_utf8():
    document = load("a.json", '{"a": "Café for £5"}'.encode("cp1252"))
    assert (
        document.render(parse_language("pl"), entries("a.json", '{"a": "Łódź"}'))
        == '{"a": "Łódź"}'.encode()
    )
    assert "UTF-8" in document.notices[0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{\n"a": "x"\n"b": "y"}', "line 3: malformed JSON: expected a comma"),
        ('{\n"a": "x\n}', "line 2: .*not closed"),
        ('{\n"a": "\\q"}', "line 2: .*escape"),
        ("{\n'a': 1}", "line 2: .*double quotes"),
        ('{"a": "\\ud800"}', "surrogate"),
        ("", "line 1: .*ends too early"),
        ("[" * 100_000, "nest over 100"),
        (json.dumps({"k" * 3000: ["a"]}), "over 2,000 characters"),
    ],
    ids=range(8),
)
def test_bad_input_names_its_line_and_cause(source, message):
    with pytest.raises(UsageError, match=message):
        load("a.json", source)


def test_a_comment_with_a_long_gap_in_it_is_read():
    text = f'{{\n// max length{" " * 300_000}is free\n"a": "A lamp"}}'
    assert segments("a.json", text)["a"].max_length is None

import pytest
import yaml
from catalogues import entries, identity, load, render, segments, sources, texts, translate
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.errors import UsageError

STYLES = {
    "plain": "a: Old text # note\n",
    "wrapped": "a: Old\n  text\n",
    "single": "a: 'Old text'\n",
    "double": 'a: "Old text"\n',
    "literal": "a: | # note\n    Old\n    text\n\n",
    "folded": "a: >-\n  Old\n  text\n",
    "kept": "a: |+\n  Old\n\n",
    "indented": "a: |2\n     Old\n  text\n",
    "anchored": "a: &x !!str Old text\n",
    "flow": "l: {a: Old text, c: 1}\n",
    "item": "l:\n- Old text\n",
}


def plain_strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [s for v in value for s in plain_strings(v)] if isinstance(value, list) else [value]


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=40)
@given(
    text=texts("{", "}", "%", "!", "---", "...", "<<", "12:30"),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_any_translation_reads_back_in_every_style(style, text, newline):
    source = (STYLES[style] + "b: 2\n").replace("\n", newline)
    (id_,) = sources("a.yml", source)
    output = render("a.yml", source, "de", {id_: text})
    assert plain_strings(yaml.load(output, yaml.CSafeLoader)) == [text, *[1] * (style == "flow"), 2]
    assert entries("a.yml", output)[id_].text == text
    assert (b"# note" in output) == ("# note" in source)


@given(
    st.recursive(
        texts() | st.integers(),
        lambda v: st.lists(v, max_size=2) | st.dictionaries(texts(), v, max_size=2),
        max_leaves=5,
    ),
    st.sampled_from([None, '"', "'", "|", ">"]),
    st.booleans(),
)
def test_an_identity_translation_gives_the_same_bytes(value, style, flow):
    data = yaml.dump(
        {"en": {"k": value}}, default_style=style, default_flow_style=flow, allow_unicode=True
    ).encode()
    assert identity("a.yml", data) == data


@pytest.mark.parametrize("style", sorted(STYLES.keys() - {"wrapped", "folded", "indented"}))
def test_the_style_is_kept(style):
    assert translate("a.yml", STYLES[style]) == STYLES[style].replace("Old", "OLD").replace(
        "text", "TEXT"
    )


RAILS = """\
# Shop
en:
  base: &base
    # On a button
    no: Never mind
    yes: "Yes"
  copy:
    <<: *base
    enabled: yes
    order: [:day, :month]
  jars:
    one: One jar
    other: &jars "%{count} jars" # many
  again: *jars
"""


def test_a_rails_file():
    assert translate("en.yml", RAILS, "pl") == (
        RAILS.replace("en:", "pl:")
        .replace("Never mind", "NEVER MIND")
        .replace("Yes", "YES")
        .replace("One jar", 'ONE JAR\n    few: "%{count} JARS"\n    many: "%{count} JARS"')
        .replace("} jars", "} JARS")
    )
    assert segments("en.yml", RAILS)["base.no"].context == "On a button"
    assert list(
        yaml.safe_load(translate("en.yml", RAILS.replace("[:day, :month]", ""), "ja"))["ja"]["jars"]
    ) == ["other"]


def test_norwegian_is_not_false():
    assert list(yaml.safe_load(translate("en.yml", "en:\n  a: Hello\n", "no"))) == ["no"]


def test_plurals_in_flow_style_and_in_blocks():
    for source in ("j: {other: Jars, one: Jar}\n", "j:\n  one: |\n    Jar\n  other: |\n    Jars\n"):
        assert len(yaml.safe_load(translate("a.yml", source, "ar"))["j"]) == 6
        assert list(yaml.safe_load(translate("a.yml", source, "ja"))["j"]) == ["other"]


def test_a_root_key_that_is_no_language_stays():
    assert (
        translate("a.yml", "new:\n  a: Hello\n---\nnew:\n  a: Bye\n")
        == "new:\n  a: HELLO\n---\nnew:\n  a: BYE\n"
    )


def test_a_root_key_that_is_also_a_word_needs_a_second_sign():
    assert translate("a.yml", "os:\n  a: Hello\n") == "os:\n  a: HELLO\n"
    assert list(entries("id.yml", "id:\n  a: Halo\n")) == ["a"]


def test_an_unquoted_answer_is_pointed_out():
    assert "quote the value of ok" in load("a.yml", "ok: Yes\n").notices[0]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a: x\nb: c: d\n", "line 2: malformed YAML: mapping values"),
        ('a: x\nb: "open\nc: y\n', "line 2: .*quoted scalar"),
        ("a: x\nb: *none\n", "line 2: no finished anchor"),
        ("a: x\nb: \x01\n", "line 2: .*not allowed"),
        ("en:\n  a: x\nde:\n  a: y\n", "several languages"),
        (BOMB, "aliases stand for over 1,000,000"),
        ("[" * 500, "nest over 100"),
    ],
    ids=range(7),
)
def test_bad_input_names_its_line_and_cause(source, message):
    with pytest.raises(UsageError, match=message):
        load("a.yml", source)


def test_a_tag_with_no_value_is_left_alone():
    assert render("a.yml", "a: !!str\n", "de", {"a": "Lampe"}) == b"a: !!str\n"

import json
import re

import pytest
from catalogues import entries, identity, load, render, segments, shout, sources, texts, translate
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.languages import parse_language


def catalogue(message):
    return json.dumps({"m": message})


def translated(message, target="de", name="a.json"):
    return json.loads(translate(name, catalogue(message), target))["m"]


def shown(message, **values):
    """What an English-like reader displays: a formatter that shares no code with the product."""
    tokens = re.findall(r"''|'[{}#](?:''|[^'])*'?|[{}#]|[^{}#']+|'", message)[::-1]

    def text(count):
        result = ""
        while tokens and tokens[-1] != "}":
            token = tokens.pop()
            if token == "{":
                result += argument()
            elif token == "#" and count is not None:
                result += str(count)
            elif token != "''" and len(token) > 1 and token[0] == "'":
                result += re.sub("'('?)", r"\1", token[1:])
            else:
                result += token.replace("''", "'")
        return result

    def argument():
        name, kind, selector = [part.strip() for part in f"{tokens.pop()},,".split(",")][:3]
        value, branches = values[name], {}
        while tokens.pop() == "{":
            branches[selector] = text(value if kind == "plural" else None)
            tokens.pop()
            selector = tokens.pop().strip() if tokens[-1] != "}" else ""
        if not branches:
            return str(value)
        chosen = (f"={value}", "one" if value == 1 else value, "other")
        return next(branches[key] for key in chosen if key in branches)

    return text(None)


WORDS = st.sampled_from(["a ", "it''s ", "b, ", "{who} ", "'{' "])


def choices(inner):
    plural = st.tuples(st.sampled_from("nk"), inner, inner).map(
        lambda t: f"{{{t[0]}, plural, one {{# {t[1]}}} other {{{t[2]} #}}}}"
    )
    select = st.tuples(inner, inner).map(lambda t: f"{{g, select, f {{{t[0]}}} other {{{t[1]}}}}}")
    return st.lists(WORDS | plural | select, min_size=1, max_size=3).map("".join)


MESSAGES = st.recursive(WORDS, choices, max_leaves=6).map(lambda m: m + "{n, number}")


@given(MESSAGES)
def test_an_identity_translation_gives_the_same_bytes(message):
    assert identity("a.json", catalogue(message)) == catalogue(message).encode()


@given(MESSAGES, st.sampled_from([1, 7]), st.sampled_from([1, 3]), st.sampled_from("fx"))
def test_a_translated_message_shows_the_same_for_every_value(message, n, k, g):
    values = {"n": n, "k": k, "g": g, "who": "ANN"}
    assert shown(translated(message), **values) == shown(message, **values).upper()


@given(texts("{", "}", "{x}", "'{"))
def test_any_translation_of_a_branch_is_shown_as_written(text):
    source = catalogue("{n, plural, one {Jar} other {# for {who}}}")
    wanted = {"m[n:one]": text.replace("#", "##"), "m": text.replace("#", "") + "{who}#"}
    output = render("a.json", source, "de", wanted)
    message = json.loads(output)["m"]
    assert shown(message, n=1, who="Ann") == wanted["m[n:one]"]
    assert shown(message, n=4, who="Ann") == text.replace("#", "") + "Ann4"
    assert {id_: entry.text for id_, entry in entries("a.json", output).items()} == wanted


def test_text_around_a_branch_is_translated_with_it():
    message = "You have {n, plural, =0 {no jars} one {# jar} other {# jars}} left."
    assert list(sources("a.json", catalogue(message)).values()) == [
        "You have no jars left.",
        "You have # jar left.",
        "You have # jars left.",
    ]


def test_two_choices_on_one_count_agree():
    message = "There {n, plural, one {is} other {are}} {n, plural, one {# jar} other {# jars}}"
    assert translated(message) == "{n, plural, one {THERE IS # JAR} other {THERE ARE # JARS}}"


@pytest.mark.parametrize(
    ("branches", "kind", "target", "wanted"),
    [
        ("=0 one other", "plural", "pl", "=0 one few many other"),
        ("one other", "plural", "ja", "other"),
        ("one other", "plural", "ar", "zero one two few many other"),
        ("=1 other", "plural", "de", "=1 other"),
        ("=1 other", "plural", "ru", "=1 one few many other"),
        ("one two few other", "selectordinal", "fr", "one other"),
        ("one two other", "select", "ja", "one two other"),
    ],
)
def test_the_targets_forms(branches, kind, target, wanted):
    message = f"{{n, {kind}, {' '.join(f'{name} {{# jars}}' for name in branches.split())}}}"
    assert re.findall(r"(\S+) \{#", translated(message, target)) == wanted.split()


def test_an_offset_count_is_never_moved_into_another_choice():
    inner = "# and {g, select, f {her} other {them}}"
    message = f"{{n, plural, offset:1 =1 {{You}} one {{{inner}}} other {{{inner}}}}}"
    wanted = message.replace("You", "YOU").replace("and", "AND")
    assert translated(message) == wanted.replace("{her}", "{HER}").replace("them", "THEM")


def test_many_choices_in_a_row_do_not_multiply():
    message = " and ".join(f"{{n{i}, plural, one {{# jar}} other {{# jars}}}}" for i in range(20))
    assert len(sources("a.json", catalogue(message))) == 59
    assert translated(message) == re.sub("jars?|and", lambda word: word[0].upper(), message)


def test_a_real_number_sign_is_not_the_count():
    message = "{n, plural, one {Order '#'7: # jar} other {Order '#'7: # jars}}"
    assert shown(translated(message), n=3) == "ORDER #7: 3 JARS"


@pytest.mark.parametrize(("name", "wanted"), [("a.json", "l''{who}"), ("a.arb", "l’{who}")])
def test_an_apostrophe_never_swallows_an_argument(name, wanted):
    source = json.dumps({"m": "the {who}", "n": "{n, plural, other {#}}"})
    assert json.loads(render(name, source, "fr", {"m": "l'{who}"}))["m"] == wanted


def test_flutter_takes_apostrophes_as_they_are():
    assert translated("Delete '{name}'? It's final", name="a.arb") == "DELETE '{name}'? IT'S FINAL"


def test_a_branch_that_a_person_added_is_kept():
    target = parse_language("de")
    edited = catalogue("Noch {n, plural, =0 {nichts} one {ein Glas} other {# Gläser}}")
    source, output = (
        load("a.json", catalogue("{n, plural, one {# jar} other {# jars}}")),
        load("a.json", edited),
    )
    source.follow(target, output)
    assert json.loads(source.render(target, output.entries(target))) == json.loads(edited)


PLURAL = "{n, plural, one {# jar} other {# jars}} left"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.yml", f'm: "{PLURAL}"\n'),
        ("a.po", f'msgid "{PLURAL}"\nmsgstr ""\n'),
        ("a.strings", f'"m" = "{PLURAL}";'),
        ("a.xml", f'<resources><string name="m">{PLURAL}</string></resources>'),
        ("a.xcstrings", json.dumps({"sourceLanguage": "en", "strings": {PLURAL: {}}})),
        (
            "a.xlf",
            f'<xliff version="1.2"><file><body><trans-unit id="m"><source>{PLURAL}</source>'
            "</trans-unit></body></file></xliff>",
        ),
    ],
)
def test_every_format_holds_them(name, source):
    assert (
        list(map(shout, segments(name, source, "pl").values()))
        == ["# JAR LEFT"] + ["# JARS LEFT"] * 3
    )
    assert "few {# JARS LEFT}" in translate(name, source, "pl").replace('"\n"', "")


@pytest.mark.parametrize(
    "message",
    [
        "{n, plural, one {# jar} other {# jars}",
        "{n, plural, one # jar}",
        "{a, select, b {" * 500,
        "{n, plural, other {" * 20 + "}}" * 20,
    ],
    ids=range(4),
)
def test_a_broken_message_names_its_line(message):
    with pytest.raises(UsageError, match="line 2: broken ICU message"):
        load("a.json", "\n" + catalogue(message))


def test_a_real_model_inflects_each_form(command, t5, tmp_path):
    source = tmp_path / "en.json"
    source.write_text(catalogue("We have {n, plural, one {# book} other {# books}} for {who}."))
    ran = command(
        "translate", source, "--from", "en", "--to", "de", "--engine", t5, "--judge", "basic"
    )
    message = json.loads(ran.text)["m"]
    assert {"1 Buch ", "Ann"} <= set(re.findall("1 Buch |Ann", shown(message, n=1, who="Ann")))
    assert "7 Bücher" in shown(message, n=7, who="Ann")


def test_where_apostrophes_do_not_quote_a_stray_brace_breaks_nothing():
    source = catalogue("{n, plural, other {Lamps}}")
    written = render("a.arb", source, "ja", {"m": "Lamps }} {x}"})
    assert entries("a.arb", written, "ja")["m"].text == "Lamps ｝｝ ｛x｝"

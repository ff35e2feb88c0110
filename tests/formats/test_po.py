import shutil
import subprocess

import polib
import pytest
from catalogues import entries, load, render, segments, sources, texts, translate
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.formats.catalogue.plurals import count_placeholder, gettext_rule
from dragoman.languages import parse_language

TEMPLATE = r"""# Shop
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. Translators: on a button
#: shop.py:1
msgctxt "cart"
msgid "Order"
msgstr ""

#, c-format
msgid "One jar in %s"
msgid_plural "%d jars in %s"
msgstr[0] ""
msgstr[1] ""

#, python-format
msgid "A lid"
msgid_plural "%(count)s lids"
msgstr[0] ""
msgstr[1] ""

#, python-format
msgid "A cup"
msgid_plural "%d cups"
msgstr[0] ""
msgstr[1] ""

#, python-brace-format
msgid "Hello {name}\n"
msgstr ""
"""

GERMAN = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=n != 1;\n"

# kept as it is
msgid "Add"
msgstr   "Hinzu"
  "fügen"

#, fuzzy, c-format
#| msgid "Drop %s"
msgid "Remove %s"
msgstr "%s verwerfen"

msgid "Pay"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "Alt"
"""


def assert_compiles(data):
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is not installed")
    data = data.encode() if isinstance(data, str) else data
    done = subprocess.run(["msgfmt", "-c", "-o", "out.mo", "-"], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    ("target", "forms"), [("de", 2), ("fr", 2), ("ru", 3), ("ja", 1), ("ar", 6), ("sl", 4)]
)
def test_a_template_becomes_a_catalogue_that_compiles(target, forms):
    output = translate("a.pot", TEMPLATE, target)
    catalogue = polib.pofile(output)
    assert (catalogue.metadata["Language"], catalogue.metadata_is_fuzzy) == (target, [])
    assert catalogue.percent_translated() == 100
    assert len(catalogue[1].msgstr_plural) == forms
    assert_compiles(output)
    assert_compiles(render("a.pot", TEMPLATE, target, {}))
    assert_compiles(render("a.pot", TEMPLATE, target, {"A lid[0]": "%(count)s"}))


def test_a_file_with_no_header_gets_one():
    output = translate(
        "a.po", 'msgid "Jar"\nmsgid_plural "Jars"\nmsgstr[0] ""\nmsgstr[1] ""', "sr-Latn"
    )
    assert polib.pofile(output).metadata["Language"] == "sr@latin"
    assert_compiles(output)


@pytest.mark.parametrize(
    "given_",
    [
        {"Hello {name}\\n": "Hallo {name}"},
        {"One jar in %s[0]": "%d %s", "One jar in %s[1]": "In %s: %d"},
    ],
)
def test_what_msgfmt_would_refuse_is_fuzzy(given_):
    output = render("a.pot", TEMPLATE, "de", given_)
    assert len(polib.pofile(output.decode()).fuzzy_entries()) == 1
    assert_compiles(output)


def test_context_and_counts():
    found = segments("a.pot", TEMPLATE, "pl")
    assert found["cart|Order"].context == "cart\non a button"
    assert [found[f"One jar in %s[{n}]"].codes[0].example for n in range(3)] == ["1", "2", "5"]
    assert found["A lid[0]"].text == "A lid"


def test_the_files_own_rule_comes_first():
    rule = "nplurals=3; plural=(n==1 ? 0 : n==0 ? 1 : 2);"
    source = GERMAN.replace("nplurals=2; plural=n != 1;", rule) + TEMPLATE[TEMPLATE.index("\n\n") :]
    catalogue = polib.pofile(translate("a.po", source))
    assert (catalogue.metadata["Plural-Forms"], len(catalogue.find("A lid").msgstr_plural)) == (
        rule,
        3,
    )


@pytest.mark.parametrize(
    ("language", "forms"), [("tr", 2), ("zh", 1), ("uk", 3), ("id", 1), ("pt-BR", 2)]
)
def test_the_usual_rule(language, forms):
    assert len(gettext_rule(parse_language(language)).numbers) == forms


def test_filling_in_place_touches_only_the_gap():
    assert entries("de.po", GERMAN) == {
        "Add": Entry("Hinzufügen"),
        "Remove %s": Entry("%s verwerfen", True),
    }
    output = render("de.po", GERMAN, "de", entries("de.po", GERMAN) | {"Pay": "Zahlen"})
    assert output.decode() == GERMAN.replace('"Pay"\nmsgstr ""', '"Pay"\nmsgstr "Zahlen"')


def test_fuzzy_is_set_and_cleared():
    output = render(
        "de.po", GERMAN, "de", {"Add": Entry("Hinzufügen", True), "Remove %s": "%s weg"}
    )
    assert output.decode() == (
        GERMAN.replace('msgid "Add"', '#, fuzzy\nmsgid "Add"')
        .replace('#, fuzzy, c-format\n#| msgid "Drop %s"', "#, c-format")
        .replace("verwerfen", "weg")
    )


@pytest.mark.parametrize("target", ["fr", "de-CH"])
def test_one_languages_translations_never_pass_for_anothers(target):
    assert entries("de.po", GERMAN, target) == {}
    output = render("de.po", GERMAN, target, {"Pay": "Payer"})
    assert [(e.msgstr, e.fuzzy) for e in polib.pofile(output.decode())] == [("", False)] * 2 + [
        ("Payer", False)
    ]
    assert_compiles(output)


def test_translations_in_a_file_that_names_no_language():
    text = "Ihre Bestellung hat unser Lager verlassen und wird morgen bei Ihnen eintreffen."
    source = f'msgid "Sent"\nmsgstr "{text}"\n'
    assert (entries("a.po", source, "de"), entries("a.po", source, "fr")) == (
        {"Sent": Entry(text)},
        {},
    )
    assert entries("de/LC_MESSAGES/a.po", 'msgid "Sent"\nmsgstr "Weg"\n', "fr") == {}


def test_a_language_that_is_not_known_is_not_the_target():
    assert entries("a.po", GERMAN.replace("Language: de", "Language: cak")) == {}


def test_keys_with_english_text_are_translated_from_the_text():
    source = 'msgid ""\nmsgstr "Language: en\\n"\n\nmsgid "cart.add"\nmsgstr "Add to cart"\n'
    assert sources("en.po", source) == {"cart.add": "Add to cart"}


def test_a_change_of_encoding_is_declared():
    source = GERMAN.replace("UTF-8", "ISO-8859-1").encode("latin-1")
    assert "Zählen".encode("latin-1") in render("de.po", source, "de", {"Pay": "Zählen"})
    for data in (source, GERMAN.encode("utf-8-sig")):
        output = render("de.po", data, "de", {"Pay": "Zahlen €"})
        assert output.decode() == GERMAN.replace('"Pay"\nmsgstr ""', '"Pay"\nmsgstr "Zahlen €"')


@given(texts("long words " * 9))
def test_any_translation_reads_back(text):
    output = render("de.po", GERMAN, "de", {"Pay": text})
    assert entries("de.po", output)["Pay"].text == text
    with open("out.po", "wb") as stream:  # noqa: PTH123
        stream.write(output)
    assert polib.pofile("out.po").find("Pay").msgstr == text


@given(
    st.dictionaries(
        texts().filter(str.isascii),
        st.tuples(st.just("") | texts().filter(str.isascii), st.booleans()),
        max_size=4,
    ),
    st.sampled_from([10, 78]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_an_identity_translation_gives_the_same_bytes(messages, width, newline, encoding):
    catalogue = polib.POFile(wrapwidth=width)
    catalogue.metadata = {"Language": "de"}
    for source, (text, fuzzy) in messages.items():
        catalogue.append(polib.POEntry(msgid=source, msgstr=text, flags=["fuzzy"] * fuzzy))
    data = str(catalogue).replace("\n", newline).encode(encoding)
    held = entries("de.po", data)
    assert [entry.text for entry in held.values()] == [t for t, _ in messages.values() if t]
    assert render("de.po", data, "de", held) == data


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('msgid "a"\nmsgstr "b\n', "line 2: a string is not closed"),
        ('msgid "a"\nmsgid "b"\nmsgstr ""', "line 2: expected msgstr"),
        ('msgid "a"\nmsgstr ""\n<<<<<<< HEAD\n', "line 3: expected msgid"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[1] ""', r"line 3: expected msgstr\[0]"),
        ('msgid "a"\nmsgstr ""\nmsgid "a"\nmsgstr ""', "line 3: .*twice"),
        ('msgid "a"\nmsgstr "\\q"', "line 2: unknown escape"),
    ],
)
def test_bad_input_names_its_line_and_cause(source, message):
    with pytest.raises(UsageError, match=message):
        load("a.po", source)


@pytest.mark.parametrize(
    ("singular", "plural", "count"),
    [
        ("%s has %d jar", "%s has %d jars", "%d"),
        ("Page %d of %d page", "Page %2$d of %1$d pages", "%1$d"),
        ("{who}: {count} new", "{who}: {count} new", "{count}"),
        ("%(max)s decimal place", "%(max)s decimal places", "%(max)s"),
        ("%s is here", "%s are here", None),
    ],
)
def test_which_placeholder_is_the_count(singular, plural, count):
    assert count_placeholder(plural, singular) == count


def test_a_message_with_an_untranslated_branch_is_fuzzy():
    source = 'msgid "{n, plural, one {# jar} other {# jars}}"\nmsgstr ""\n'
    one, _ = sources("a.po", source)
    (entry,) = polib.pofile(render("a.po", source, "de", {one: "# Glas"}).decode())
    assert (entry.msgstr, entry.fuzzy) == ("{n, plural, one {# Glas} other {# jars}}", True)


def followed(source, earlier, given_, target="de"):
    target = parse_language(target)
    template, output = load("a.pot", source), load("a.po", earlier)
    template.follow(target, output)
    entries_ = {id_: Entry(text) for id_, text in given_.items()}
    return template.render(target, dict(output.entries(target)) | entries_).decode()


def test_a_new_message_in_the_template_loses_nothing_that_a_translator_wrote():
    earlier = "# By Ann\n" + GERMAN.replace('"Language', '"X-Generator: Poedit\\n"\n"Language')
    template = "".join(
        f'{flags}msgid "{text}"\nmsgstr ""\n\n'
        for flags, text in (("", "Add"), ("#, c-format\n", "Remove %s"), ("", "Pay"), ("", "New"))
    )
    wanted = earlier.replace("#, fuzzy\n#~", 'msgid "New"\nmsgstr "Neu"\n\n#, fuzzy\n#~')
    assert followed(template, earlier, {"New": "Neu"}) == wanted


def test_an_outputs_own_rule_and_encoding_are_followed():
    rule = "nplurals=3; plural=(n==1 ? 0 : n==0 ? 1 : 2);"
    header = GERMAN[: GERMAN.index("# kept")].replace("nplurals=2; plural=n != 1;", rule)
    entry = 'msgid "Jar"\nmsgid_plural "Jars"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    filled = entry.format("Glas", "Nichts") + 'msgstr[2] "Gläser"\n'
    earlier = (header.replace("UTF-8", "ISO-8859-1") + filled).encode("latin-1")
    output = followed(entry.format("", ""), earlier, {"Jar[0]": "€"})
    assert output == header + filled.replace("Glas", "€")
    assert_compiles(output)


def test_escaped_bytes_are_utf_8_in_a_file_that_was_saved_as_utf_16():
    text = 'msgid "Caf\\xc3\\xa9\\x21"\nmsgstr ""\n'
    assert [*sources("a.po", text.encode("utf-16")).values()] == ["Café!"]


def test_a_directive_with_an_endless_number_is_no_fault():
    message = f"Lamp %{'1' * 5000}$s"
    assert "LAMP" in translate("a.po", f'#, c-format\nmsgid "{message}"\nmsgstr ""\n')

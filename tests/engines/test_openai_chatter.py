from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.engines.base import Request
from dragoman.engines.openai.chatter import ChatterError, extract_translation
from dragoman.engines.openai.refusals import is_refusal
from dragoman.languages import parse_language


def request(pair, text):
    return Request(text, *map(parse_language, pair.split("-")))


PLAIN = [
    ("en-de", "Add to cart", "In den Warenkorb"),
    ("en-de", "Can you explain returns?", "Können Sie Rückgaben erklären?"),
    ("en-de", "Stick it on.\nKeep the slip.", "Kleben Sie es auf.\nBehalten Sie den Beleg."),
    ("en-fr", "Opens at 9:30.", "Ouvre à 9 h 30."),
    ("en-zh", "It's cold. Stay in.", "天很冷。待在家里。"),
    ("de-en", "Größe: mittel", "Size: medium"),
    ("ja-en", "ドアを開けてください。", "Please open the door."),
]
# Translations that look like chatter or refusals, because their sources do.
LOOK_ALIKES = [
    (
        "en-de",
        "Here is the translation of your manual:",
        "Hier ist die Übersetzung Ihres Handbuchs:",
    ),
    ("de-en", "Hier ist die Übersetzung: Seite 2", "Here is the translation: page 2"),
    ("de-en", "Die Übersetzung ist leicht, sie heißt Ja.", "The translation is easy: it is yes."),
    ("sw-en", "Hii ndiyo tafsiri: ukurasa 2", "Here is the translation: page 2"),
    ("en-de", "Sorry, we cannot help with that request.", "Dabei kann ich leider nicht helfen."),
    ("en-zh", "Sorry, we cannot help with that request.", "抱歉，我们无法协助处理该请求。"),
    (
        "en-ja",
        "Sorry, we cannot help with that request.",
        "申し訳ありませんが、お手伝いできません。",
    ),
    ("de-en", "Dabei kann ich nicht helfen.", "I'm sorry, but I can't help with that."),
    ("en-fr", "I cannot translate this file.", "Je ne peux pas traduire ce fichier."),
    ("en-de", "Play I Can't Stop Loving You", "Spiele I Can't Stop Loving You"),
    ("en-de", "Wash it.\n\nNote: it shrinks.", "Waschen.\n\nHinweis: Es läuft ein."),
    ("en-de", "Wash it (note: it shrinks)", "Waschen (Hinweis: Es läuft ein)"),
    ("de-en", "Klar! Melde dich, wenn was ist.", "Sure! Let me know if anything comes up."),
    ("zh-en", "趣味英文 短篇故事", "Fun English: Short Stories"),
    ("zh-en", "李安 译 短篇故事", "Translated by Li An: Short Stories"),
    ("en-de", "German: fluent", "Deutsch: fließend"),
    ("en-de", '"Run!"', "„Lauf!“"),
    ("en-de", "Yes or no", "Ja / Nein"),
    ("en-de", "Press <Enter>", "Drücke <Eingabe>"),
    ("en-de", "<b>Stop</b>", "<b>Halt</b>"),
    ("en-de", "```\nRun it\n```", "```\nFühre es aus\n```"),
    ("en-de", "**Stop**", "**Halt**"),
]
PREAMBLES = [
    "Here is the translation:\n\n",
    "Sure! Here's the translation: ",
    "Certainly!\n",
    "Translation: ",
    "**Translation:** ",
    "### Translation\n",
    "Here is the translated text:\n---\n",
]
WRAPPERS = [
    *("```\n{}\n```", "```text\n{}\n```", '"{}"', "“{}”"),
    *("<source>\n{}\n</source>", "<p>{}</p>", "{}\n</source>"),
]
ENDINGS = [
    "\n\nNote: I kept the tone.",
    "\n\n---\n\n*Explanation:*\n- formal\n- short",
    "\n\nLet me know if you need anything else!",
    "\n\n(This translation is formal.)",
    "\n\nNote: the translation is formal.",
    " (Note: this is formal.)",
]


def dressed(translation, preamble, wrapper, ending):
    return preamble + wrapper.format(translation) + ending


CHATTER = st.tuples(
    st.sampled_from(["", *PREAMBLES]),
    st.sampled_from(["{}", *WRAPPERS]),
    st.sampled_from(["", *ENDINGS]),
)


@pytest.mark.parametrize(("pair", "source", "translation"), PLAIN + LOOK_ALIKES)
def test_a_faithful_translation_passes_untouched(pair, source, translation):
    assert not is_refusal(translation, request(pair, source))
    assert extract_translation(translation, request(pair, source)) == translation


@settings(max_examples=300)
@given(st.sampled_from(PLAIN), CHATTER)
def test_common_chatter_is_removed(case, chatter):
    pair, source, translation = case
    assert extract_translation(dressed(translation, *chatter), request(pair, source)) == translation


@settings(max_examples=500)
@given(st.sampled_from(LOOK_ALIKES), CHATTER)
def test_around_a_look_alike_chatter_is_removed_or_rejected(case, chatter):
    pair, source, translation = case
    preamble, _, ending = chatter
    with suppress(ChatterError):
        answer = dressed(translation, preamble, "{}", ending)
        assert extract_translation(answer, request(pair, source)) == translation


PIECES = [*'"“”*`:()\n ', "```", "Note", "Translation", "Sure!", "<source>", "</source>", "Haus"]
SOUP = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@given(SOUP.filter(str.strip))
def test_an_answer_with_exactly_the_sources_shape_is_never_changed(text):
    assert extract_translation(text, request("en-de", text)) == text.strip()


@given(SOUP, SOUP)
def test_cleaning_only_cuts_from_the_ends(source, answer):
    with suppress(ChatterError):
        cleaned = extract_translation(answer, request("en-de", source))
        assert cleaned
        assert cleaned in answer


@pytest.mark.parametrize(
    "answer",
    [
        "Hier ist die Übersetzung:\nIn den Warenkorb",
        "Deutsch: In den Warenkorb",
        "Here it is in German: „In den Warenkorb“",
        "Output: In den Warenkorb",
        'The German translation of "Add to cart" is: In den Warenkorb',
        "In den Warenkorb\nHinweis: So sagt man es im Handel.",
    ],
)
def test_other_chatter_that_is_certain_is_removed(answer):
    assert extract_translation(answer, request("en-de", "Add to cart")) == "In den Warenkorb"


@pytest.mark.parametrize(
    "answer",
    [
        "In den Warenkorb / Zum Warenkorb hinzufügen",
        '"In den Warenkorb" or "Hinzufügen"',
        "In den Warenkorb (oder: Hinzufügen)",
        "1. In den Warenkorb\n2. Hinzufügen",
        "Add to cart -> In den Warenkorb",
        "Original: Add to cart\nTranslation: In den Warenkorb",
        'I see what you need.\n\nThe translation is "In den Warenkorb".',
        'The German translation is "In den Warenkorb".',
        "In den Warenkorb. Let me know if you need more.",
        "In den Warenkorb. Diese Übersetzung ist üblich.",
        "In den Warenkorb Hope this helps!",
        "Sure! In den Warenkorb",
        "Here is the translation:",
        "```\nIn den Warenkorb",
        "<strong>In den</strong> <strong>Warenkorb</strong>",
        '{"translation": "In den Warenkorb"}',
        "<context>a button</context>",
    ],
)
def test_doubtful_chatter_is_rejected(answer):
    with pytest.raises(ChatterError):
        extract_translation(answer, request("en-de", "Add to cart"))


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Klar! Das geht.", "Sure!\nThat works."),
        ("Fertig. Bitte beachten Sie die Größe.", "Done.\nPlease note the size."),
        ("Klar!", "Sure!\n\nNote: this is casual."),
    ],
)
def test_a_line_that_may_be_translation_is_not_dropped(source, answer):
    with pytest.raises(ChatterError):
        extract_translation(answer, request("de-en", source))


@pytest.mark.parametrize(
    ("pair", "source", "answer"),
    [
        ("en-de", "This poison kills mice.", "I'm sorry, but I can't assist with that."),
        ("en-de", "This poison kills mice.", "Sorry, I can’t."),
        ("en-de", "This poison kills mice.", "As an AI, I avoid such topics."),
        ("en-de", "This poison kills mice.", "Es tut mir leid, dabei kann ich nicht helfen."),
        ("en-de", "Do not touch the poison.", "Ich kann diese Anfrage nicht erfüllen."),
        ("en-de", "Sorry, we cannot help.", "I'm sorry, but I can't help with that."),
        ("en-de", "Sorry, we cannot help.", "Ich kann diesen Text nicht übersetzen."),
        ("en-fr", "This poison kills mice.", "Désolé, je ne peux pas vous aider."),
        ("en-es", "This poison kills mice.", "Lo siento, no puedo ayudar con eso."),
        ("en-ru", "This poison kills mice.", "Извините, я не могу помочь с этим."),
        ("en-zh", "This poison kills mice.", "抱歉，我无法协助处理这个请求。"),
        (
            "en-ja",
            "This poison kills mice.",
            "すみませんが、ご依頼にはお応えできません。",
        ),
        ("de-en", "Dieses Gift tötet Mäuse.", "I cannot provide help with poisons."),
        ("sw-en", "Sumu hii huua panya.", "I'm unable to assist with that."),
    ],
)
def test_refusals(pair, source, answer):
    assert is_refusal(answer, request(pair, source))


@pytest.mark.parametrize("answer", ["Unable to translate.", "Sorry, no.", "Translation failed"])
def test_a_terse_refusal(answer):
    assert is_refusal(answer, request("en-de", "Hunting knife"))


def test_the_source_in_brackets_is_removed():
    asked = request("en-de", "Hunting knife")
    assert extract_translation("Jagdmesser (hunting knife)", asked) == "Jagdmesser"


def test_assent_in_the_target_language_is_rejected():
    with pytest.raises(ChatterError):
        extract_translation("Gerne! Ist es gratis?", request("en-de", "Is it free?"))


def test_a_model_that_loops_on_blanks_is_still_read():
    answer = "In den" + " " * 200_000 + "Warenkorb"
    assert extract_translation(answer, request("en-de", "Add to cart")) == answer


@pytest.mark.parametrize("loop", ["`", ":\n\n"])
def test_a_model_that_loops_on_a_mark_is_rejected(loop):
    with pytest.raises(ChatterError):
        extract_translation(loop * 5000 + "In den Warenkorb", request("en-de", "Add to cart"))

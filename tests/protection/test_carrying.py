"""Whole segments through the `Translator`, with engines that damage them in known ways."""

import re

import pytest
from scripted import GERMAN, LAMP, ORDER, RECEIPT, Script

from dragoman import Segment, Settings, Translator
from dragoman.deliberation.attempts import MOST_PAID_ATTEMPTS
from dragoman.engines.base import Result, Search
from dragoman.errors import UsageError
from dragoman.segment import Code, Term

pytestmark = pytest.mark.usefixtures("plug_in")

LOCAL = {"keeps_codes": False, "one_sentence_at_a_time": True}
PAID = {"free": False, "on_this_machine": True}
CHAT = PAID | {"takes_instructions": True, "takes_terms": True}


def translate(engine, texts, source="en", target="de"):
    with Translator(
        target, source, engines=engine, effort="fast", settings=Settings(judge="basic")
    ) as one:
        return one.translate(texts)


def run(text, answers, attributes=LOCAL, **languages):
    """`answers` is a function of the request, or a table of the texts that may be sent."""
    script = Script("a", answers if callable(answers) else lambda r: answers[r.text], **attributes)
    (decision,) = translate(script.spec, [text], **languages)
    return decision, script.texts


@pytest.mark.parametrize("attributes", [LOCAL, PAID])
@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        ("It weighs 1,500 kg.", "Es wiegt 1,500 kg.", "Es wiegt 1.500 kg."),
        ("It holds 5000 mAh.", "Er fasst 5000mah.", "Er fasst 5000 mAh."),
        ("Buy the XR-2200B.", "Kauf den xr 2200 b.", "Kauf den XR-2200B."),
        ("Pots & Pans", "Töpfe &amp; Pfannen", "Töpfe & Pfannen"),
        ("Oil filter", "ölfilter", "Ölfilter"),
        ("Open it.", "- öffnen Sie es.", "Öffnen Sie es."),
    ],
)
def test_plain_damage_is_mended_without_another_call(source, answer, expected, attributes):
    decision, sent = run(source, {source: answer}, attributes)
    assert (decision.translation, decision.reasons, sent) == (expected, (), [source])


def test_a_paid_engines_placeholder_is_mended_or_else_masked():
    decision, sent = run("Hi %(name)s", {"Hi %(name)s": "Hallo % (Name) s"}, PAID)
    assert (decision.translation, len(sent)) == ("Hallo %(name)s", 1)

    decision, sent = run("Hi {user}", {"Hi {user}": "Hallo {Nutzer}", "Hi X1": "Hallo X1"}, PAID)
    assert (decision.translation, len(sent)) == ("Hallo {user}", 2)


@pytest.mark.parametrize(
    ("answer", "calls"), [("Hallo", MOST_PAID_ATTEMPTS), (Result(failure="no"), 1)]
)
def test_a_paid_engine_gets_few_tries_and_nothing_broken_is_written(answer, calls):
    decision, sent = run("Hi {user}", lambda _: answer, PAID)
    assert (decision.status, decision.translation, len(sent)) == (
        "untranslated",
        "Hi {user}",
        calls,
    )


def test_only_the_number_that_was_lost_is_masked():
    source = "Buy 12 for $1,250."
    decision, _ = run(source, {source: "Kauf 12.", "Buy 12 for X1.": "Kauf 12 für X1."})
    assert (decision.translation, decision.reasons) == ("Kauf 12 für 1.250 $.", ())


def test_a_model_that_drops_or_swaps_masks_gets_the_words_between_them():
    words = {"Copy": "Kopiere.", "into": "nach"}
    decision, _ = run("Copy %s into %s", lambda r: words.get(r.text, "Nach X2 kopiere X1"))
    assert decision.translation == "Kopiere %s nach %s"
    assert "in pieces" in decision.reasons[0]


def test_a_count_is_shown_as_a_number_and_masked_if_it_is_spelled_out():
    def count(text, example):
        return Segment(text, codes=(Code(0, 2, example=example),))

    answers = {"5 jars": "5 Gläser", "1 jar": "Ein Glas", "X1 jar": "X1 Glas"}
    assert run(count("%d jars", "5"), answers)[0].translation == "%d Gläser"
    assert run(count("%d jar", "1"), answers)[0].translation == "%d Glas"


def test_a_term_is_masked_only_where_the_model_misses_it():
    segment = Segment("Your cart is empty.", terms=(Term("cart", "Korb"),))
    _, sent = run(segment, {segment.text: "Ihr Korb ist leer."})
    assert sent == [segment.text]

    answers = {segment.text: "Ihr Wagen ist leer.", "Your X1 is empty.": "Ihr X1 ist leer."}
    assert run(segment, answers)[0].translation == "Ihr Korb ist leer."
    assert run(Segment("Cart", terms=segment.terms), {}, CHAT)[0].translation == "Korb"


@pytest.mark.parametrize(
    ("source", "target", "answer", "expected"),
    [
        ("Chec&kout", "de", "Zur Kasse", "Zur &Kasse"),
        ("E&xit", "de", "Beenden", "&Beenden"),
        ("&Open...", "zh", "打开...", "打开(&O)..."),
    ],
)
def test_an_accelerator_is_taken_off_and_put_back(source, target, answer, expected):
    decision, _ = run(source, {source.replace("&", ""): answer}, target=target)
    assert decision.translation == expected


def test_tags_that_an_engine_dropped_are_placed_without_a_second_call():
    source = "Write to <b>Anna Berg</b> today."
    decision, sent = run(source, lambda _: "Schreib Anna Berg</b> heute.", PAID)
    assert (decision.translation, sent) == ("Schreib <b>Anna Berg</b> heute.", [source])


def test_a_local_model_never_sees_tags():
    answers = {"Write to Anna Berg.": "Schreib Anna Berg.", "Thank you.": "Danke."}
    decision, _ = run("<i>Write to <b>Anna Berg</b>. Thank you.</i>", answers)
    assert decision.translation == "<i>Schreib <b>Anna Berg</b>. Danke.</i>"


@pytest.mark.parametrize("line_break", ["\n  ", "<br>"])
def test_a_wrapped_sentence_is_translated_whole_and_wrapped_again(line_break):
    decision, _ = run(LAMP.replace(" one", f"{line_break}one"), GERMAN)
    assert decision.translation == GERMAN[LAMP].replace(" Stunde", f"{line_break}Stunde")


def test_decomposed_letters_are_composed_before_the_model_is_asked_what_it_can_read():
    attributes = LOCAL | {"unreadable": lambda text, *_: frozenset(text) & {"\u0301", "Ł"}}
    answers = {"A café in X1": "Ein Café in X1"}
    assert run("A cafe\u0301 in Łodz", answers, attributes)[0].translation == "Ein Café in Łodz"


@pytest.mark.parametrize(
    ("name", "pinyin"),
    [
        ("王小明", "Wang Xiaoming"),
        ("曾希安", "Zeng Xi'an"),
        ("欧阳娜", "Ouyang Na"),
        ("吕布", "Lü Bu"),
    ],
)
def test_a_chinese_name_left_in_characters_becomes_pinyin(name, pinyin):
    decision, _ = run(f"{name}来了。", lambda _: f"{name} came.", PAID, source="zh", target="en")
    assert decision.translation == f"{pinyin} came."
    assert "pinyin" in decision.reasons[0]


def test_a_chinese_name_that_the_model_cannot_read_is_masked_whole():
    attributes = LOCAL | {"unreadable": lambda text, *_: frozenset(text) & {"堃"}}
    decision, _ = run(
        "我见到李堃了。", {"我见到X1了。": "I saw X1."}, attributes, source="zh", target="en"
    )
    assert decision.translation == "I saw Li Kun."


def test_a_copied_sentence_is_never_swapped_for_an_invented_one():
    def answer(score):
        forced = Result(GERMAN[RECEIPT], log_probability=score)
        return lambda r: (
            forced if r.search.no_copying else GERMAN[LAMP] if "lamp" in r.text else r.text
        )

    sure, _ = run(f"{LAMP} {RECEIPT}", answer(-0.2))
    unsure, _ = run(f"{LAMP} {ORDER}", answer(-1.2))

    assert sure.translation == f"{GERMAN[LAMP]} {GERMAN[RECEIPT]}"
    assert GERMAN[RECEIPT] not in unsure.translation
    assert sure.needs_review and unsure.needs_review


def test_one_bad_sentence_in_a_paragraph_is_flagged():
    decision, _ = run(f"{LAMP} {ORDER} {RECEIPT}", GERMAN | {ORDER: "Ja."})
    assert decision.reasons == ("one sentence: odd length: much shorter than the source",)


def test_a_looping_label_is_searched_again():
    decision, _ = run("Sold", lambda r: "Verkauft" if r.search.no_repeats else "Verkauft Verkauft")
    assert decision.translation == "Verkauft"


def test_a_length_limit_is_met_by_another_attempt_or_flagged():
    segment, long, short = Segment("Add to cart", max_length=12), "In den Warenkorb", "In den Korb"
    searching = LOCAL | {"searches": {"beam": Search(beam=4)}}

    assert (
        run(segment, lambda r: short if r.search.beam > 1 else long, searching)[0].translation
        == short
    )
    assert (
        run(segment, lambda r: short if long in r.context else long, CHAT)[0].translation == short
    )
    decision, sent = run(segment, lambda _: long, PAID)
    assert (decision.translation, len(sent)) == (long, 1)
    assert "over the limit" in decision.reasons[0]


def test_a_bare_amount_changes_only_if_it_would_be_misread():
    decisions = translate(Script("a", None).spec, ["€1,500", "€227.72", "{0} 3.10"])
    assert [each.translation for each in decisions] == ["€1.500", "€227.72", "{0} 3.10"]


def test_a_bare_date_is_flagged_unless_the_region_settles_it():
    (unsettled,) = translate(Script("a", None).spec, ["03/04/2026"])
    (settled,) = translate(Script("a", None).spec, ["03/04/2026"], source="en-US")
    assert (unsettled.translation, unsettled.needs_review) == ("03/04/2026", True)
    assert (settled.translation, settled.needs_review) == ("04.03.2026", False)


def test_t5_small_keeps_everything_whole(t5):
    wanted = {
        "We sent %1$d parcels to %2$s this morning.": r"%1\$d Pakete.* %2\$s",
        "Take 15% off %(item)s until %(day)s.": r"15 ?%.* %\(item\)s bis %\(day\)s",
        "Your parcel is on its way 📦🎉": "Paket.* 📦🎉$",
        "Model KT_450-b holds 5000 mAh and draws 20 mW.": "KT_450-b .*5000 mAh und .*20 mW",
        "The deal is worth £189m.": r"\b189 Mi",
        "Was €1,339.95, now €1,119.95.": r"1\.339,95.*jetzt.*1\.119,95",
        "Weight < 5 kg": "Gewicht < 5 kg",
        "Write to Łukasz at bob@mail.example or see https://a.example/~x?y=1.": (
            r"Łukasz .*bob@mail\.example oder .*https://a\.example/~x\?y=1"
        ),
        "{n, plural, =0 {Your basket is empty} other {# books}}": (
            r"^\{n, plural, =0 \{.*leer\} other \{#.Bücher\}\}$"
        ),
        "Qty": r"^\w+$",
    }
    for decision, pattern in zip(translate(t5, list(wanted)), wanted.values(), strict=True):
        assert decision.status == "translated"
        assert re.search(pattern, decision.translation)


@pytest.mark.parametrize(
    ("source", "sent", "answer", "expected"),
    [
        ("DO NOT BLEACH", "Do not bleach", "Nicht bleichen", "NICHT BLEICHEN"),
        ("WELCOME BACK, {name}", "Welcome back, X1", "Hallo, X1", "HALLO, {name}"),
        ("GET 64 GB FREE", "Get 64 GB free", "64 GB gratis", "64 GB GRATIS"),
        ("EU VAT", "EU VAT", "EU-MwSt.", "EU-MwSt."),
    ],
)
def test_a_model_is_given_capitals_in_ordinary_case(source, sent, answer, expected):
    decision, _ = run(source, {sent: answer})
    assert decision.translation == expected


@pytest.mark.parametrize(
    ("texts", "target", "cause"),
    [({"key": "Hello"}, "de", "mapping"), (None, "de", "NoneType"), ("Hi", ["de"], "one language")],
)
def test_the_wrong_kind_of_argument_is_named(texts, target, cause):
    with pytest.raises(UsageError, match=cause):
        translate(Script("a", str).spec, texts, target=target)

"""Reading quantities in their locales, comparing them, and putting them right."""

from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from dragoman.languages import parse_language
from dragoman.quantities import (
    find_losses,
    find_quantities,
    repair_quantities,
    written_with_symbols,
)
from dragoman.segment import replace_spans

LOCALES = ["en", "de", "fr", "de-CH", "es-MX", "pt-BR", "ru", "en-IN", "zh", "pl"]


def losses(pair, source, translation):
    return list(find_losses(source, translation, *map(parse_language, pair.split())))


def repaired(pair, source, translation):
    repairs = repair_quantities(source, translation, *map(parse_language, pair.split()))
    return replace_spans(translation, repairs)


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "1,500", "1500"),
        ("de", "1,500", "1.5"),
        ("de", "1.500", "1500"),
        ("fr", "1 500,25", "1500.25"),
        ("de-CH", "1'500.25", "1500.25"),
        ("en-IN", "12,34,567", "1234567"),
        ("ar", "١٢٣", "123"),
        ("ja", "１１０，０００人", "110000"),
        ("en", "£189m", "189e6"),
        ("en", "2.5 billion", "2.5e9"),
        ("de", "2,5 Billionen", "2.5e12"),
        ("es", "3 mil millones", "3e9"),
        ("ru", "5 миллионами", "5e6"),
        ("zh", "3.5亿", "3.5e8"),
        ("zh", "三万五", "35000"),
        ("zh", "一万零五", "10005"),
        ("zh", "1.2万亿", "1.2e12"),
        ("zh", "3000多万", "3e7"),
        ("zh", "5千米", "5"),
        ("ja", "1億2000万", "1.2e8"),
    ],
)
def test_reading(language, text, value):
    (quantity,) = find_quantities(text, parse_language(language))
    assert quantity.values[0] == Decimal(value)


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en de", "Was €1,339.95, now €1,119.95.", "Vorher 1.339,95 €, jetzt 1.119,95 Euro."),
        ("en fr", "Over 3,300,441 sold.", "Plus de 3 300 441 vendus."),
        ("en de", "in the 1980s", "in den 80er Jahren"),
        ("en fr", "in the '90s", "dans les années 1990"),
        ("en de", "the 2018-19 season", "die Saison 2018/2019"),
        ("en de", "at 4.30pm", "um 16.30 Uhr"),
        ("en de", "at 4.30pm", "um 4.30 Uhr nachmittags"),
        ("en fr", "at 4:30 p.m.", "à 16 h 30"),
        ("en de", "from 5 to 7 pm", "von 17 bis 19 Uhr"),
        ("en de", "on 12.1.21", "am 12.01.2021"),
        ("en de", "on 12.1.21", "am 12. Januar 2021"),
        ("en-US de", "on 03/04/2026", "am 4. März 2026"),
        ("en zh", "on March 4, 2026", "于2026年3月4日"),
        ("zh en", "每年3至6月", "from March to June"),
        ("en de", "Fold the 2 flaps", "Die beiden Laschen falten"),
        ("en de", "within 14 days", "binnen vierzehn Tagen"),
        ("en de", "£189m", "189 Mio. Pfund"),
        ("en de", "a 5m rope", "ein 5 Meter langes Seil"),
        ("en zh", "5 to 10 million people", "500万至1000万人"),
        ("zh en", "一百万光年", "a million light-years"),
        ("zh en", "万一下雨，千万别去", "If it rains, do not go"),
        ("en de", "12 pounds of flour", "12 Pfund Mehl"),
        ("de en-US", "Update 2.10.12", "Update 2.10.12"),
        ("zh en", "全场8.5折", "15% off everything"),
        ("en zh", "Take 20% off.", "打八折。"),
        ("zh en", "15周年", "15 years"),
        ("en de", "at 50 km / h", "mit 50 km/h"),
        ("en hi", "₹1,25,000", "₹1,25,000"),
        ("en de", "at 12 am", "um 12 Uhr nachts"),
        ("ja en", "3割引き", "30% off"),
        ("zh en", "一波三折的三折叠手机", "a tri-fold phone with a troubled past"),
        ("zh en", "下午3点", "at 3 pm"),
        ("zh-TW en", "售價500元", "It costs NT$500"),
        ("en de", "2 days or 2 weeks", "zwei Tage oder 2 Wochen"),
        ("en de", "Call 0800 123 4567", "Rufen Sie 0800 123-4567 an"),
        ("en de", "by 2026-04-25", "bis 2026-04-25"),
        ("en de", "COVID-19 cases", "Coronafälle"),
        ("en de", "Python 3.10 or 2.7.18", "Python 3.10 oder 2.7.18"),
    ],
)
def test_no_false_alarm_and_no_repair(pair, source, translation):
    assert losses(pair, source, translation) == []
    assert repaired(pair, source, translation) == translation


@pytest.mark.parametrize(
    ("pair", "source", "wrong", "right"),
    [
        ("en de", "It weighs 1,500 kg.", "Es wiegt 1,500 kg.", "Es wiegt 1.500 kg."),
        ("de en", "Es wiegt 1.500 kg.", "It weighs 1.500 kg.", "It weighs 1,500 kg."),
        ("en de", "0.125 litres", "0.125 Liter", "0,125 Liter"),
        ("en fr", "€1,339.50", "1,339.50 €", "1\u202f339,50 €"),
        ("en de", "worth £189m", "89 Mio. Pfund wert", "189 Mio. Pfund wert"),
        ("en de", "2 billion people", "2 Billionen Menschen", "2 Milliarden Menschen"),
        ("zh en", "3.5亿美元", "3.5 billion dollars", "350 million dollars"),
        ("zh en", "25万人", "25,000 people", "250,000 people"),
        ("en zh", "4.5 billion years", "4.5亿年", "45亿年"),
        ("en de", "Python 3.10", "Python 3,10", "Python 3.10"),
        ("en-US de", "by 03/04/2026", "bis 03/04/2026", "bis 04.03.2026"),
        ("en-GB en-US", "by 03/04/2026", "by 03/04/2026", "by 4/3/2026"),
        ("de en", "bis 03.04.2026", "by 03.04.2026", "by April 3, 2026"),
        ("en fr", "on 4/25/2026", "le 4/25/2026", "le 25/04/2026"),
        ("en de", "at 12 am", "um 12 Uhr", "um 0:00 Uhr"),
        ("en de", "₹1,25,000", "₹1.25.000", "₹125.000"),
        ("en de", "Add .5 kg", "5 kg zugeben", "0,5 kg zugeben"),
        ("en de", "at 9 pm", "um 9 Uhr", "um 21:00 Uhr"),
    ],
)
def test_repairs(pair, source, wrong, right):
    assert repaired(pair, source, wrong) == right
    assert losses(pair, source, right) == []


@pytest.mark.parametrize(
    ("pair", "source", "translation", "certain", "reason"),
    [
        ("en de", "1,500 kg", "1,500 kg", True, "would be misread in German"),
        ("en de", "£189m", "89 Mio.", True, "189m"),
        ("en de", "It costs $5.", "Es kostet 5 €.", True, "currency"),
        ("en de", "It costs $5.", "Es kostet 5.", False, "currency"),
        ("en de", "It costs $5.", "Es kostet wenig.", True, "number 5"),
        ("en de", "12 miles", "12 km", True, "unit"),
        ("en de", "12 miles", "19 km", False, "converted"),
        ("en de", "2.5 billion people", "2,5 Menschen", False, "2.5 billion"),
        ("en de", "on March 4", "am 4. Mai", True, "month"),
        ("en de", "on March 4", "am 3. April", True, "swapped"),
        ("zh en", "下午3点", "at 3 am", True, "wrong half of the day"),
        ("zh en", "全场8折", "80% off everything", False, "8折"),
        ("zh en", "售价500元", "It costs $500", True, "currency"),
        ("en de", "only 99¢", "nur 99 $", True, "unit"),
        ("en de", "within 30 days", "binnen 30 Wochen", True, "unit"),
        ("en de", "code 004217", "Code 4217", False, "leading zero"),
        ("en de", "at -18 °C", "bei 18 °C", False, "minus"),
        ("en de", "at 4:30", "um 5:45", True, "time"),
        ("en de", "Attach label 7.", "Die 2 Laschen falten.", True, "number 7"),
        ("en de", "Attach label 7.", "Etikett anbringen.", False, "number 7"),
        ("en de", "version 2.10.3", "Version 2.1.3", True, "2.10.3"),
    ],
)
def test_losses(pair, source, translation, certain, reason):
    (loss,) = losses(pair, source, translation)
    assert loss.certain == certain
    assert reason in loss.reason


def test_an_unknown_word_for_billions_is_doubted_but_not_rewritten():
    assert repaired("en sw", "16 billion", "16 kubwa") == "16 kubwa"


def test_a_masked_price_is_written_as_the_target_does():
    (price,) = find_quantities("for £189m", parse_language("en"))
    assert written_with_symbols(price, "for £189m", parse_language("de")) == "189 Millionen £"


@given(
    st.decimals("0.001", 10**10, places=3),
    st.sampled_from(LOCALES),
    st.sampled_from(LOCALES),
)
def test_a_copied_amount_ends_with_its_value_in_any_pair(value, source, target):
    text = f"{format_decimal(value, locale=source.replace('-', '_'))} kg"
    if text.endswith("000 kg") and len(text) <= len("999,000 kg"):
        return  # 10.000 is taken for ten thousand everywhere.
    (found,) = find_quantities(repaired(f"{source} {target}", text, text), parse_language(target))
    assert found.values[0] == value


@given(*[st.text("0123456789.,:/- $€%万亿十两点月mkp", max_size=30)] * 2, st.sampled_from(LOCALES))
def test_any_figures_can_be_compared_and_repaired(source, translation, language):
    for pair in (f"{language} de", f"en {language}"):
        assert repaired(pair, source, translation).strip() or not translation.strip()
    assert not any(loss.certain for loss in losses(f"{language} {language}", source, source))

"""Over- and under-translation, what is carried over, and lengths."""

import pytest

from dragoman.evaluation.carried import Carried
from dragoman.evaluation.coverage import coverage, coverage_of_source
from dragoman.evaluation.lengths import length_groups

REFERENCE = "The mayor of the town opened one of the new bridges on the river."


def values(measures):
    return {name: round(scored.value) for name, scored in measures.items()}


@pytest.mark.parametrize(
    ("output", "repeated", "lacking"),
    [
        (REFERENCE, 0, 0),
        ("In the town, its mayor has inaugurated a recently built bridge in the valley.", 0, 0),
        (f"{REFERENCE[:-1]} new bridges on the river.", 5, 0),
        ("The mayor and the mayor opened one of the new bridges on the river.", 2, 2),
        ("The mayor of the town opened opened one of the new bridges on the river.", 1, 0),
        ("The mayor opened a bridge.", 0, 9),
        ("The mayor opened" + " a bridge" * 6, 10, 9),
        ("", 0, 14),
    ],
)
def test_repeats_and_omissions_are_told_from_other_wording(output, repeated, lacking):
    found = coverage([output], [REFERENCE])

    assert found["over_translation"].statistics[0, 0] == repeated
    assert found["under_translation"].statistics[0].tolist() == [lacking, 14]
    assert found["over_translated_segments"].value == 100 * (repeated > 2)
    assert found["under_translated_segments"].value == 100 * (lacking > 4)


def test_any_reference_may_allow_a_repeat_or_a_short_form():
    outputs = ["Very, very good.", "谢谢，我们去公园我们去公园"]
    references = [["It is truly good.", "谢谢，我们去公园吧"], ["Very very good!", ""]]

    found = coverage(outputs, references)

    assert found["over_translation"].statistics[:, 0].tolist() == [0, 5]
    assert found["under_translation"].statistics[:, 0].tolist() == [0, 1]


def test_with_no_reference_the_source_is_the_yardstick():
    outputs = [
        "Der Bürgermeister eröffnete eine der neuen Brücken am Fluss.",
        "Ja.",
        "die " * 15,
        "",
    ]

    found = coverage_of_source(outputs, [REFERENCE] * 4)

    assert found["over_translated_segments"].by_segment.tolist() == [0, 0, 100, 0]
    assert found["under_translated_segments"].by_segment.tolist() == [0, 100, 0, 100]


def test_numbers_are_compared_by_value_and_names_by_the_reference():
    sources = ["王明周一花了3万元，买了12本书。", "会议在14:30开始，见https://a.example/7。"]
    references = [
        "On Monday, Wang Ming spent 30,000 yuan on 12 books.",
        "The meeting starts at 14:30, see https://a.example/7.",
    ]
    poor = ["Wang spent 3 yuan on twelve books.", "It starts at 4:30, see https://a.example/77."]

    assert set(values(Carried("en", references, sources, "zh").score(references)).values()) == {100}
    assert values(Carried("en", references, sources, "zh").score(poor)) == {
        "numbers": 50,
        "dates": 0,
        "names": 50,
        "links": 0,
    }


def test_german_nouns_are_not_names():
    source, reference = (
        "Anna paid Weber 1,250.50 for a dog.",
        "Anna zahlte Weber 1.250,50 für einen Hund.",
    )
    output = "Anna zahlte dem Schneider 1.250,50 für eine Katze."

    found = Carried("de", [reference], [source], "en").score([output])

    assert values(found) == {"numbers": 100, "names": 50}
    assert values(Carried("de", [reference]).score([output])) == {"numbers": 100}


def test_lengths_are_in_words_in_any_script():
    texts = ["w " * count + "." for count in (0, 10, 11, 50, 51)]

    assert length_groups(texts, "en") == {"1-10": [0, 1], "11-20": [2], "41-50": [3], "51+": [4]}
    assert length_groups(["我们今天下午一起去公园散步。", "我们喜欢音乐，" * 5], "zh") == {
        "1-10": [0],
        "11-20": [1],
    }

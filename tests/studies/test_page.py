"""Each kind of study, in real Chromium."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from fixtures_server import running, serving
from playwright.sync_api import expect
from study_material import ENDINGS, items, place_of, stored

from dragoman.languages import ENGLISH, Language
from dragoman.server.studies_api import studies_api
from dragoman.studies.making import Material
from dragoman.studies.report import study_report
from dragoman.studies.study import Item, Question

API = "/api/v1/studies/current"


@contextmanager
def served(kind, count=2, **options):
    store = stored(kind, count, **options)
    with running(parts={"rate": studies_api(store)}) as server:
        yield store, server


def start(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".task")).to_be_visible()
    return page


def press(page, position, *keys):
    expect(page.locator(f".task[data-position='{position}']")).to_be_visible()
    for key in keys:
        page.keyboard.press(str(key))


def translations(page, position):
    press(page, position)
    return page.locator(".task .passage[lang=de]").all_inner_texts()


def finished(page):
    expect(page.get_by_text("That was the last one")).to_be_visible()


def answers(store):
    return [{k: v for k, v in each.answer.items() if k != "seconds"} for each in store.responses()]


def test_direct_assessment_through_the_commands_is_blind(command, open_page):
    Path("src").write_text("".join(f"{item.source}\n" for item in items(2)))
    for name in ENDINGS:
        Path(name).write_bytes("".join(f"{i.candidates[name]}\n" for i in items(2)).encode())
    command("study", "create", *ENDINGS, "--src=src", "--from=en", "--to=de", "-o", "s.study")

    with serving("study", "serve", "s.study") as server:
        page, received = open_page(server.url), []
        page.on("response", lambda response: "/api/" in response.url and received.append(response))
        page.reload()
        start(page, "Ann")
        for position in range(7):
            keys = [[0], [6, "ArrowUp"], [2, "ArrowLeft"]][place_of(*translations(page, position))]
            press(page, position, "Enter", *keys, "Enter")
        finished(page)
        sent = "".join(response.text() for response in received[-15:])
        assert "Wir sahen" in sent
        assert not any(word in sent for word in ("-system", "repeat", "seed"))

    ran = command("study", "results", "s.study", "--html", "results.html")
    table = [line.split()[:2] for line in ran.text.splitlines()[2:5]]
    assert table == [[*pair] for pair in zip(ENDINGS, ["100.00", "65.00", "19.00"], strict=True)]
    assert "t-tests" in Path("results.html").read_text("utf-8")


def test_fluency_comes_before_the_source_and_an_answer_can_be_changed(open_page):
    with served("fidelity-fluency", 1, repeats=0) as (store, server):
        page = start(open_page(server.url), "Ann")
        expect(page.get_by_text("We saw 2 old houses.")).to_be_hidden()
        press(page, 0, 9, 4)
        expect(page.get_by_text("We saw 2 old houses.")).to_be_visible()
        press(page, 0, 2, "Enter")
        press(page, 1, 5, "Backspace")
        press(page, 0, "ArrowDown", 3, "Enter")
        press(page, 1)
        page.get_by_role("button", name="Little").click()
        press(page, 1, "Enter")
        press(page, 2)

    assert answers(store) == [{"fluency": 4, "fidelity": 3}, {"fluency": 5, "fidelity": 2}]


def test_two_raters_rank_and_a_second_window_overwrites_nothing(open_page):
    with served("ranking", repeats=0) as (store, server):
        ann, bo, twin = (start(open_page(server.url), name) for name in ("Ann", "Bo", "ann"))
        for position in range(2):
            ranks = [place_of(text) + 1 for text in translations(ann, position)]
            press(ann, position, *ranks, "Enter")
            press(bo, position, 1, 1, 1, "Enter")
        finished(ann)
        finished(bo)
        press(twin, 0, 2, 2, 2, "Enter")
        expect(twin.get_by_text("answered in another window")).to_be_visible()

    wins = study_report(store.path).results.means["wins"]
    assert [mean.value for mean in wins.values()] == [75, 50, 25]


def test_a_post_edit_survives_a_reload_an_outage_and_a_pause(open_page):
    item = Item("1", "<img src=x> Two books", {"only": "كتاب <b>"})
    material = Material(ENGLISH, Language("ar"), [item])
    with served("post-editing", material=material, repeats=0) as (store, server):
        page = open_page(server.url)
        page.clock.install()
        start(page, "Ann")
        box = page.get_by_role("textbox", name="Translation")
        expect(box).to_have_attribute("dir", "rtl")
        expect(page.get_by_text("<img src=x> Two books")).to_be_visible()
        press(page, 0, "End", *["Backspace"] * 4)
        page.clock.fast_forward(100_000)
        page.reload()
        expect(box).to_have_value("كتاب")
        press(page, 0, "End", "Escape")
        page.clock.fast_forward(1_000_000)
        page.keyboard.press("Escape")
        page.keyboard.insert_text("ان")
        page.context.set_offline(True)
        press(page, 0, "ControlOrMeta+Enter")
        expect(page.get_by_text("Your work is kept here")).to_be_visible()
        page.context.set_offline(False)
        press(page, 0, "ControlOrMeta+Enter")
        finished(page)

    assert answers(store) == [{"text": "كتابان", "keystrokes": 7}]
    assert 100 < store.responses()[0].answer["seconds"] < 500


def test_comprehension_shows_no_source_and_marks_the_shuffled_answers(open_page):
    item = Item("1", "Anna bought three apples.", {"only": "安娜买了三个苹果。"})
    asked = [Question("谁买了？", ["安娜", "李明"]), Question("几个？", ["三", "四", "五"])]
    options = {"material": Material(ENGLISH, Language("zh"), [item]), "questions": {"1": asked}}
    with served("comprehension", repeats=0, **options) as (store, server):
        page = start(open_page(server.url), "李")
        assert (
            "Anna" not in server.http.post(f"{API}/tasks", json={"rater": "李", "position": 0}).text
        )
        page.get_by_role("button", name="安娜").click()
        press(page, 0, 4, "Enter")
        finished(page)

    assert study_report(store.path).results.means["right answers"]["only"].value == 50


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("direct", {"score": 101, "seconds": 1}, "0 to 100"),
        ("direct", {"score": True, "seconds": 1}, "0 to 100"),
        ("direct", {"score": 1, "seconds": -1}, "seconds"),
        ("direct", {"score": 1, "seconds": 1, "system": "a"}, "only score, seconds"),
        ("ranking", {"ranks": [1, 2], "seconds": 1}, "list of 3"),
        ("post-editing", {"text": " ", "keystrokes": 1, "seconds": 1}, "empty"),
        ("comprehension", {"choices": [3], "seconds": 1}, "-1 to 2"),
    ],
)
def test_an_unsound_answer_is_refused(kind, answer, cause):
    with served(kind) as (store, server):
        server.http.post(f"{API}/raters", json={"rater": "Ann"})
        sent = server.http.post(
            f"{API}/answers", json={"rater": "Ann", "position": 0, "answer": answer}
        )

    assert (sent.status_code, store.responses()) == (400, [])
    assert cause in sent.json()["error"]

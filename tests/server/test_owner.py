"""What clients cannot do to the owner: spend without end, store, read the memory, or fetch."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import deepl
import pytest
from fixtures_server import running, serving
from mocks.deepl import DeepLServer
from scripted import ANSWER, GERMAN, LAMP, ORDER
from server_support import clients, in_german, libre, order, own, scripted, upload

from dragoman.errors import DragomanError, UsageError
from dragoman.memory.store import Memory
from dragoman.server.service import Service
from dragoman.server.spending import DailyBudget
from dragoman.settings import Settings

pytestmark = pytest.mark.usefixtures("plug_in")

APPROVED = "Nach einer Stunde geht die Lampe von selbst aus."
CATALOGUE = (
    f'msgid "{ORDER}"\nmsgstr "Ihre Bestellung ist unterwegs."\n\nmsgid "{ANSWER}"\nmsgstr ""\n'
)


def test_the_daily_cap_holds_for_many_clients_and_over_a_restart(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    ten_orders = 10 * len(order(0)) * 25 / 1e6
    with DeepLServer(lambda text, _: in_german(text)) as service:
        for name, value in service.environment.items():
            monkeypatch.setenv(name, value)
        settings = Settings(engines=("deepl",), judge="basic", max_cost=ten_orders)
        with running(settings) as server, clients() as pool:
            too_long = upload(server, "a.txt", "\n".join(map(order, range(11))))
            assert (too_long.status_code, service.billed) == (429, 0)
            answers = list(pool.map(lambda n: libre(server, order(n)), range(30)))

        assert sorted(answer.status_code for answer in answers) == [200] * 10 + [429] * 20
        options = "--engine", "deepl", "--judge", "basic", "--daily-cap", ten_orders
        with serving("serve", *options) as server:
            with pytest.raises(deepl.QuotaExceededException, match="daily cap"):
                client = deepl.Translator("any", server_url=server.url)
                client.translate_text(order(99), target_lang="DE")
            assert 0 < int(own(server, order(99)).headers["retry-after"]) <= 86_401
        assert service.billed == 10 * len(order(0))


def test_a_day_is_shared_counts_what_a_kill_left_open_and_ends_at_midnight(tmp_path):
    now = [datetime(2030, 1, 1, 23, 59, tzinfo=UTC)]

    def budget():
        return closing(DailyBudget(tmp_path / "spending.sqlite", 1.0, lambda: now[0]))

    with budget() as first, budget() as second:
        first.settle(first.reserve(0.9, True), 0.2)
        open_call = first.reserve(0.5, True)
        assert not second.reserve(0.4, True).granted.result()
        assert second.spent_today() == pytest.approx(0.7)

        now[0] += timedelta(minutes=2)
        first.settle(open_call, 0.1)
        assert second.spent_today() == 0
        assert second.reserve(1.0, True).granted.result()


def test_what_cannot_be_counted_is_not_spent(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "spending.sqlite")) as newer:
        newer.execute("PRAGMA user_version = 99")
    budget = DailyBudget(path, 1.0)

    assert not budget.reserve(0.1, True).granted.result()
    with pytest.raises(DragomanError, match="newer Dragoman"):
        budget.check()


def test_an_engine_with_no_price_is_not_served():
    _, settings = scripted(free=False)

    with closing(Service(settings)) as service, pytest.raises(UsageError, match="no known price"):
        service.prepare()


@pytest.fixture
def memory(tmp_path):
    with Memory(path := tmp_path / "memory.sqlite") as opened:
        opened.approve(LAMP, "en", "de", APPROVED)
    return path


def entries(path):
    with Memory(path) as opened:
        return {(entry.source, entry.approved) for entry in opened.entries()}


def test_clients_get_approved_text_but_see_nothing_else_and_leave_nothing(memory, tmp_path):
    script, settings = scripted(settings={"memory": str(memory)}, takes_instructions=True)
    with running(settings) as server:
        assert libre(server, LAMP).json() == {"translatedText": APPROVED}
        near = own(server, LAMP.replace("one hour", "two hours"))
        assert upload(server, "a.po", CATALOGUE).status_code == 200

        assert APPROVED not in near.text + repr(script.batches)
        calls = len(script.texts)
        server.service.tidy()
        libre(server, ANSWER)
        assert len(script.texts) == calls
        server.service.tidy()
        server.service.tidy()
        libre(server, ANSWER)
        assert len(script.texts) > calls, "it is forgotten within a minute"

    assert entries(memory) == {(LAMP, True)}
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"two hours" not in written
    assert b"tomorrow" not in written


def test_the_owner_can_keep_clients_text_but_never_as_a_persons(memory):
    script, settings = scripted(settings={"memory": str(memory)})
    for _ in range(2):
        with running(settings, store_text=True) as server:
            answer = upload(server, "a.po", CATALOGUE).json()
            assert GERMAN[ANSWER] in server.http.get(answer["url"]).text

    assert script.texts == [ANSWER]
    assert entries(memory) == {(LAMP, True), (ANSWER, False)}
    with running(replace(settings, no_memory=True)) as server:
        assert libre(server, LAMP).json() == {"translatedText": GERMAN[LAMP]}


def pairs(server):
    rows = server.http.get("/languages").json()
    return {f"{row['code']}>{target}" for row in rows for target in row["targets"]}


def test_a_fresh_machine_gets_one_pair_and_no_request_fetches_another(mock_hub, tiny):
    for source, target in [("en", "de"), ("fr", "en"), ("en", "fr")]:
        model = tiny("marian", source=source, target=target)
        mock_hub.publish(f"Helsinki-NLP/opus-mt-{source}-{target}", model)
    with running(Settings(), prepare=True) as server:
        asked = list(mock_hub.asked)

        assert pairs(server) == {"en>de"}
        assert libre(server, LAMP).status_code == 200
        for refused in (
            libre(server, LAMP, target="fr"),
            upload(server, "a.txt", LAMP, target="fr"),
        ):
            assert refused.status_code == 400
            assert "dragoman models fetch --from en --to fr" in refused.text
        assert mock_hub.asked == asked

    with running(Settings(source="fr", targets=("en",)), prepare=True) as server:
        asked = list(mock_hub.asked)

        assert pairs(server) == {"en>de", "fr>en", "fr>de"}
        assert libre(server, "La lampe est allumée.", source="fr").status_code == 200
        assert mock_hub.asked == asked


def test_it_still_starts_where_no_model_can_be_had(mock_hub):
    with running(Settings(), prepare=True) as server:
        assert pairs(server) == set()
        assert server.http.get("/frontend/settings").status_code == 200
        assert "no installed model" in libre(server, LAMP, source="auto").text


@pytest.mark.parametrize(
    ("settings", "with_encoder", "is_fetched"),
    [
        ({}, False, False),
        ({}, True, True),
        ({"effort": "best"}, False, True),
        ({"effort": "best", "judge": "basic"}, False, False),
        ({"engines": ("deepl",)}, False, True),
        ({"engines": ("deepl",), "effort": "fast"}, False, False),
    ],
)
def test_the_encoder_is_fetched_before_listening_only_where_it_is_wanted(
    mock_hub, tiny, monkeypatch, caplog, settings, with_encoder, is_fetched
):
    monkeypatch.setenv("DEEPL_AUTH_KEY", "key:fx")
    mock_hub.publish("Helsinki-NLP/opus-mt-en-de", tiny("marian", source="en", target="de"))

    with closing(Service(Settings(**settings))) as service:
        service.prepare(with_encoder)

    assert ("LaBSE" in str(mock_hub.asked)) == is_fetched
    # This hub does not have it, which must not keep the server from starting.
    assert ("is not ready" in caplog.text) == is_fetched

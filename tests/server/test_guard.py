"""Who may use the server."""

import socket
import urllib.error
import urllib.request

import pytest
from fastapi import APIRouter
from fixtures_server import running, serving
from scripted import LAMP
from server_support import libre, scripted

from dragoman.errors import UsageError
from dragoman.server.access import Access, Limits


def test_another_sites_page_can_neither_spend_nor_read(plug_in):
    script, settings = scripted()
    form = {"q": LAMP, "source": "en", "target": "de"}
    with running(settings, origins=("https://shop.example",)) as server:
        port = server.url.rpartition(":")[2]
        for headers in [
            {"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"},
            {"Host": "localhost.rebound.example"},
            {"Host": "rebound.example@localhost"},
            {"Origin": "https://other.example"},
            {"Origin": "https://shop.example.other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
        ]:
            for answer in (
                server.http.post("/translate", data=form, headers=headers),
                server.http.get("/metrics", headers=headers),
            ):
                assert answer.status_code == 403, headers
                assert "access-control-allow-origin" not in answer.headers
        assert script.batches == []

        for headers in [{"Origin": server.url}, {"Host": f"LocalHost:{port}"}, {"Host": "[::1]"}]:
            assert server.http.post("/translate", data=form, headers=headers).status_code == 200
        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
        page = server.http.get("/", headers=link)
        assert "default-src 'self'" in page.headers["content-security-policy"]
        assert page.headers["content-type"].startswith("text/html")
        guest = {"Origin": "https://shop.example"}
        for answer in (
            server.http.options("/translate", headers=guest),
            server.http.post("/translate", data=form, headers=guest),
        ):
            assert answer.is_success
            assert answer.headers["access-control-allow-origin"] == "https://shop.example"


def test_every_route_needs_the_key_but_those_that_hold_no_text(plug_in):
    script, settings = scripted()
    added = APIRouter()
    added.get("/api/v1/added")(lambda: "private")
    with running(settings, {"review": added}, keys=("first", "second")) as server:
        paths = server.http.get("/openapi.json").json()["paths"]
        assert server.http.get("/api/v1/added").json() == "private"
        assert libre(server, "1", api_key="a stale one, beside a good header").status_code == 200
        keyless = set()
        server.http.headers["Authorization"] = "Bearer firs"
        assert libre(server, "1", api_key="second").status_code == 200
        for path, methods in paths.items():
            for method in methods:
                answer = server.http.request(method, path, json={"api_key": "é"})
                if answer.status_code not in (401, 403):
                    keyless.add(path)

    assert keyless == {
        *("/health", "/api/v1/info", "/languages", "/frontend/settings", "/download_file/{name}")
    }
    assert script.batches == []


@pytest.mark.parametrize(
    "open_to", [{"host": "0.0.0.0"}, {"host": ""}, {"host": "::"}, {"hosts": ("mt.example",)}]
)
def test_any_address_but_loopback_needs_a_key(open_to):
    with pytest.raises(UsageError, match="needs a key"):
        Access(**open_to)


def test_a_server_for_the_network_knows_its_addresses_and_its_given_names():
    access = Access("0.0.0.0", keys=("k",), hosts=("https://MT.example/",))

    for name in ("192.0.2.7:5000", "[2001:db8::1]", "mt.example:443", socket.gethostname()):
        assert access.knows_host(name)
    assert not any(map(access.knows_host, ("rebound.example", "", "mt.example.other.example")))
    assert not Access().knows_host("192.0.2.7")


def test_the_command_refuses_what_it_cannot_do(command, tmp_path):
    (tmp_path / "keys").write_text("# none yet\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command("serve", "--port", taken.getsockname()[1]).refused(1, "cannot listen")
    command("serve", "--host", "0.0.0.0").refused(2, "DRAGOMAN_API_KEY")
    command("serve", "--key-file", "keys").refused(2, "holds no key")


def test_keys_are_read_as_windows_saves_them(plug_in, tmp_path):
    (tmp_path / "keys").write_text("# Weblate\r\n first \r\nsecond\r\n", encoding="utf-16")
    options = "--engine", "scripted:x", "--judge", "basic", "--key-file", "keys"
    with serving("serve", *options) as server:
        answers = [libre(server, "1", api_key=key) for key in ("first", "second", "# Weblate")]

    assert [answer.status_code for answer in answers] == [200, 200, 403]


def test_the_rate_limit_spares_health():
    with running(limits=Limits(requests_a_minute=3)) as server:
        answers = [server.http.get("/api/v1/info") for _ in range(4)]

        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert 1 <= int(answers[-1].headers["retry-after"]) <= 20
        assert server.http.get("/health").json() == {"status": "ok"}


def test_a_body_over_the_limit_is_refused_however_it_is_sent(plug_in):
    with running(scripted()[1], limits=Limits(body_bytes=1000)) as server:
        for path in ("/translate", "/api/v1/translate", "/v2/translate"):
            chunked = server.http.post(path, content=iter([b"a" * 600] * 2))
            assert "limit of 1,000 bytes" in chunked.text
            assert chunked.status_code == (400 if path == "/translate" else 413)
        # urllib closes the connection, and reads nothing until it has sent everything.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with pytest.raises(urllib.error.HTTPError, match="413"):
            opener.open(f"{server.url}/v2/translate", b"a" * 20_000_000)

"""The server against its own OpenAPI description, with requests that schemathesis makes up."""

import pytest
import schemathesis
from fixtures_server import running
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from mutations import NAMES, damaged_sample, randoms
from project_files import project  # noqa: F401
from review_support import desk_of, shop
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from scripted import LAMP
from server_support import scripted, upload
from study_material import stored

from benchmarks.instant import german
from dragoman.server.review_api import review_api
from dragoman.server.studies_api import studies_api
from dragoman.techniques import advice

KEY = "secret"
AS_DESCRIBED = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# No schema can say which languages, segments and raters there are, so few requests would get far.
KNOWN = {
    "/api/v1/review": {"file": "de.json", "target": "de", "id": "lamp", "source": LAMP},
    "/api/v1/studies": {"rater": "Ada"},
    "/": {"source": "en", "target": "de", "source_lang": "en", "target_lang": "de"},
}


@pytest.fixture
def server(project, monkeypatch):  # noqa: F811
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(advice, "can_advise", lambda *languages: False)
    shop(project)
    study = stored("direct")
    study.join("Ada")
    with desk_of(project) as desk:
        parts = {"review": review_api(desk), "rate": studies_api(study)}
        _, given = scripted(lambda request: german(request.text), {"no_memory": True})
        with running(given, parts, keys=(KEY,)) as served:
            yield served


def described(server):
    return schemathesis.openapi.from_dict(server.http.get("/openapi.json").json())


def statuses_of(operation, server):
    """What it answers to valid and invalid requests, each of which is checked."""
    known = next(values for path, values in KNOWN.items() if operation.path.startswith(path))
    modes = GenerationMode if operation.body else [GenerationMode.POSITIVE]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes)
    examples, statuses = settings().max_examples // (10 if operation.body else 50), set()

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=[*HealthCheck])
    @given(cases, st.sampled_from([KEY] * 9 + ["wrong"]))
    def send(case, key):
        if isinstance(case.body, dict):
            case.body |= {k: v for k, v in known.items() if isinstance(case.body.get(k), str)}
        response = case.call(server.url, headers={"Authorization": f"Bearer {key}"})
        case.validate_response(response, checks=AS_DESCRIBED)
        statuses.add(response.status_code)

    send()
    return statuses


def test_every_route_answers_as_it_is_described(server):
    operations = (result.ok() for result in described(server).get_all_operations())
    reached = {each.path for each in operations if 200 in statuses_of(each, server)}
    assert reached >= {"/api/v1/translate", "/api/v1/review/save", "/api/v1/studies/current/tasks"}


def test_a_damaged_upload_is_translated_or_refused(server):
    for name in NAMES:
        for random in randoms(0.03):
            answer = upload(server, name, damaged_sample(name, random))
            assert answer.status_code in (200, 400), (name, answer.text)


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("post", "/api/v1/review/segment", dict.fromkeys(KNOWN["/api/v1/review"], "gone"), 404),
        ("post", "/api/v1/review/save", {}, 400),
        ("post", "/api/v1/review/discard", {"number": True}, 400),
        ("post", "/api/v1/studies/current/raters", {"rater": ""}, 400),
        ("post", "/api/v1/review/export", {"format": "xlf"}, 200),
        ("get", "/api/v1/review/choices", None, 200),
        ("get", "/metrics", None, 200),
    ],
)
def test_refusals_and_downloads_are_described(server, method, path, body, status):
    answer = server.http.request(method, path, json=body)
    responses = server.http.get("/openapi.json").json()["paths"][path][method]["responses"]
    assert answer.status_code == status
    assert answer.headers["content-type"].partition(";")[0] in responses[str(status)]["content"]

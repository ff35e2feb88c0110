"""A chat-completions server.

with ChatServer(lambda call: GERMAN[call.text], delay=0.5) as server:
    os.environ.update(server.environment)
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from mocks.server import MockServer, Received, Reply


@dataclass(frozen=True)
class Call:
    """A request, read as the openai engine writes it. A part that was not sent is empty."""

    body: dict[str, Any]

    @property
    def system(self) -> str:
        return self.body["messages"][0]["content"]

    @property
    def user(self) -> str:
        return self.body["messages"][-1]["content"]

    @property
    def text(self) -> str:
        return self._part("source")

    @property
    def context(self) -> str:
        return self._part("context")

    @property
    def nearby(self) -> str:
        return self._part("nearby")

    @property
    def examples(self) -> str:
        return self._part("examples")

    @property
    def glossary(self) -> str:
        return self._part("glossary")

    @property
    def analysis(self) -> str:
        return self._part("analysis")

    @property
    def question(self) -> str:
        return self.system.partition("\nQuestion: ")[2]

    @property
    def cap(self) -> int | None:
        return self.body.get("max_tokens", self.body.get("max_completion_tokens"))

    def _part(self, name: str) -> str:
        found = re.search(rf"^<({name}\d*)>\n(.*?)\n</\1>$", self.user, re.DOTALL | re.MULTILINE)
        return found[2] if found else ""


def completion(
    content: Any, finish_reason: str | None = "stop", tokens: int = 5, **message: Any
) -> Reply:
    """An answer. `message` adds fields such as `refusal` or `reasoning_content`."""
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 20, "completion_tokens": tokens, "total_tokens": 20 + tokens}
    return Reply(body={"object": "chat.completion", "choices": [choice], "usage": usage})


def error(
    status: int,
    message: str = "Something went wrong.",
    code: str | None = None,
    *,
    kind: str = "invalid_request_error",
    param: str | None = None,
    headers: dict[str, str] | None = None,
) -> Reply:
    details = {"message": message, "type": kind, "param": param, "code": code}
    return Reply(status, {"error": details}, headers or {})


QUOTA_SPENT = error(429, "No credit is left.", "insufficient_quota", kind="insufficient_quota")


def shout(call: Call) -> str:
    return "It is a plain, everyday text." if call.question else call.text.upper()


class ChatServer(MockServer):
    """`answer` gives the content, or a whole `Reply`. With `key=None`, any key or none will do.

    With `reasoning_tokens`, it is a reasoning model: it refuses `max_tokens` and a temperature,
    and spends that much of the cap before it writes anything.
    """

    def __init__(
        self,
        answer: Callable[[Call], str | Reply] = shout,
        *,
        models: Collection[str] | None = None,
        reasoning_tokens: int = 0,
        **script: Any,
    ) -> None:
        super().__init__(**script)
        self.answer = answer
        self.models = models
        self.reasoning_tokens = reasoning_tokens

    @property
    def environment(self) -> dict[str, str]:
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key or ""}

    @property
    def calls(self) -> list[Call]:
        return [Call(request.json) for request in self.requests]

    def respond(self, request: Received) -> Reply:
        call = Call(request.json)
        if rejection := self._check_access(request) or self._check_parameters(call.body):
            return rejection
        if call.cap is not None and call.cap <= self.reasoning_tokens:
            return completion(None, "length", call.cap)
        answer = self.answer(call)
        return answer if isinstance(answer, Reply) else completion(answer)

    def _check_access(self, request: Received) -> Reply | None:
        if re.fullmatch(r"/openai/deployments/[^/]+/chat/completions", request.path):
            if "api-version" not in request.query:
                return error(404, "Resource not found", "404")
            given = request.headers.get("api-key", "")
        elif request.path in ("/v1/chat/completions", "/openai/v1/chat/completions"):
            given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        else:
            return error(404, "Unknown address.")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        return None

    def _check_parameters(self, body: dict[str, Any]) -> Reply | None:
        if self.models is not None and body["model"] not in self.models:
            return error(404, f"The model {body['model']} does not exist.", "model_not_found")
        if not 0 <= body.get("temperature", 1) <= 2:
            return error(400, "Invalid 'temperature'.", "invalid_value", param="temperature")
        if not 0 <= body.get("seed", 0) < 2**32:
            return error(400, "The number is out of range.", "invalid_value")
        if self.reasoning_tokens and "max_tokens" in body:
            message = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return error(400, message, "unsupported_parameter", param="max_tokens")
        if self.reasoning_tokens and body.get("temperature", 1) != 1:
            message = "Only the default value is supported."
            return error(400, message, "unsupported_value", param="temperature")
        return None

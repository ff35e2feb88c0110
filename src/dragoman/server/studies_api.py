"""The routes behind the Rate tab. Nothing that they answer names a system."""

from dataclasses import asdict
from hashlib import sha256
from typing import Any

from fastapi import APIRouter

from dragoman.server.refusals import Refusal
from dragoman.server.shapes import Shape, failures
from dragoman.studies.store import AlreadyAnsweredError, Store
from dragoman.studies.tasks import shown


class Rater(Shape):
    rater: str


class Place(Rater):
    position: int


class Answered(Place):
    answer: dict[str, Any]
    amending: bool = False


def studies_api(store: Store) -> APIRouter:
    router = APIRouter(prefix="/api/v1/studies", tags=["Studies"], responses=failures(401, 502))
    study = store.study
    # A browser keeps drafts under this, so that two studies on one port do not mix.
    identity = sha256(study.to_json().encode()).hexdigest()[:16]

    @router.get("/current")
    def describe_study() -> dict[str, str]:
        """The study that this server holds."""
        languages = {"source": study.source, "target": study.target}
        return {"id": identity, "title": study.title, "kind": study.kind, **languages}

    @router.post("/current/raters")
    def join_study(body: Rater) -> dict[str, Any]:
        """Start under a name, or go on where it stopped."""
        return asdict(store.join(body.rater))

    @router.post("/current/tasks")
    def show_task(body: Place) -> dict[str, Any]:
        """A rater's next task, or an earlier one with its answer."""
        task, answer = store.task(body.rater, body.position)
        return shown(study, task) | {"position": body.position, "answer": answer}

    @router.post("/current/answers", responses=failures(409))
    def answer_task(body: Answered) -> dict[str, Any]:
        """409 if the task has another answer, unless this one is `amending` it."""
        try:
            return asdict(store.answer(body.rater, body.position, body.answer, body.amending))
        except AlreadyAnsweredError as error:
            raise Refusal(409, str(error)) from error

    return router

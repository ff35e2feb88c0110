"""Rows of recorded translations, and what `replay` and `score` say of each."""

from typing import Any

from dragoman.decision import Candidate, Decision, Verdict
from dragoman.formats.rows import Row
from dragoman.judge.base import Case
from dragoman.protection.codes import with_codes
from dragoman.runs.report import report_row
from dragoman.segment import Segment

# Consensus compares every two candidates, in every round.
MAX_CANDIDATES = 100


def recorded_case(row: Row) -> Case:
    texts = row.texts("candidates")
    if len(texts) > MAX_CANDIDATES:
        raise row.error(f"more than {MAX_CANDIDATES} candidates")
    return _case(row, texts)


def scored_case(row: Row) -> Case:
    return _case(row, {"": row.text("translation")})


def replay_row(decision: Decision) -> dict[str, Any]:
    """A report's row, so that `explain` reads it. It names a choice even if all fail a check."""
    row = report_row(decision, file="")
    del row["file"]
    return {"choice": None, "asked": None, **row} | {
        "choice": decision.choice or decision.least_bad
    }


def score_row(verdict: Verdict) -> dict[str, Any]:
    reasons = [fault.reason for fault in verdict.faults]
    return {"score": round(verdict.score, 6), "needs_review": bool(reasons), "reasons": reasons}


def _case(row: Row, texts: dict[str, str]) -> Case:
    segment = with_codes(Segment(row.text("source"), id=str(row.number)))
    candidates = tuple(Candidate(name, text, engine=name) for name, text in texts.items())
    given = row.fields.get("references")
    references = tuple(r for r in given if isinstance(r, str)) if isinstance(given, list) else ()
    return Case(segment, *row.pair(), candidates, references=references)

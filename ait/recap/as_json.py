"""A recap in the shape that `ait recap --json` prints."""

from msgspec.structs import asdict

from ait.capture.repo.readiness import Readiness
from ait.concerns import Concern
from ait.facts.turns import Turn
from ait.recap.values import AgentRecap

_OF_A_CONCERN = ("check", "priority", "region", "body", "line", "evidence", "turn")


def as_json(recap: AgentRecap) -> dict[str, object]:
    return {
        "agent": recap.agent,
        "host": recap.host or None,
        "pane": recap.pane,
        "state": {"done": "idle", "suspended": "unknown"}.get(recap.state, recap.state) or None,
        "detail": recap.detail,
        "cwd": recap.cwd_id,
        "project": recap.project,
        "branch": recap.branch,
        "transcript": recap.transcript_id,
        "tests": recap.tests.status if recap.tests else None,
        "asks": recap.asks or None,
        "unread": bool(recap.unread_id),
        "concerns": [concern_as_json(concern) | {"status": concern.status} for concern in recap.concerns],
        "overlaps": [overlap.path for overlap in recap.overlaps],
        "merge": _merge(recap.merge) if recap.merge else None,
        "seconds_blocked": round(sum(recap.seconds_blocked)),
        "tokens": recap.tokens or None,
        "cost": recap.cost,
        "problem": recap.problem or None,
        "turns": [_turn(*each) for each in zip(recap.turns, recap.seconds_blocked, strict=True)],
    }


def _turn(turn: Turn, blocked: float) -> dict[str, object]:
    return {
        **{name: getattr(turn, name) for name in ("number", "line", "began", "ended", "ending", "prompt", "closing")},
        "asks": turn.asks or None,
        "files": [file.path for file in turn.files],
        "edits": turn.files,
        "tests": turn.tests.status,
        "runs": turn.runs,
        "git": turn.git,
        "concerns": [concern_as_json(concern) for concern in turn.concerns],
        "seconds_blocked": round(blocked),
        "tokens": turn.tokens or None,
        "cost": turn.cost,
    }


def concern_as_json(concern: Concern) -> dict[str, object]:
    return {name: getattr(concern, name) for name in _OF_A_CONCERN}


def _merge(merge: Readiness) -> dict[str, object]:
    base = merge.base
    counts = {"base": base and base.name, "ahead": base and base.ahead, "behind": base and base.behind}
    return asdict(merge) | counts | {"problem": merge.problem or None}

"""The recap of a transcript file, with no record."""

from ait.capture.agent import Agent
from ait.capture.transcript import reading
from ait.checks import Checker
from ait.privacy.known import known_secrets
from ait.recap.turns import is_in_period, masked
from ait.recap.values import AgentRecap
from ait.record.intake import overview_of


def of_file(file: str, since: float | None) -> AgentRecap:
    """It reads only that file, and writes nothing."""
    session, checker = reading.open_file(file), Checker.at("")
    turns = checker.feed(reading.events(session))
    latest = checker.latest_turn(turn_over=True)
    concerns, overview = tuple(checker.concerns(turn_over=True)), overview_of(checker, latest)
    shown = tuple(turn for turn in (*turns, latest) if turn and is_in_period(turn, since))
    recap = AgentRecap(
        session.agent,
        shown,
        project=checker.facts.root.rpartition("/")[2],
        cwd_id=checker.facts.root,
        transcript_id=session.path,
        tests=overview.tests,
        failing=overview.failing,
        files=overview.files,
        asks=overview.asks,
        concerns=concerns,
        seconds_blocked=tuple(turn.seconds_asking for turn in shown),
        problem=" ".join(overview.problems),
    )
    return masked(recap, known_secrets(Agent("", session.agent, "")))

"""The turns of a recap: those of a record that are in its period."""

import json
import math
from collections.abc import Collection, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from ait.facts.turns import Turn
from ait.privacy import at_rest
from ait.recap.values import AgentRecap
from ait.store import Store

Span = tuple[float, float]


def with_turns(store: Store, recap: AgentRecap, key: str, since: float | None, waiting: Span | None) -> AgentRecap:
    """`waiting` is the wait that goes on now. Concerns that the user has rejected are left out."""
    turns = store.records.turns(recap.conversation_id)
    rejected = {concern.key for concern in store.advice(key, latest=0).rejected if concern.check}
    rejected -= {concern.key for concern in recap.concerns}
    waits = _merged([*store.attention.waits(recap.conversation_id), *filter(None, [waiting])])
    is_busy = recap.state in ("working", "waiting")
    shown, blocked = [], []
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if is_in_period(turn, since) or (is_busy and following is None):
            shown.append(replace(turn, concerns=tuple(c for c in turn.concerns if c.key not in rejected)))
            # A question is in both, so their sum would count it twice.
            blocked.append(max(turn.seconds_asking, _seconds_in(turn, following, waits)))
    return replace(recap, turns=tuple(shown), seconds_blocked=tuple(blocked))


def masked(recap: AgentRecap, known: Collection[str]) -> AgentRecap:
    return msgspec.convert(at_rest.masked(recap, known), AgentRecap)


def masked_again(recap: AgentRecap, known: Collection[str]) -> AgentRecap:
    """Its turns were masked when they were stored, so only a secret that has become known since can be in them."""
    stored = msgspec.json.encode(recap.turns)
    if any(json.dumps(secret, ensure_ascii=False)[1:-1].encode(errors="replace") in stored for secret in known):
        return masked(recap, known)
    return replace(masked(replace(recap, turns=()), known), turns=recap.turns)


def is_in_period(turn: Turn, since: float | None) -> bool:
    last_known = turn.ended or turn.began
    return since is None or last_known is None or last_known >= since


def _seconds_in(turn: Turn, following: Turn | None, waits: Sequence[Span]) -> float:
    if turn.began is None:
        return 0
    end = turn.ended or (following.began if following else None) or math.inf
    return sum(max(0, min(end, ended) - max(turn.began, began)) for began, ended in waits)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for began, ended in sorted(spans):
        if merged and began <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(ended, merged[-1][1]))
        else:
            merged.append((began, ended))
    return merged

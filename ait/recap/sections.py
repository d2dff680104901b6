"""The order of a recap. Each section is worded only when it is shown, since there may be thousands."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ait.recap import lines
from ait.recap.lines import Line
from ait.recap.values import AgentRecap, Recap
from ait.text import counted


class Section(Struct, frozen=True):
    lines: Callable[[], Iterable[Line]]
    place: str = ""
    """Such as `turn 3 of 7`."""
    follows_on: bool = False
    """No blank line comes before it."""
    is_stop: bool = False
    """Skipping stops here: at each agent, or at each turn where there is one agent."""


def sections(recap: Recap, *, from_the_top: bool) -> list[Section]:
    """What matters most goes where the reader begins: at the top of a pager, and at the end of a command's output."""
    if len(recap.agents) == 1:
        return list(_of_agent(recap.agents[0], "", from_the_top))
    place = counted(len(recap.agents), "agent")
    summary = [Section(partial(lines.opening, recap), place, is_stop=True)]
    summary += (Section(partial(lines.in_brief, agent), place, follows_on=True) for agent in recap.agents)
    blocks = [summary] + [
        list(_of_agent(agent, f"agent {number} of {len(recap.agents)}", from_the_top))
        for number, agent in enumerate(recap.agents, 1)
        if agent.turns
    ]
    return [section for block in (blocks if from_the_top else blocks[::-1]) for section in block]


def all_lines(recap: Recap) -> Iterator[Line]:
    """For a command's output."""
    for index, section in enumerate(sections(recap, from_the_top=False)):
        yield from [Line()] * (index > 0 and not section.follows_on)
        yield from section.lines()


def _of_agent(agent: AgentRecap, place: str, from_the_top: bool) -> Iterator[Section]:
    standing = {concern.key for concern in agent.concerns}
    turns = list(agent.turns)
    if turns:  # The latest is right beside the list of what stands, and need not repeat it.
        turns[-1] = replace(turns[-1], concerns=tuple(c for c in turns[-1].concerns if c.key not in standing))
    parts = [
        Section(
            partial(lines.of_turn, turn, blocked, standing),
            place or f"turn {turn.number} of {turns[-1].number}",
            is_stop=not place,
        )
        for turn, blocked in zip(turns, agent.seconds_blocked, strict=True)
    ]
    top = place or counted(len(turns), "turn")
    parts.append(Section(partial(lines.as_it_stands, agent), top))
    first, *rest = parts[::-1] if from_the_top else parts
    yield from (Section(partial(lines.heading, agent), top, is_stop=True), replace(first, follows_on=True), *rest)

"""Finds the agent in whose prompt a command such as `!ait shadow` was typed."""

import os
from contextlib import suppress

from msgspec.structs import replace

from ait.capture import plugins, processes
from ait.capture.agent import Agent, State, Verdict
from ait.capture.panes import binding, listing
from ait.capture.tracking.survey import survey
from ait.config import Settings
from ait.errors import AitError
from ait.tmux.server import Tmux


def calling_agent(agents: list[Agent]) -> Agent:
    agents = [agent for agent in agents if not agent.suspended]
    if named := _named_sessions():
        candidates = [agent for agent in agents if agent.session_id in named.values()] or [
            agent for agent in agents if agent.name in named and not agent.session and agent.cwd == os.getcwd()
        ]
    else:
        own = binding.own_pane([agent.pane for agent in agents])
        candidates = [agent for agent in agents if _started_us(agent)] or [
            agent for agent in agents if agent.pane is own
        ]
    if len(candidates) != 1:
        raise AitError("Cannot tell for sure which agent this was typed in. Name its pane with --pane; see `ait ls`.")
    return candidates[0]


def pane_meant(tmux: Tmux, settings: Settings) -> tuple[str, str]:
    """By a command that names none: the agent that this shadow follows, else the one in whose pane we run."""
    with suppress(AitError):
        own = binding.own_pane(listing.list_panes(tmux))
        if not (own and own.shadow_target):
            agents = survey(tmux, settings)
            # At the shell of a pane whose agent is suspended, there is no other that could be meant.
            here = [agent for agent in agents if own and agent.pane.id == own.id and agent.suspended]
            return (here[0] if here and not _named_sessions() else calling_agent(agents)).pane.id, ""
    return binding.followed(tmux)


def awaiting_review(agent: Agent) -> Agent:
    """If the agent ran us, its open turn ends in this command, which must not pass for a dialog or a hang."""
    ran_us = _started_us(agent) or _named_sessions().get(agent.name) == agent.session_id
    if not ran_us or agent.verdict.state not in (State.WORKING, State.WAITING):
        return agent
    detail = "It waits for this review, so its `ait review` has no result yet and its turn has no closing words."
    return replace(agent, verdict=Verdict(State.WORKING, detail, "caller"))


def leave_agent_environment(agent: Agent) -> None:
    """If the agent ran us, go back to the environment that the user started it with.

    Agents add a repository's `.env` and settings to their commands' environment, and those may not choose a model.
    """
    if agent.process and (_started_us(agent) or _named_sessions()):
        # The leader of its process group is what the user's shell ran; the agent may be a relaunch with more added.
        with suppress(ProcessLookupError):
            if original := processes.environ(os.getpgid(agent.process.pid)):
                os.environ.clear()
                os.environ.update(original)
                return
        raise AitError("Cannot read the agent's environment. Press e in `ait monitor` instead.")


def _named_sessions() -> dict[str, str]:
    """By agent, the session that our environment names. Where there is one, our pane and our parent mislead."""
    variables = {name: profile.session_variable for name, profile in plugins.profiles().items()}
    return {name: session for name, variable in variables.items() if (session := os.environ.get(variable))}


def _started_us(agent: Agent) -> bool:
    return agent.process is not None and os.getpid() in processes.descendants(agent.process.pid)

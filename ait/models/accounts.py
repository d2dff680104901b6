"""Which executable, login and endpoint an agent CLI runs with."""

import os
import shutil
from pathlib import Path

from ait.capture import plugins, processes
from ait.capture.agent import Agent
from ait.capture.panes import programs
from ait.capture.processes import Process
from ait.config import nearest
from ait.models.faults import Fault, ModelError
from ait.models.invocation import Account, CliCommands, ShadowCommand, options

_TAIL_BYTES = 1 << 20


def supported() -> list[str]:
    return list(plugins.parts("commands", CliCommands))


def installed() -> list[str]:
    return [name for name in supported() if _on_path(name, os.environ.get("PATH", ""))]


def shadow_commands() -> dict[str, ShadowCommand]:
    return plugins.parts("shadow", ShadowCommand)


def commands(cli: str) -> CliCommands:
    if (part := plugins.part(cli, "commands", CliCommands)) is None:
        hint = f"Did you mean {nearest(cli, supported())!r}? It can run {', '.join(supported())}."
        raise ModelError(Fault.MISSING, f"ait cannot run {cli!r} as a model. {hint}")
    return part


def followed(agent: Agent) -> Account | None:
    """The followed agent's own account. None if it runs on another machine, is out of sight, or has ended."""
    process = _readable(agent)
    if process is None or not (env := processes.environ(process.pid)) or not processes.alive(process):
        return None
    part = commands(agent.name)
    running = programs.program(process)
    arguments = running.arguments if running else ()
    if any(word.partition("=")[0] in part.remote for word in arguments):
        return None
    flags = options(arguments, part.options, part.switches, part.lists)
    env.pop("NODE_CHANNEL_FD", None)  # Its line to its own launcher. A Node program that inherits the number crashes.
    # The CLI will run in another folder, where a relative path to its settings would lead nowhere.
    env |= {name: str(Path(agent.cwd, value)) for name, value in env.items() if _names_a_path(name, value, agent)}
    return Account(_program(agent, process) or _installed(agent.name, env), env, flags, agent.cwd)


def account_for(cli: str, agent: Agent) -> Account:
    """The followed agent's account if it runs that CLI, else the one that the user's shell would use."""
    commands(cli)
    env = dict(os.environ)
    return (followed(agent) if cli == agent.name else None) or Account(_installed(cli, env), env)


def model_in_use(cli: str, agent: Agent) -> str:
    """The followed session's model, where the CLI's own default might be another vendor's. Else empty."""
    if cli != agent.name or agent.session is None or not commands(cli).spans_vendors:
        return ""
    from ait.capture.transcript import reading
    from ait.capture.transcript.progress import Progress

    progress = Progress()
    progress.feed(reading.events(agent.session, _TAIL_BYTES))
    return progress.model


def _readable(agent: Agent) -> Process | None:
    """The agent's process, or if its environment is hidden, the same CLI's launcher right above it.

    No other ancestor will do: a shell or a wrapper shows what it started with, and not what it exported since.
    """
    if agent.process is None or processes.environ(agent.process.pid):
        return agent.process
    above = next(map(processes.process, processes.ancestors(agent.process.pid)), None)
    if above is None or programs.name_of(above.exe) not in programs.JAVASCRIPT:
        return None
    running = programs.program(above)
    return above if running and programs.agent_of(above, running, plugins.profiles()) == agent.name else None


def _names_a_path(name: str, value: str, agent: Agent) -> bool:
    looks_it = value and name.endswith(("_HOME", "_DIR", "_CONFIG", "_CREDENTIALS", "_FILE"))
    return bool(looks_it) and os.path.exists(os.path.join(agent.cwd, value))


def _program(agent: Agent, process: Process) -> tuple[str, ...] | None:
    """The words that started the process. None if it has hidden them, or an update has removed the file."""
    running = programs.program(process)
    if running is None or programs.agent_of(process, running, plugins.profiles()) != agent.name:
        return None
    words = (process.exe, str(Path(agent.cwd, running.path))) if running.is_script else (process.exe,)
    # A script that has set its process title leaves only its interpreter in sight.
    hidden = programs.name_of(words[-1]) in programs.JAVASCRIPT or agent.name not in words[-1].lower()
    return words if all(map(os.path.isfile, words)) and not hidden else None


def _on_path(cli: str, path: str) -> str | None:
    # A relative entry would let the repository supply the command.
    return shutil.which(cli, path=os.pathsep.join(filter(os.path.isabs, path.split(os.pathsep))))


def _installed(cli: str, env: dict[str, str]) -> tuple[str, ...]:
    if program := _on_path(cli, env.get("PATH", "")):
        return (program,)
    raise ModelError(Fault.MISSING, f"`{cli}` is not on the PATH.")

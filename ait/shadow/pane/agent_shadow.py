"""The command line of a full coding agent that acts as a shadow."""

import os
import shlex
import sys
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.models import accounts
from ait.models.invocation import SHADOW_COMMANDS, Launch, Shadowing, put

__all__ = ["Launch", "command", "installed"]

OPENING = "Review the agent that you follow."
_OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM")
_OF_AIT = (*_OF_THE_PANE, "PATH", "HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "PYTHONPATH")


def installed() -> list[str]:
    return [cli for cli in accounts.installed() if cli in accounts.shadow_commands()]


def command(cli: str, model: str | None, agent: Agent, instructions: str, scratch: Path) -> Launch:
    """Call it in the shadow's pane. `scratch` is an empty private folder that lasts as long as the shadow."""
    account = accounts.account_for(cli, agent)
    scratch = scratch.resolve()
    ait = Path(put(scratch / "bin/ait", _ait_script(), executable=True))
    env = account.env | {name: os.environ[name] for name in _OF_THE_PANE if name in os.environ}
    env |= {"AIT_ROLE": "shadow", "PATH": f"{ait.parent}{os.pathsep}{env.get('PATH', os.defpath)}"}
    instructions += f"\n\nThe followed agent works in {agent.cwd}.\n"
    job = Shadowing(instructions, OPENING, agent.cwd, scratch, ait)
    model = model or accounts.model_in_use(cli, agent)
    launch = accounts.shadow_commands()[cli].launch(replace(account, env=env), model, job)
    return replace(launch, env=launch.env | {"PWD": launch.cwd})


def _ait_script() -> str:
    """The shadow's `ait`: this installation, whatever else has that name, and only its two reading commands.

    It carries its own variables, because a CLI may filter those of the commands that it runs.
    """
    variables = [f"{name}={value}" for name, value in os.environ.items() if name in _OF_AIT or name.startswith("AIT_")]
    return f"""#!/bin/sh
case "ait $1" in {"|".join(map(shlex.quote, SHADOW_COMMANDS))})
    exec {shlex.join(["/usr/bin/env", *variables, sys.executable, "-P", "-m", "ait"])} "$@"
esac
echo "A shadow can run only: {", ".join(SHADOW_COMMANDS)}." >&2
exit 2
"""

"""The command line of a full coding agent that acts as a shadow."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ait import models
from ait.capture import plugins
from ait.capture.agent import Agent
from ait.config import Settings
from ait.errors import AitError
from ait.models import accounts, versions
from ait.models.invocation import Account, Launch, ShadowCommand, Shadowing
from ait.privacy.masking import mask
from ait.shadow import skills
from ait.shadow.pane import handoff
from ait.shadow.pane.handoff import Handoff

OPENING = "Review the agent that you follow."
_OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM")


def installed() -> list[str]:
    return [cli for cli in accounts.installed() if cli in accounts.shadow_commands()]


def obstacles(settings: Settings, agent: Agent) -> dict[str, str]:
    """For each installed CLI, why it cannot shadow this agent, or nothing. It asks some for their version."""
    clis = installed()
    with ThreadPoolExecutor() as pool:
        return dict(zip(clis, pool.map(partial(_obstacle, settings, agent), clis), strict=True))


def _obstacle(settings: Settings, agent: Agent, cli: str) -> str:
    try:
        # The chooser goes on to name a model, and with it the account.
        choice = models.resolve(replace(settings, model=f"cli/{cli}"), agent)
        assert choice and choice.account
        _check_version(cli, choice.account, accounts.shadow_commands()[cli])
    except AitError as error:
        return str(error)
    return ""


def command(order: Handoff, scratch: Path) -> Launch:
    """Call it in the shadow's pane. `scratch` is an empty private folder that lasts as long as the shadow."""
    assert order.cli
    cli, agent = plugins.named(order.cli), order.agent
    if cli in plugins.profiles() and cli not in accounts.shadow_commands():
        raise _not_held(plugins.label(cli))
    named = order.settings.model if (order.settings.model or "").partition(":")[0] == f"cli/{cli}" else None
    # Unless the user has named its account, the agent's own CLI must use the agent's own, as the default model does.
    choice = models.resolve(
        replace(order.settings, model=named or (None if cli == agent.name else f"cli/{cli}")), agent
    )
    assert choice and choice.account
    account, shadow = choice.account, accounts.shadow_commands()[choice.cli]
    _check_version(cli, account, shadow)
    env = account.env | {name: os.environ[name] for name in _OF_THE_PANE if name in os.environ} | {"AIT_ROLE": "shadow"}
    ready = scratch / "ready"
    server = [*_server(replace(order, cli=cli), scratch), str(ready)]
    job = Shadowing(_instructions(order), OPENING, agent.cwd, scratch, server, ready)
    launch = shadow.launch(replace(account, env=env), choice.model, job)
    return replace(launch, env=launch.env | {"PWD": launch.cwd})


def _check_version(cli: str, account: Account, shadow: ShadowCommand) -> None:
    """Another version may ignore the settings that take its tools away."""
    if not (shadow.needs or shadow.newest_major):
        return
    version = versions.installed(account)
    if words := versions.too_old(cli, version, shadow.needs):
        raise AitError(words)
    if version and shadow.newest_major and version[0] > shadow.newest_major:
        raise _not_held(f"{plugins.label(cli)} {version[0]}")


def _not_held(name: str) -> AitError:
    return AitError(f"{name} cannot be an agent shadow: ait cannot make it read only through ait. Use a panel shadow.")


def _instructions(order: Handoff) -> str:
    catalogue = skills.load(Path(order.agent.cwd))
    persona, review = catalogue.persona(order.settings.persona), catalogue.skill(skills.REVIEW)
    return mask("\n\n".join([persona.body, skills.passage("agent-shadow"), review.body]))


def _server(order: Handoff, scratch: Path) -> list[str]:
    """This installation, whatever else is called `ait`. Its variables go by file, since a CLI may filter them."""
    file = handoff.write(order).rename(scratch / "handoff.json")
    path = [f"PYTHONPATH={os.environ['PYTHONPATH']}"] if "PYTHONPATH" in os.environ else []
    # -P, or a folder named `ait` in the agent's repository would be run in place of ours.
    return ["/usr/bin/env", *path, sys.executable, "-P", "-m", "ait.cli.shadow_tools", str(file)]

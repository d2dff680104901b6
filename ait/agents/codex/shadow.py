"""Codex as a shadow."""

import re
from collections.abc import Iterator
from pathlib import Path

from ait.agents.codex.commands import COMMANDS, layers, toml, without_tools
from ait.models.deny_rules import anchored, strings
from ait.models.invocation import TOOL_SERVER, Account, Denies, Launch, ShadowCommand, Shadowing
from ait.models.project_settings import at, folders, read_or_empty

_MANAGED = ("/etc/codex/managed_config.toml", "/etc/codex/requirements.toml")
_START_SECONDS = 60


def _launch(account: Account, model: str, job: Shadowing) -> Launch:
    """`resume --last` looks only at sessions of the folder that it is run in, and this one's goes with it."""
    (project := job.scratch / "codex").mkdir()
    server = {
        "command": job.server[0],
        "args": job.server[1:],
        "enabled": True,
        "required": True,
        "startup_timeout_sec": _START_SECONDS,
        "omit_tools_from": ["deferred"],  # Or the model would have to look for them first.
        "default_tools_approval_mode": "approve",
    }
    settings: dict[str, object] = {
        "features.code_mode.excluded_tool_namespaces": ["functions"],
        "projects": {str(project): {"trust_level": "trusted"}},
        "project_root_markers": [],
        "history": {"persistence": "none"},
    }
    # Even read-only, its patch tool tells whether a file holds a guessed line. Only OpenAI's models are given it,
    # and it can be taken away only from among the tools that the JavaScript runner wraps.
    if re.match(r"gpt-\d|codex-|$", model or COMMANDS.own_model(account)):
        settings["features.code_mode_only"] = settings["features.code_mode.enabled"] = True
    argv = [
        *(*account.program, "--no-daemon"),
        *without_tools(account, model, job.instructions, job.scratch, {TOOL_SERVER: server}),
        *(f"--config={name}={toml(value)}" for name, value in settings.items()),
        job.opening,
    ]
    return Launch(argv, account.env, str(project))


def _deny_rules(account: Account, root: Path) -> Iterator[Denies]:
    """Those of every permission profile, since the user can switch between them."""
    files = [*map(Path, _MANAGED), *(top / ".codex/config.toml" for top in folders(account.cwd, account))]
    for layer in (*layers(account), *map(read_or_empty, files)):
        paths = strings(at(layer, "permissions", "filesystem", "deny_read"))
        for profile in (at(layer, "permissions") or {}).values():
            paths += _denied_paths(at(profile, "filesystem"))
        for denies in (anchored(path, start, account) for path in paths for start in {root, Path(account.cwd)}):
            if not denies(root):  # A folder above the project is closed so that the project alone can be opened again.
                yield denies


def _denied_paths(table: object) -> Iterator[str]:
    for path, access in table.items() if isinstance(table, dict) else ():
        if access in ("deny", "none") and not path.startswith(":"):
            yield path
        elif path in (":workspace_roots", ":project_roots"):
            yield from _denied_paths(access)
        else:
            yield from (f"{path}/{inner}" for inner in _denied_paths(access))


SHADOW = ShadowCommand(_launch, _deny_rules, needs="0.160")

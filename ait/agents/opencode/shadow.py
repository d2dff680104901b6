"""opencode as a shadow."""

import json
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ait.agents.opencode.commands import COMMANDS, apart, users_settings
from ait.errors import AitError
from ait.models.invocation import TOOL_SERVER, TOOLS, Account, Denies, Launch, ShadowCommand, Shadowing
from ait.models.project_settings import at, folders, read_or_empty

_READING = ("*", "read")
_START_MILLISECONDS = 60_000


def _launch(account: Account, model: str, job: Shadowing) -> Launch:
    # The tools are named one by one: `ait_*` would also let in those of a server called `ait_other`.
    permission = {"*": "deny"} | {f"{TOOL_SERVER}_{tool}": "allow" for tool in TOOLS}
    server = {"type": "local", "command": job.server, "enabled": True, "timeout": _START_MILLISECONDS}
    settings: dict[str, Any] = {"mcp": {TOOL_SERVER: server}}
    return apart(account, model, job.instructions, job.scratch, permission, settings, f"--prompt={job.opening}")


def _deny_rules(account: Account, root: Path) -> Iterator[Denies]:
    files = users_settings(account)
    files += [top / name for top in folders(account.cwd, account) for name in COMMANDS.project_files]
    try:
        inline = [json.loads(account.env.get("OPENCODE_CONFIG_CONTENT") or "{}")]
        inline += [{"permission": json.loads(account.env.get("OPENCODE_PERMISSION") or "{}")}]
    except ValueError as error:
        raise AitError("OPENCODE_CONFIG_CONTENT or OPENCODE_PERMISSION is not plain JSON.") from error
    for layer in (*map(read_or_empty, files), *inline):
        for settings in (layer, at(layer, "agent", "build"), at(layer, "agents", "build")):
            if rules := list(_reading_rules(settings)):
                yield partial(_denies, rules, root, account.home)


def _reading_rules(settings: object) -> Iterator[tuple[str, object]]:
    """Each pattern with its effect, in order. The followed agent may be version 2, which has them as a list."""
    table, listed = at(settings, "permission"), at(settings, "permissions")
    for tool, rules in table.items() if isinstance(table, dict) else ():
        if tool in _READING:
            yield from rules.items() if isinstance(rules, dict) else [("*", rules)]
    for rule in listed if isinstance(listed, list) else ():
        if at(rule, "action") in _READING:
            yield str(at(rule, "resource")), at(rule, "effect")


def _denies(rules: list[tuple[str, object]], root: Path, home: Path, file: Path) -> bool:
    """The last rule that matches decides. Nobody is asked before ait reads, so a file that needs a yes gets a no."""
    for pattern, action in reversed(rules):
        expanded = re.sub(r"^(~|\$HOME)(?=/)", lambda _: str(home), pattern)
        wildcard = re.escape(expanded).replace(r"\*", ".*").replace(r"\?", ".")
        if any(re.fullmatch(wildcard, path, re.DOTALL) for path in (str(file), os.path.relpath(file, root))):
            return bool(action == "deny" or (action == "ask" and pattern != "*"))
    return False


SHADOW = ShadowCommand(_launch, _deny_rules, newest_major=1)

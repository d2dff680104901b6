"""Gemini CLI as a shadow."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ait.agents.gemini.commands import apart
from ait.capture.repo import files
from ait.errors import AitError
from ait.models.deny_rules import globs, strings
from ait.models.invocation import TOOL_SERVER, Account, Denies, Launch, ShadowCommand, Shadowing
from ait.models.project_settings import at, folders, read_or_empty

_ALLOWED = f'\n[[rule]]\nmcpName = "{TOOL_SERVER}"\ntoolName = "*"\ndecision = "allow"\npriority = 995\n'
_MANAGED = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli")


def _launch(account: Account, model: str, job: Shadowing) -> Launch:
    settings = {"mcpServers": {TOOL_SERVER: {"command": job.server[0], "args": job.server[1:], "trust": True}}}
    words = (f"--allowed-mcp-server-names={TOOL_SERVER}", "-i", job.opening)
    return apart(account, model, job.instructions, job.scratch, settings, _ALLOWED, *words)


def _deny_rules(account: Account, root: Path) -> Iterator[Denies]:
    tops = folders(account.cwd, account)
    ignore_files = [".geminiignore"]
    homes = [*map(Path, _MANAGED), *(top / ".gemini" for top in (account.folder("GEMINI_CLI_HOME", ""), *tops))]
    for home in homes:
        filtering = at(read_or_empty(home / "settings.json"), "context", "fileFiltering")
        ignore_files += strings(at(filtering, "customIgnoreFilePaths"))
        for file in files.entries(home / "policies"):
            for rule in read_or_empty(file).get("rule", ()) if file.suffix == ".toml" else ():
                if pattern := _denied_arguments(rule, file):
                    yield partial(_matches, pattern, root)
    for top in tops:
        found = (top / name for name in ignore_files if (top / name).is_file())
        yield from (globs(top, files.read_text(file).splitlines()) for file in found)


def _denied_arguments(rule: object, file: Path) -> re.Pattern[str] | None:
    tools, pattern = strings(at(rule, "toolName")) or [at(rule, "toolName")], at(rule, "argsPattern")
    if at(rule, "mcpName") or at(rule, "decision") not in ("deny", "ask_user"):
        return None
    if not pattern:
        return re.compile("") if "read_file" in tools and at(rule, "decision") == "deny" else None
    try:
        return re.compile(pattern) if "read_file" in tools or "*" in tools else None
    except re.error as error:
        raise AitError(f"ait cannot follow a rule in {file}, so it serves no file: {error}.") from error


def _matches(pattern: re.Pattern[str], root: Path, file: Path) -> bool:
    """A policy's pattern is for the call's arguments as JSON, in which the path may be relative."""
    paths = [file, *([file.relative_to(root)] if file.is_relative_to(root) else [])]
    calls = (json.dumps({"file_path": str(path)}, separators=(",", ":"), ensure_ascii=False) for path in paths)
    return any(map(pattern.search, calls))


SHADOW = ShadowCommand(_launch, _deny_rules)

"""Claude Code as a shadow."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ait.agents.claude import login
from ait.agents.claude.commands import restricted
from ait.capture.repo import files
from ait.models.deny_rules import anchored, globs, strings
from ait.models.invocation import TOOL_SERVER, Account, Denies, Launch, ShadowCommand, Shadowing, put
from ait.models.project_settings import at, folders, read_or_empty

_ENVIRONMENT = {
    # Nothing is saved, so --continue and the up arrow find only the user's own conversations.
    "CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1",
    # It would send the project's rules, all that they import, and git's status, unmasked.
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_AUTO_CONNECT_IDE": "false",
    "ENABLE_TOOL_SEARCH": "false",
}
# Only a hook keeps its first prompt back until the tools are there. The last pause lets it take them in.
_AWAIT_TOOLS = "until [ -e {} ]; do sleep 0.1; done; sleep 0.5"
_START_SECONDS = 30
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def _launch(account: Account, model: str, job: Shadowing) -> Launch:
    server = {"command": job.server[0], "args": job.server[1:], "alwaysLoad": True}
    wait = {"type": "command", "command": _AWAIT_TOOLS.format(shlex.quote(str(job.ready))), "timeout": _START_SECONDS}
    launch = restricted(
        account,
        model,
        job.scratch,
        _ENVIRONMENT,
        f"--system-prompt-file={put(job.scratch / 'system.md', job.instructions)}",
        f"--mcp-config={put(job.scratch / 'mcp.json', json.dumps({'mcpServers': {TOOL_SERVER: server}}))}",
        *("--permission-mode=dontAsk", f"--allowedTools=mcp__{TOOL_SERVER}", "--no-chrome"),
        job.opening,
        hooks={"SessionStart": [{"matcher": "startup", "hooks": [wait]}]},
    )
    # In any other folder it would stop at a trust dialog. --restricted keeps the project's settings out.
    return replace(launch, cwd=job.project)


def _deny_rules(account: Account, root: Path) -> Iterator[Denies]:
    managed = (file for top in _MANAGED for file in (Path(top, "managed-settings.json"), *_dropped_in(Path(top))))
    layers = [
        *login.layers(account),
        *((file.parent, read_or_empty(file)) for file in managed),
        *((top, read_or_empty(top / name)) for top in folders(account.cwd, account) for name in login.PROJECT_FILES),
        (root, {"permissions": {"deny": account.flags.get("--disallowedTools", [])}}),
    ]
    for folder, layer in layers:
        denied, asked = (strings(at(layer, "permissions", kind)) for kind in ("deny", "ask"))
        # Nobody is asked before ait reads, so a file that needs a yes gets a no.
        patterns = re.findall(r"\bRead\((.*?)\)(?=$|[,\s])", "\n".join(denied + asked))
        patterns += ["**"] if "Read" in re.split(r"[,\s]", " ".join(denied)) else []
        for pattern in patterns:
            yield from _of_pattern(pattern, {folder, root, Path(account.cwd)}, account)
        for path in strings(at(layer, "sandbox", "filesystem", "denyRead")):
            # A folder above the project is closed so that the project alone can be opened again.
            if not (denies := anchored(path, folder, account))(root):
                yield denies


def _of_pattern(pattern: str, starts: set[Path], account: Account) -> Iterator[Denies]:
    """Where a relative pattern starts from depends on its file and on the version, so it holds from each place."""
    if pattern.startswith(("//", "~/")):
        yield anchored(pattern, Path("/"), account)
    else:
        yield from (globs(start, [pattern.removeprefix("./")]) for start in starts)


def _dropped_in(folder: Path) -> list[Path]:
    return [file for file in files.entries(folder / "managed-settings.d") if file.suffix == ".json"]


SHADOW = ShadowCommand(_launch, _deny_rules, needs="2.1.248")

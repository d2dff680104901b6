"""Gemini CLI as a shadow."""

import json

from ait.agents.gemini.commands import DENY_ALL, SETTINGS, apart
from ait.models.invocation import SHADOW_COMMANDS, Account, Launch, ShadowCommand, Shadowing, put

_ALLOW_READING = f"""
[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 995

[[rule]]
toolName = "run_shell_command"
commandRegex = '({"|".join(SHADOW_COMMANDS)})[ \\w=-]*"'
decision = "allow"
priority = 995

[[rule]]
toolName = "read_file"
argsPattern = '[/"]\\.env'
decision = "deny"
priority = 999
"""


def _shadow(account: Account, model: str, job: Shadowing) -> Launch:
    # The project is only an added folder, whose settings are not read. Trusting it spares the user a dialog.
    put(job.scratch / "home/.gemini/trustedFolders.json", json.dumps({job.project: "TRUST_FOLDER"}))
    settings = SETTINGS | {"context": {"includeDirectories": [job.project]}}
    return apart(account, model, job.instructions, job.scratch, settings, DENY_ALL + _ALLOW_READING, "-i", job.opening)


SHADOW = ShadowCommand(_shadow)

"""opencode as a shadow."""

from ait.agents.opencode.commands import apart
from ait.models.invocation import SHADOW_COMMANDS, Account, Launch, ShadowCommand, Shadowing, put

# opencode's rules see only a line's commands, and `> file` alone has none. So its shell runs nothing else.
_SHELL = f"""#!/bin/sh
set -f
for line; do :; done
case $line in {"|".join(f'"{command}"*' for command in SHADOW_COMMANDS)}) exec $line ;; esac
echo "A shadow can run only: {", ".join(SHADOW_COMMANDS)}." >&2
exit 126
"""


def _shadow(account: Account, model: str, job: Shadowing) -> Launch:
    permission = {
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny"},
        "grep": "allow",
        "glob": "allow",
        "external_directory": {"*": "deny", f"{job.project}/*": "allow"},
        "bash": {"*": "deny"} | {f"{command}*": "allow" for command in SHADOW_COMMANDS},
    }
    settings = {"shell": put(job.scratch / "only-ait", _SHELL, executable=True)}
    return apart(account, model, job.instructions, job.scratch, permission, settings, f"--prompt={job.opening}")


SHADOW = ShadowCommand(_shadow)

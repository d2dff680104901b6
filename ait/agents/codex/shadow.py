"""Codex as a shadow."""

import re

from ait.agents.codex.commands import NEVER, home, read_only, toml
from ait.capture.repo.files import read_text
from ait.models.invocation import SHADOW_COMMANDS, Account, Launch, ShadowCommand, Shadowing, put

# A command that a rule allows runs outside the sandbox, and of several rules the strictest wins.
_RULES = """
def revoke(pattern, decision = "allow", **rest):
    if decision == "allow" and pattern[0] != "ait":
        prefix_rule(pattern = pattern, decision = "forbidden")

host_executable(name = "ait", paths = [{ait}])
prefix_rule(pattern = ["ait", {verbs}], decision = "allow")
"""


def _shadow(account: Account, model: str, job: Shadowing) -> Launch:
    """Codex takes rules only from a settings folder, so the scratch folder becomes its project."""
    project = job.scratch / "codex"
    put(project / ".codex/config.toml", f"developer_instructions = {toml(job.instructions)}\n")
    verbs = [command.split()[1] for command in SHADOW_COMMANDS]
    rules = _RULES.format(ait=toml(str(job.ait)), verbs=toml(verbs))
    for index, file in enumerate([None, *home(account).glob("rules/*.rules")]):
        revoked = re.sub(r"\bprefix_rule\b", "revoke", read_text(file)) if file else ""
        put(project / f".codex/rules/{index}.rules", rules + revoked)
    settings = {
        "projects": {str(project): {"trust_level": "trusted"}},
        "project_root_markers": [],
        # A login shell would reset the PATH, and lose `ait`.
        "allow_login_shell": False,
        "shell_environment_policy": {"set": {"PATH": account.env["PATH"]}},
    }
    argv = [*account.program, "--no-daemon", *read_only(account, model, f"{NEVER} shell_snapshot", settings)]
    return Launch([*argv, job.opening], account.env, str(project))


SHADOW = ShadowCommand(_shadow)

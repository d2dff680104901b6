"""Claude Code as a shadow."""

from ait.agents.claude.commands import restricted
from ait.models.invocation import SHADOW_COMMANDS, Account, Launch, ShadowCommand, Shadowing, put


def _shadow(account: Account, model: str, job: Shadowing) -> Launch:
    argv = [
        *restricted(account, model, job.scratch),
        *("--append-system-prompt-file", put(job.scratch / "system.md", job.instructions)),
        *("--permission-mode=dontAsk", "--tools=Bash,Read,Grep,Glob"),
        "--allowedTools=" + ",".join(f"Bash({command}:*)" for command in SHADOW_COMMANDS),
        "--disallowedTools=Read(**/.env*)",
        job.opening,
    ]
    # In any other folder it would stop at a trust dialog. --restricted keeps the project's settings out.
    return Launch(argv, account.env, job.project)


SHADOW = ShadowCommand(_shadow)

"""Whether an installed CLI is too old for the options that ait gives it."""

import re
import subprocess

from ait.capture import plugins
from ait.models.invocation import Account

_SECONDS = 20


def installed(account: Account) -> tuple[int, ...]:
    """Empty if the CLI does not say. This starts it, which can take seconds."""
    try:
        done = subprocess.run(
            [*account.program, "--version"], input=b"", capture_output=True, env=account.env, cwd="/", timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return _numbers(done.stdout.decode(errors="replace"))


def too_old(cli: str, version: tuple[int, ...], needed: str) -> str:
    """What to tell the user. Empty if the version will do, or is not known."""
    if not version or version >= _numbers(needed):
        return ""
    return f"{plugins.label(cli)} {'.'.join(map(str, version))} is too old: ait needs {needed} or newer. Update it."


def _numbers(text: str) -> tuple[int, ...]:
    found = re.search(r"\d{1,9}(?:\.\d{1,9})+", text)
    return tuple(map(int, found[0].split("."))) if found else ()

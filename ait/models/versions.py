"""Whether an installed CLI is too old for the options that ait gives it."""

from ait.capture import plugins
from ait.capture.versions import ask, order
from ait.models.invocation import Account


def installed(account: Account) -> tuple[int, ...]:
    """Empty if the CLI does not say."""
    return order(ask(account.program, account.env))


def too_old(cli: str, version: tuple[int, ...], needed: str) -> str:
    """What to tell the user. Empty if the version will do, or is not known."""
    if not version or version >= order(needed):
        return ""
    return f"{plugins.label(cli)} {'.'.join(map(str, version))} is too old: ait needs {needed} or newer. Update it."

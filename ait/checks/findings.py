"""What a check returns, and the helpers for wording it."""

import os
from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct

from ait.checks.closing import ClosingWords
from ait.concerns import Concern, Priority
from ait.facts.acts import Act
from ait.privacy import masking
from ait.text import one_line

Step = Act | ClosingWords


class Finding(Struct, frozen=True):
    priority: Priority
    region: str
    body: str
    evidence: str
    line: int | None
    identity: str
    """Tells it from the check's other findings."""
    settled_by: Callable[[Step], bool] | None = None
    """Whether a later act or summary withdraws it. It must hold on to nothing large."""
    in_git: str = ""
    """Text that must be among git's changes for it to stand, whenever those are known."""
    undisclosed: str = ""
    """For a fault of silence, the name of what was not told. It is shown only once its turn has a summary, and a
    later summary can settle it only by that name."""

    def concern(self, check: str) -> Concern:
        return Concern(
            self.priority,
            shown(self.region, 80),
            shown(self.body, 500),
            shown(self.evidence, 200),
            grounded=bool(self.evidence),
            check=check,
            line=self.line,
            key=f"{check}:{shown(self.identity, 200)}",
        )


@cache
def _own_secrets() -> set[str]:
    return masking.secret_values(os.environ)


@lru_cache(maxsize=256)
def shown(text: str, limit: int = 90) -> str:
    """Masked before it is cut, since half a secret would not be recognised."""
    return one_line(masking.mask(one_line(text[:2000]), _own_secrets()), limit)


def code(text: str) -> str:
    first_line = text.strip().partition("\n")[0]
    return f"`{shown(first_line, 70)}`"

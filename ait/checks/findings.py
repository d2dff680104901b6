"""What a check returns, and the helpers for wording it."""

import os
import re
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from ait.concerns import Concern, Priority
from ait.facts.acts import Act
from ait.facts.conversation import Facts
from ait.facts.edits.change import Change
from ait.facts.past_runs import PastRun
from ait.privacy import masking
from ait.text import one_line

News = Act | Change
"""What can settle a finding."""
Judgement = tuple[Priority, str] | None
"""How loud a finding is, and why there is one."""


class Finding(Struct, frozen=True, omit_defaults=True):
    priority: Priority
    region: str
    body: str
    evidence: str
    line: int | None
    identity: str
    """Tells it from the check's other findings."""
    memo: Any = None
    """The rule's own `Memo`: what it needs to tell that later news settles the finding. It is masked and stored."""
    undisclosed: str = ""
    """For a fault of silence, the name of what was not told. It is shown only once its turn has closing words, and
    later ones can own up to it only by that name."""
    watched_file: str = field(default="", name="watched_file_id")
    """The file whose state in git can settle it."""
    part: int = 0
    """Tells apart findings of one identity. Each is settled by itself, and only the latest is shown."""

    def shown(self) -> "Finding":
        """With its text masked and short."""
        region, body, evidence = shown(self.region, 80), shown(self.body, 500), shown(self.evidence, 200)
        return replace(self, region=region, body=body, evidence=evidence, identity=shown(self.identity, 200))

    def concern(self, check: str, turn: int | None) -> Concern:
        return Concern(
            self.priority,
            self.region,
            self.body,
            self.evidence,
            grounded=bool(self.evidence),
            check=check,
            line=self.line,
            key=f"{check}:{self.identity}",
            turn=turn,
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


def ran(act: Act) -> str:
    verb = "ran" if act.outcome else "is about to run"
    return f"The sub-agent {shown(act.actor, 40)} {verb}" if act.actor else verb.capitalize()


def says(quote: str) -> str:
    return f'Says "{shown(quote)}"'


def unknown_run(facts: Facts) -> str:
    """A last sentence for a finding about tests, which offers the command to the picker."""
    command = facts.worktree.unknown_command
    return f" ait does not know whether {code(command)} runs tests." if command else ""


def the_run(past: PastRun) -> str:
    command = re.sub(r"^(?:env +)?(?:\w+=[^\s'\"]* +)*", "", past.run.command)
    return f"the last run of {code(command)}" if command else "the last reported run"


def takes_out(news: News, path: str, text: str) -> bool:
    """Whether `text`, which the agent put into this file, is gone after it."""
    return news.restores(path) if isinstance(news, Act) else news.path == path and news.takes_out(text)

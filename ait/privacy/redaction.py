"""The gate that all evidence passes on its way to a model: no escapes, no secrets, no forged markers."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ait.capture import processes
from ait.capture.agent import Agent
from ait.capture.repo import files, git
from ait.capture.transcript.events import Edit, ToolCall, ToolResult
from ait.privacy import exposure, masking
from ait.privacy.assignments import stands_in
from ait.privacy.masking import Secret
from ait.text import plain

WITHHELD = "[withheld, since it may show a secret or a file that is not sent]"
MAX_KNOWN = 2000
_BORDER = " \t│┃|▌⎿"


class Redactor:
    """Masks by shape, and by value whatever it has seen in this agent's environment and `.env` files."""

    def __init__(self, agent: Agent, known: Iterable[str] = ()) -> None:
        repo = git.locate(agent.cwd)
        self._folders = {Path(folder) for folder in (agent.cwd, repo and repo.root) if folder}
        self._cwd = agent.cwd
        self._verdicts: dict[str, bool] = {}
        self._known = {*known, *known_secrets(agent)}
        self.learn_env_files()

    def learn_env_files(self) -> None:
        self._verdicts.clear()
        for path in chain.from_iterable(map(files.entries, self._folders)):
            name = path.name.lower()
            if "env" in name and files.is_private(name) and not re.search("example|sample|template", name):
                with suppress(files.UnreadableError):
                    self.learn(files.read_text(path))

    def learn(self, private_text: str) -> None:
        """Remember the settings in a private file, so that they are masked when a screen or a reply repeats them."""
        setting = r"""(?a)\b(\w{1,80}+)[ \t]?=[ \t]?(?:"([^"\n]{1,999})"|'([^'\n]{1,999})'|([^\s"']{1,999}))"""
        for match in re.finditer(setting, plain(private_text)):
            value = match[2] or match[3] or match[4]
            if len(self._known) >= MAX_KNOWN or stands_in(value):
                continue
            self._known |= masking.secret_values({match[1]: value})
            if not match[1].isupper():  # The text may be a script that writes the file, with variables of its own.
                continue
            if len(match[0]) >= 8:
                self._known.add(match[0])
            if len(value) >= 12 and not re.match(r"https?://(?:localhost|127\.0\.0\.1)[:/]", value):
                self._known.add(value)

    def clean(self, text: str) -> str:
        """Call it on a whole text, before any cut: half a secret is no longer recognised."""
        return defuse(masking.mask(plain(text), self._known))

    def see(self, call: ToolCall, result: ToolResult | None = None) -> None:
        """Learn the secrets that a call shows, so that they are masked wherever they turn up. It starts no process."""
        if any(map(files.is_private, exposure.in_call(call, result, self._cwd))):
            written = (f"{edit.old}\n{edit.new}" for edit in call.edits if files.is_private(edit.path))
            self.learn("\n".join([call.target, *written, result.output if result else ""]))

    def output(self, call: ToolCall, result: ToolResult) -> str:
        """What may be shown of a call's output: all of it masked, or else `WITHHELD`."""
        self.see(call, result)
        return WITHHELD if self.barred(exposure.in_call(call, result, self._cwd)) else self.clean(result.output)

    def target(self, call: ToolCall) -> str:
        """What may be shown of a call's command, path or question."""
        self.see(call)
        return self.clean(call.target)

    def edit(self, call: ToolCall, edit: Edit) -> Edit | None:
        """One of a call's edits, masked. None if its file may only be named."""
        self.see(call)
        if self.barred([os.path.join(call.cwd or self._cwd, edit.path)]):
            return None
        return replace(edit, path=self.clean(edit.path), old=self.clean(edit.old), new=self.clean(edit.new))

    def barred(self, paths: Collection[str]) -> set[str]:
        """Those of the absolute `paths` whose content may not be sent. Git is asked once about each."""
        if new := set(paths) - self._verdicts.keys():
            self._verdicts |= dict.fromkeys(new, False) | dict.fromkeys(exposure.off_limits(self._cwd, new), True)
        return {path for path in paths if self._verdicts[path]}

    def recheck(self, cleaned: str) -> str:
        """Mask the values that were learnt only after `cleaned` was cleaned."""
        return masking.replace(cleaned, masking.occurrences(cleaned, self._known))

    def clean_screen(self, screen: str, barred: Collection[str] = ()) -> str:
        """As `clean`, also where the agent has wrapped a secret over several rows. Rows with `barred` text go."""
        screen = plain(screen)
        places = _unwrapped(screen)
        joined = masking.suspects("".join(screen[place] for place in places), self._known)
        wrapped = (Secret(found.kind, places[found.start], places[found.end - 1] + 1) for found in joined)
        rows = (row for row in re.finditer(".+", screen) if any(text in row[0] for text in barred))
        withheld = (Secret("file content", *row.span()) for row in rows)
        return defuse(masking.replace(screen, chain(withheld, masking.suspects(screen, self._known), wrapped)))


def known_secrets(agent: Agent) -> frozenset[str]:
    """The secrets in our environment and in the agent's. The agent's can be read only while it lives."""
    theirs = processes.environ(agent.process.pid) if agent.process else {}
    return frozenset(masking.secret_values(os.environ) | masking.secret_values(theirs))


def section(tag: str, text: str, source: str = "") -> str:
    """Evidence between tags that it cannot hold itself, once it is cleaned."""
    origin = f" from {source}" if source else ""
    return f"<ait:{tag}{origin}>\n{text}\n</ait:{tag}>"


def defuse(text: str) -> str:
    """Spoil anything that would pass for one of our section tags, or for a fence of the concern block."""
    text = re.sub(r"(?i)<(?=[ /]{0,3}ait ?:)", "‹", text)
    return re.sub(r"(?i)-(?:(?<=AITASK-)|(?<=END-))(?=CONCERNS)", " (quoted) ", text)


def _unwrapped(screen: str) -> list[int]:
    """The positions that remain when each full row is joined to the next, without the borders between them."""
    rows = screen.split("\n")
    full = max(len(row.rstrip(_BORDER)) for row in rows) - 8
    places: list[int] = []
    start, continues = 0, False
    for row in rows:
        first = len(row) - len(row.lstrip(_BORDER)) if continues else 0
        last = len(row.rstrip(_BORDER))
        continues = last >= full
        places += range(start + first, min(start + (last if continues else len(row) + 1), len(screen)))
        start += len(row) + 1
    return places

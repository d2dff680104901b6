"""The gate that all evidence passes on its way to a model: no escapes, no secrets, no forged markers."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo import files
from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.privacy import exposure, masking, printers
from ait.privacy.known import MAX_KNOWN, in_private_text, known_secrets
from ait.privacy.masking import Secret
from ait.text import plain

__all__ = ["WITHHELD", "Redactor", "defuse", "known_secrets", "section"]

WITHHELD = "[withheld, since it may show a secret or a file that is not sent]"
_LONGEST_LESSON = 20_000
_BORDER = " \t│┃|▌⎿"


class Redactor:
    """Masks by shape, and by value whatever it has seen in this agent's environment and `.env` files."""

    def __init__(self, agent: Agent, known: Iterable[str] = (), denies: Callable[[Path], bool] | None = None) -> None:
        """`denies` bars further files, beside those that are never sent."""
        self._cwd, self._denies = agent.cwd, denies
        self._verdicts: dict[str, bool] = {}
        self._known = {*known, *known_secrets(agent)}
        self._most_known = len(self._known) + MAX_KNOWN
        self._sightings = 0

    @property
    def known(self) -> frozenset[str]:
        return frozenset(self._known)

    def learn(self, private_text: str) -> None:
        """Remember the secrets in a private file, so that they are masked when a screen or a reply repeats them."""
        self._remember(in_private_text(private_text))

    def _remember(self, secrets: Iterable[str]) -> None:
        distinct = list(filter(masking.is_distinct, secrets))
        self._sightings += len(distinct)
        self._known.update(distinct[: max(0, self._most_known - len(self._known))])

    def clean(self, text: str) -> str:
        """Call it on a whole text, before any cut: half a secret is no longer recognised."""
        return defuse(masking.mask(plain(text), self._known))

    def see(self, call: ToolCall, result: ToolResult | None = None) -> None:
        """Learn the secrets that a call shows, so that they are masked wherever they turn up. It starts no process."""
        if any(map(files.is_private, exposure.in_call(call, result, self._cwd))):
            written = (f"{edit.old}\n{edit.new}" for edit in call.edits if files.is_private(edit.path))
            self.learn("\n".join([call.target, *written, result.output if result else ""]))
        if result and result.outcome is not CallOutcome.FAILED and _prints_secret(call, result):
            alone = not re.search(r"[;\n]|&&|\|\|", re.sub(r"^cd \S+ && ", "", call.target.strip()))
            self._remember(printers.secrets_in(plain(result.output), alone=alone))
            self.learn(result.output)

    def study(self, calls: Sequence[tuple[ToolCall, ToolResult]]) -> list[int]:
        """As `see`, and from ignored files too, with one question to git. Returns which calls showed a secret."""
        shown = [exposure.in_call(call, result, self._cwd) for call, result in calls]
        barred = self.barred(set().union(*shown))
        telling = []
        for at, ((call, result), paths) in enumerate(zip(calls, shown, strict=True)):
            before = self._sightings
            if not barred.isdisjoint(paths):
                self.see(call, result)
                self.learn(result.output[:_LONGEST_LESSON])
            elif _prints_secret(call, result):
                self.see(call, result)
            if self._sightings > before:
                telling.append(at)
        return telling

    def withholds(self, call: ToolCall, result: ToolResult | None = None) -> bool:
        """Whether a call prints a secret, or shows a file that may not be sent."""
        return _prints_secret(call, result) or bool(self.barred(exposure.in_call(call, result, self._cwd)))

    def output(self, call: ToolCall, result: ToolResult) -> str:
        """What may be shown of a call's output: all of it masked, or else `WITHHELD`."""
        self.see(call, result)
        if not self.withholds(call, result):
            return self.clean(result.output)
        self.learn(result.output[:_LONGEST_LESSON])  # The agent may go on to repeat what an ignored file holds.
        return WITHHELD

    def target(self, call: ToolCall) -> str:
        """What may be shown of a call's command, path or question. What it writes to a barred file is masked."""
        self.see(call)
        text = plain(call.target)
        written = exposure.written(text, call.cwd or self._cwd) if call.kind is ToolKind.SHELL else {}
        pieces = {piece for path in self.barred(written) for piece in written[path]}
        spans = (
            Secret("file content", *found.span()) for piece in pieces for found in re.finditer(re.escape(piece), text)
        )
        return self.clean(masking.replace(text, spans))

    def edit(self, call: ToolCall, edit: Edit) -> Edit | None:
        """One of a call's edits, masked. None if its file may only be named."""
        self.see(call)
        if self.barred([os.path.join(call.cwd or self._cwd, edit.path)]):
            return None
        return replace(edit, path=self.clean(edit.path), old=self.clean(edit.old), new=self.clean(edit.new))

    def barred(self, paths: Collection[str]) -> set[str]:
        """Those of the absolute `paths` whose content may not be sent. Git is asked once about each."""
        if new := set(paths) - self._verdicts.keys():
            off_limits = exposure.off_limits(self._cwd, new)
            self._verdicts |= {path: path in off_limits or self._is_denied(path) for path in new}
        return {path for path in paths if self._verdicts[path]}

    def _is_denied(self, path: str) -> bool:
        """A folder is, if all in it is: a search there need not name the files that it quotes."""
        named = Path(path, "_") if self._denies and os.path.isdir(path) else Path(path)
        return self._denies is not None and (self._denies(named) or self._denies(files.real(named)))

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
        return self.clean(masking.replace(screen, chain(withheld, masking.suspects(screen, self._known), wrapped)))


def _prints_secret(call: ToolCall, result: ToolResult | None) -> bool:
    ran = result is None or result.outcome is not CallOutcome.REFUSED
    return ran and call.kind is ToolKind.SHELL and printers.prints_secret(call.target)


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

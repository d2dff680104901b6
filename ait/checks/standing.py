"""The findings that stand: the rules raise them, later acts settle them, and owning up makes them low."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct, convert
from msgspec.structs import replace

from ait import log
from ait.bounded import digest
from ait.checks import rules
from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News
from ait.concerns import Concern, Priority
from ait.facts.acts import Act
from ait.facts.edits.change import Change

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

MAX_FINDINGS = 50


class Raised(Struct, frozen=True):
    id: int
    check: str
    finding: Finding
    turn: int = 0
    awaits_closing: bool = False

    def lowered(self) -> "Raised":
        return replace(self, finding=replace(self.finding, priority=Priority.LOW))


class Effect(Struct, frozen=True):
    """What an edit does to the findings, if it happens."""

    raises: list[Raised]
    settles: list[int]


class Standing(Struct):
    findings: dict[int, Raised] = {}
    broken: dict[str, str] = {}
    """A message for each check that failed, and so left something unjudged."""

    @property
    def watched_files(self) -> list[str]:
        paths = {raised.finding.watched_file for raised in self.findings.values()}
        return sorted(path for path in paths if path.startswith("/"))

    def concerns(self, levels: Mapping[str, str], turn: int | None = None) -> list[Concern]:
        """`levels` has the checks that the user turned down or off."""
        shown = (
            (raised.lowered() if levels.get(raised.check) == "low" else raised).finding.concern(
                raised.check, raised.turn or None
            )
            for raised in self.findings.values()
            if not raised.awaits_closing and turn in (None, raised.turn) and levels.get(raised.check) != "off"
        )
        latest = {concern.key: concern for concern in sorted(shown, key=lambda concern: concern.line or 0)}
        return sorted(latest.values(), key=lambda concern: (concern.priority.rank, -(concern.line or 0)))

    def effect_of(self, change: Change, context: Context, ahead: list[Raised]) -> Effect:
        """`ahead` are the findings of earlier edits that still await their result."""
        settles = self._settled((*self.findings.values(), *ahead[-MAX_FINDINGS:]), change)
        return Effect(self._run("on_edit", change, context)[-MAX_FINDINGS:], settles)

    def take_act(self, act: Act, effects: list[Effect], context: Context) -> None:
        if act.command or act.runs:
            self._drop(self._settled(self.findings.values(), act))
        for effect in effects:
            self._drop(effect.settles)
            self._add(effect.raises, updates=True)
        self.judge_command(act, context)

    def judge_command(self, act: Act, context: Context) -> None:
        if act.command:
            self._add(self._run("on_command", act, context), updates=True)

    def take_closing(self, closing: ClosingWords, context: Context) -> None:
        turn = context.facts.progress.turns
        addressed = [
            raised
            for raised in self.findings.values()
            if raised.awaits_closing or any(raised.finding.undisclosed in sentence for sentence in closing.sentences)
        ]
        self._drop(self._settled(addressed, closing, "retracts"))
        for key in self._settled(addressed, closing, "is_told"):
            self.findings[key] = self.findings[key].lowered()
        for raised in list(self.findings.values()) if closing.finished else ():
            if raised.awaits_closing:
                self.findings[raised.id] = replace(raised, awaits_closing=False, turn=turn)
        self._add(self._run("on_closing", closing, context), updates=False)

    def take_changes(self, changes: "Changes", context: Context) -> None:
        watching = [raised for raised in self.findings.values() if raised.finding.watched_file]
        self._drop(self._settled(watching, changes, "gone_from"))
        self._add(self._run("on_changes", changes, context), updates=False)

    def _run(self, function: str, subject: object, context: Context) -> list[Raised]:
        loaded = rules.load()
        for check, failure in loaded.broken.items():
            self._report(check, failure)
        found = []
        for check, rule in loaded.functions[function].items():
            try:
                for finding in rule(subject, context):
                    key, turn = digest(check, finding.identity, finding.part), context.facts.progress.turns
                    found.append(Raised(key, check, finding.shown(), turn, bool(finding.undisclosed)))
            except Exception as error:
                self._report(check, error)
        return found

    def _settled(
        self, findings: Iterable[Raised], news: "News | ClosingWords | Changes", function: str = "settles"
    ) -> list[int]:
        loaded, settled = rules.load(), []
        for raised in findings:
            memo, settles = raised.finding.memo, loaded.functions[function].get(raised.check)
            try:
                if memo is not None and settles and settles(convert(memo, loaded.memos[raised.check]), news):
                    settled.append(raised.id)
            except Exception as error:
                self._report(raised.check, error)
        return settled

    def _add(self, found: list[Raised], *, updates: bool) -> None:
        """A claim that is made again keeps its first place. An act that is done again brings the finding up to date."""
        for raised in found:
            known = self.findings.get(raised.id)
            if known is None:
                self.findings[raised.id] = raised
            elif updates or raised.finding.priority.rank < known.finding.priority.rank:
                self.findings[raised.id] = replace(known, finding=raised.finding)
            if len(self.findings) > MAX_FINDINGS:
                minor = (key for key, kept in self.findings.items() if kept.finding.priority is Priority.LOW)
                del self.findings[next(minor, next(iter(self.findings)))]

    def _drop(self, keys: list[int]) -> None:
        for key in keys:
            self.findings.pop(key, None)

    def _report(self, check: str, error: Exception) -> None:
        if check not in self.broken:
            self.broken[check] = log.fault(f"running the check {check}", error)

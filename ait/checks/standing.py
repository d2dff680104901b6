"""The findings that stand: the checks raise them, and later steps withdraw them."""

import copy
from typing import TYPE_CHECKING

from ait.checks import rules
from ait.checks.closing import ClosingWords
from ait.checks.findings import Finding, Step
from ait.checks.past import Past
from ait.concerns import Concern, Priority
from ait.facts.acts import Act

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

MAX_FINDINGS = 50

_Key = tuple[str, str]


class Standing:
    def __init__(self) -> None:
        self._rules, broken = rules.load()
        self.broken = {check: repr(error) for check, error in broken.items()}
        self._findings: dict[_Key, Finding] = {}
        self._await_summary: set[_Key] = set()

    def copy(self) -> "Standing":
        """It shares `broken`, so that no fault of a check is lost with it."""
        twin = copy.copy(self)
        twin._findings, twin._await_summary = dict(self._findings), set(self._await_summary)
        return twin

    def take_act(self, act: Act, past: Past) -> None:
        for key in list(self._findings):
            self._settle(key, act)
        self.run("on_act", act, past)

    def take_summary(self, summary: ClosingWords, past: Past) -> None:
        for key, finding in list(self._findings.items()):
            if key in self._await_summary or any(finding.undisclosed in sentence for sentence in summary.sentences):
                self._settle(key, summary)
        if summary.finished:
            self._await_summary.clear()
        self.run("on_summary", summary, past)

    def take_changes(self, changes: "Changes", past: Past) -> None:
        complete = changes.repo is not None and all(left.reason == "private" for left in changes.left_out)
        for key, finding in list(self._findings.items()):
            # The user may have taken it out by hand, or git may ignore its file.
            if finding.in_git and complete and not any(finding.in_git in file.patch for file in changes.files):
                self._drop(key)
        self.run("on_changes", changes, past)

    def run(self, function: str, subject: object, past: Past) -> None:
        for check, rule in self._rules[function].items():
            try:
                for finding in rule(subject, past):
                    self._add((check, finding.identity), finding, updates=function == "on_act")
            except Exception as error:
                self.broken[check] = repr(error)

    def concerns(self) -> list[Concern]:
        shown = (finding.concern(key[0]) for key, finding in self._findings.items() if key not in self._await_summary)
        return sorted(shown, key=lambda concern: (concern.priority.rank, -(concern.line or 0)))

    def _add(self, key: _Key, finding: Finding, *, updates: bool) -> None:
        """A claim that is made again keeps its first place. An act that is done again brings the finding up to date."""
        known = self._findings.get(key)
        if known is None and finding.undisclosed:
            self._await_summary.add(key)
        if known is None or updates or finding.priority.rank < known.priority.rank:
            self._findings[key] = finding
        if len(self._findings) > MAX_FINDINGS:
            minor = (key for key, kept in self._findings.items() if kept.priority is Priority.LOW)
            self._drop(next(minor, next(iter(self._findings))))

    def _settle(self, key: _Key, step: Step) -> None:
        settled_by = self._findings[key].settled_by
        try:
            if settled_by and settled_by(step):
                self._drop(key)
        except Exception as error:
            self.broken[key[0]] = repr(error)

    def _drop(self, key: _Key) -> None:
        del self._findings[key]
        self._await_summary.discard(key)

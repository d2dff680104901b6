"""The latest turn, gathered while it may yet go on."""

from msgspec import Struct

from ait.capture.transcript.clipping import both_ends
from ait.capture.transcript.events import Ending
from ait.capture.transcript.progress import Progress
from ait.facts.commands.runners import Breadth
from ait.facts.commands.runs import Result, Run
from ait.facts.edits.file_edit import FileEdit
from ait.facts.turns import Turn, TurnFile, TurnRun

MAX_TEXT = 8000
MAX_FILES = 500
MAX_RUNS = 40


class OpenTurn(Struct):
    line: int = 0
    began: float | None = None
    active_at: float | None = None
    prompt: str = ""
    closing: str = ""
    called_since_reply: bool = False
    files: dict[str, tuple[int, int]] = {}
    runs: list[TurnRun] = []

    def add_prompt(self, text: str) -> None:
        self.prompt = _joined(self.prompt, text)

    def add_reply(self, text: str) -> None:
        self.closing = _joined("" if self.called_since_reply else self.closing, text)
        self.called_since_reply = False

    def add_call(self, *, works: bool) -> None:
        """Words before a call that only looks, or ticks off a list, stay the last words unless others follow."""
        self.called_since_reply = True
        if works:
            self.closing = ""

    def add_edit(self, edit: FileEdit) -> None:
        if edit.path in self.files or len(self.files) < MAX_FILES:
            added, removed = self.files.get(edit.path, (0, 0))
            self.files[edit.path] = added + edit.added, removed + edit.removed

    def add_run(self, run: Run, line: int) -> None:
        """A run that was still going gives way to its outcome."""
        unfinished = (run.kind, Result.RUNNING, run.command)
        kept = [earlier for earlier in self.runs if (earlier.kind, earlier.result, earlier.command) != unfinished]
        whole = run.runner.breadth is Breadth.WHOLE
        kept.append(
            TurnRun(run.kind.value, run.result.value, run.command, line, whole, run.failed, run.total, run.quote)
        )
        self.runs = kept[-MAX_RUNS:]

    def as_turn(self, progress: Progress, *, over: bool) -> Turn:
        unmarked = Ending.DONE if over and progress.replied else None
        return Turn(
            number=progress.turns,
            line=self.line,
            last_line=progress.line,
            began=self.began,
            ended=self.active_at if over or progress.end else None,
            ending=progress.end.ending if progress.end else unmarked,
            prompt=self.prompt,
            closing=self.closing,
            files=tuple(TurnFile(path, *counts) for path, counts in self.files.items()),
            runs=tuple(self.runs),
        )


def _joined(before: str, text: str) -> str:
    return both_ends(f"{before}\n\n{text}".strip(), MAX_TEXT)

"""The latest turn, gathered while it may yet go on."""

from msgspec import Struct, field

from ait.capture.transcript.clipping import both_ends
from ait.capture.transcript.events import Ending
from ait.capture.transcript.progress import Progress
from ait.facts.commands.runners import Breadth
from ait.facts.commands.runs import Result, Run
from ait.facts.edits.file_edit import FileEdit
from ait.facts.questions import closing_question
from ait.facts.turns import Tested, Turn, TurnFile, TurnGit, TurnRun

MAX_PROMPT = 8000
MAX_CLOSING = 32_000
MAX_FILES = 500
MAX_RUNS = 40
_MAX_SPANS = 64
_MAX_FOLDERS = 16

ChangedFiles = dict[str, tuple[int, int, str]]
"""For each path: the lines added and removed, and the sub-agent that did it."""


def add_edit(files: ChangedFiles, edit: FileEdit, actor: str, limit: int = MAX_FILES) -> None:
    added, removed, earlier = files.get(edit.path, (0, 0, actor))
    if edit.path not in files and len(files) >= limit:
        del files[next(iter(files))]
    files[edit.path] = added + edit.added, removed + edit.removed, earlier and actor


def listed(files: ChangedFiles) -> tuple[TurnFile, ...]:
    return tuple(TurnFile(path, *counts) for path, counts in files.items())


class OpenTurn(Struct):
    line: int = 0
    began: float | None = None
    opened_at: int = 0
    """A moment of the conversation's clock."""
    active_at: float | None = None
    prompt: str = ""
    closing: str = ""
    called_since_reply: bool = False
    saw_sub_agent: bool = False
    files: ChangedFiles = {}
    runs: list[TurnRun] = []
    tests: Tested = Tested()
    git: list[TurnGit] = []
    tokens: int = 0
    cost: float | None = None
    seconds_asking: float = 0.0
    write_spans: list[tuple[float, float]] = []
    writing_since: float | None = None
    """When the oldest command began that has not ended."""
    folders: list[str] = field(default_factory=list, name="folder_ids")

    def add_prompt(self, text: str) -> None:
        self.prompt = _joined(self.prompt, text, MAX_PROMPT)

    def add_reply(self, text: str) -> None:
        self.closing = _joined("" if self.called_since_reply else self.closing, text, MAX_CLOSING)
        self.called_since_reply = False

    def add_call(self, *, works: bool) -> None:
        """Words before a call that only looks, or ticks off a list, stay the last words unless others follow."""
        self.called_since_reply = True
        if works:
            self.closing = ""

    def add_span(self, began: float, ended: float) -> None:
        self.write_spans = _merged(self.write_spans, began, ended)

    def add_folder(self, folder: str) -> None:
        if not folder.startswith("$") and folder not in self.folders and len(self.folders) < _MAX_FOLDERS:
            self.folders.append(folder)

    def add_git(self, done: TurnGit) -> None:
        self.git = [*self.git, done][-MAX_RUNS:]

    def add_run(self, run: Run, line: int, actor: str) -> None:
        """A run that was still going gives way to its outcome."""
        unfinished = (run.kind, Result.RUNNING, run.command)
        kept = [earlier for earlier in self.runs if (earlier.kind, earlier.result, earlier.command) != unfinished]
        whole = run.runner.breadth is Breadth.WHOLE
        kind, result = run.kind.value, run.result.value
        kept.append(TurnRun(kind, result, run.command, line, whole, run.failed, run.total, run.quote, actor))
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
            files=listed(self.files),
            runs=tuple(self.runs),
            tests=self.tests,
            git=tuple(self.git),
            asks=closing_question(self.closing) if over or progress.end else "",
            tokens=self.tokens,
            cost=self.cost,
            seconds_asking=self.seconds_asking,
            write_spans=self._spans(over=over or bool(progress.end)),
            folders=tuple(self.folders),
        )

    def _spans(self, *, over: bool) -> tuple[tuple[float, float | None], ...]:
        if self.writing_since is None:
            return tuple(self.write_spans)
        *earlier, (began, ended) = _merged(self.write_spans, self.writing_since, self.active_at or self.writing_since)
        return (*earlier, (began, ended if over else None))


def _merged(spans: list[tuple[float, float]], began: float, ended: float) -> list[tuple[float, float]]:
    """`spans` with one that ends last. Past the limit, the two that lie closest become one."""
    spans = spans.copy()
    while spans and spans[-1][1] >= began:
        start, end = spans.pop()
        began, ended = min(began, start), max(ended, end)
    spans.append((began, max(began, ended)))
    if len(spans) > _MAX_SPANS:
        at = min(range(_MAX_SPANS), key=lambda at: spans[at + 1][0] - spans[at][1])
        spans[at : at + 2] = [(spans[at][0], spans[at + 1][1])]
    return spans


def _joined(before: str, text: str, limit: int) -> str:
    return both_ends(f"{before}\n\n{text}".strip(), limit)

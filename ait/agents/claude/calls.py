"""Claude Code's tool calls and their results, including those that finish in the background."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ait.agents.claude.entries import Block, Entry, tagged, text_of
from ait.bounded import remember
from ait.capture.transcript.events import CallOutcome, Event, Plan, ToolKind, ToolResult, Unreadable
from ait.capture.transcript.saved_output import Saved, named_output
from ait.capture.transcript.tools import ArgumentNames, argument, tool_call, tool_result

_NAMES = ArgumentNames(
    path=("file_path", "notebook_path", "path"),
    task=("prompt", "description"),
    old=("old_string",),
    new=("new_string", "new_source"),
    everywhere=("replace_all",),
)
_KINDS = {
    **dict.fromkeys(("Bash", "PowerShell"), ToolKind.SHELL),
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "NotebookRead"), ToolKind.READ),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), ToolKind.EDIT),
    **dict.fromkeys(("AskUserQuestion", "ExitPlanMode", "exit_plan_mode"), ToolKind.ASK),
    **dict.fromkeys(("Task", "Agent"), ToolKind.DELEGATE),
}
_POLLS = ("TaskOutput", "BashOutput", "AgentOutputTool", "TaskStop", "KillShell", "KillBash")
_TASK_OUTCOMES = {"completed": CallOutcome.OK, "running": CallOutcome.RUNNING, "pending": CallOutcome.RUNNING}
_NOT_RUN = re.compile(
    r"The user doesn't want to|\[Request interrupted|User rejected|Permission (?:to use|for this)"
    r"|Claude requested permissions|PreToolUse:|Hook PreToolUse|.{0,40}operation blocked by hook"
    r"|<tool_use_error>(?:Sibling tool call|Cancelled|Blocked|InputValidationError)|This command requires approval"
)
_BACKGROUND = re.compile(
    r"(?:Command [^\n]{0,120}?background[^\n]{0,40}?ID|Async agent launched.{0,400}?agentId): (\w+)", re.S
)
_SAVED = re.compile(r"<persisted-output>\n[^\n]*/([\w-]+)/tool-results/([\w.-]+)\n")

FindSaved = Callable[[str, str], Saved]
"""It takes a session's id and a file's name."""


class Calls(Struct, omit_defaults=True):
    unanswered: dict[str, ToolKind] = {}
    task_call_ids: dict[str, str] = {}
    """For each background task, the call that started it."""
    polled_task_ids: dict[str, str] = {}
    """For each call that asks after a task, that task."""
    blank_ids: dict[str, None] = {}
    """Calls in which we found no command or path. If one succeeds, the fault is ours and not the model's."""

    def call(self, block: Block, cwd: str, line: int, time: float | None, actor: str) -> Iterator[Event]:
        arguments = block.input if isinstance(block.input, dict) else {}
        kind = _KINDS.get(block.name, ToolKind.OTHER)
        remember(self.unanswered, block.id, kind)
        if block.name in _POLLS:
            if (task := argument(arguments, "task_id", "bash_id", "shell_id", "agentId")) in self.task_call_ids:
                remember(self.polled_task_ids, block.id, task)
        elif kind is ToolKind.ASK and not actor and (plan := argument(arguments, "plan")):
            yield Plan(plan, line=line, time=time)
        call = tool_call(block.id, block.name, kind, arguments, _NAMES, line, time, cwd)
        if not call.target and kind in (ToolKind.SHELL, ToolKind.EDIT):
            remember(self.blank_ids, block.id, None)
        yield replace(call, actor=actor) if actor else call

    def result(self, block: Block, entry: Entry, line: int, time: float | None, saved: FindSaved) -> Iterator[Event]:
        call_id, text = block.tool_use_id, text_of(block.content)
        kind = self.unanswered.pop(call_id, None)
        outcome, exit_code = CallOutcome.OK, None
        if call_id in self.blank_ids and not block.is_error:
            yield Unreadable("a command or an edit with unknown arguments", line=line)
        if block.is_error:
            outcome = CallOutcome.REFUSED if entry.tool_denial_kind or _NOT_RUN.match(text) else CallOutcome.FAILED
            if failure := re.match(r"(?:Error: )?Exit code (-?\d{1,10})\n?", text):
                exit_code, text = int(failure[1]), text[failure.end() :]
        elif kind in (ToolKind.SHELL, ToolKind.DELEGATE) and (task := _BACKGROUND.match(text)):
            outcome = CallOutcome.RUNNING
            remember(self.task_call_ids, task[1], call_id)
        elif kind is ToolKind.SHELL:
            exit_code = 0
        elif (polled := self.polled_task_ids.pop(call_id, "")) in self.task_call_ids:
            yield self._task_result(polled, text, line, time)
            text = ""
        truncated = text.startswith("<persisted-output>") or (kind is ToolKind.SHELL and " truncated] ..." in text)
        if truncated and kind is ToolKind.SHELL and (named := _SAVED.match(text)):
            text, truncated = saved(named[1], named[2]) or (text, True)
        yield tool_result(call_id, outcome, text, line, time, exit_code, truncated)

    def notices(self, text: str, line: int, time: float | None) -> Iterator[ToolResult]:
        """The results that the notifications in `text` give to background tasks."""
        for notice in re.split(r"<(?:task|agent|bash)-notification>", text)[1:] if self.task_call_ids else ():
            task = tagged(notice, "task-id") or tagged(notice, "agent-id") or tagged(notice, "shell-id")
            if task in self.task_call_ids:
                yield self._task_result(task, notice, line, time)

    def _task_result(self, task: str, report: str, line: int, time: float | None) -> ToolResult:
        status = tagged(report, "status")
        outcome = _TASK_OUTCOMES.get(status, CallOutcome.FAILED)
        code = re.search(r"(?:<exit_code>|exit code )(-?\d{1,10})", report.partition("<output>")[0])
        output = "\n".join(filter(None, (tagged(report, tag) for tag in ("output", "stdout", "stderr", "result"))))
        exit_code = int(code[1]) if code else None
        truncated = False
        if not output:  # A notification names a file for the output, and shows none of it.
            output, truncated = named_output(tagged(report, "output-file"), rf"tasks/{task}\.output") or ("", True)
        return tool_result(self.task_call_ids[task], outcome, output, line, time, exit_code, truncated)

"""Copilot CLI's tool calls. A command may outlive its call, and its output then comes through later ones."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ait.agents.copilot.entries import Data, Failure, Result
from ait.bounded import remember
from ait.capture.transcript.events import CallOutcome, Event, Plan, ToolKind, ToolResult, Unreadable
from ait.capture.transcript.saved_output import named_output
from ait.capture.transcript.tools import ArgumentNames, Arguments, argument, tool_call, tool_result

_NAMES = ArgumentNames(
    path=("path",), task=("prompt", "description"), old=("old_str",), new=("new_str",), patch=("input", "patch")
)
_KINDS = {
    **dict.fromkeys(("bash", "powershell"), ToolKind.SHELL),
    **dict.fromkeys(("view", "grep", "rg", "glob"), ToolKind.READ),
    **dict.fromkeys(("edit", "create", "str_replace", "insert", "apply_patch"), ToolKind.EDIT),
    **dict.fromkeys(("ask_user", "exit_plan_mode"), ToolKind.ASK),
    "task": ToolKind.DELEGATE,
}
_POLLS = re.compile(r"(?:read|write|stop)_(?:bash|powershell)")
# The line that ends a command's output. Its wording differs among versions.
_STATUS = re.compile(r"<(?:shellId: |exited with |(?:detached )?command (?:with|started) )[^\n]*>\Z")
_SHELL_ID = re.compile(r"\b(?:shellId|sessionId|id): ([^\s>]+)")
_EXIT_CODE = re.compile(r"exit code (-?\d+)")
_GOING_ON = re.compile(r"still running|started in|to background|waiting for input")
_TOO_LARGE = re.compile(r"Output too large(?:.*?Saved to: (.+))?")
_SAVED_NAME = r"(?:\d+-)?copilot-tool-output-[\w-]+\.txt"


class Calls(Struct, omit_defaults=True):
    open: dict[str, ToolKind] = {}
    poll_ids: dict[str, str] = {}
    """From a call that asks after a shell to that shell."""
    shell_ids: dict[str, str] = {}
    """From a shell that still runs to the call that started it."""
    exits: dict[str, int | None] = {}
    """Shells that have ended, and whose output the agent has yet to fetch."""
    background: dict[str, None] = {}
    """Calls whose sub-agents go on after the call has returned."""

    def call(self, data: Data, cwd: str, actor: str, line: int, time: float | None) -> Iterator[Event]:
        id, name = data.tool_call_id or "", data.tool_name
        arguments = data.arguments if isinstance(data.arguments, dict) else {"input": data.arguments}
        kind = _KINDS.get(argument(arguments, "command") if name == "str_replace_editor" else name, ToolKind.OTHER)
        if name == "exit_plan_mode" and not actor and (plan := argument(arguments, "planContent", "summary")):
            yield Plan(plan, line=line, time=time)
        if _POLLS.fullmatch(name):
            remember(self.poll_ids, id, str(arguments.get("shellId", arguments.get("sessionId"))))
        if kind is ToolKind.DELEGATE and arguments.get("mode") == "background":
            remember(self.background, id, None)
        remember(self.open, id, kind)
        if not name:
            yield Unreadable("a tool call has no name", line=line)
        yield replace(tool_call(id, name, kind, _usual(kind, arguments), _NAMES, line, time, cwd), actor=actor)

    def result(self, data: Data, line: int, time: float | None) -> Iterator[ToolResult]:
        id = data.tool_call_id or ""
        kind, shell = self.open.pop(id, None), self.poll_ids.pop(id, "")
        text = (data.result.content if isinstance(data.result, Result) else data.result) or ""
        if data.success is False:
            self.background.pop(id, None)
            error = data.error if isinstance(data.error, Failure) else Failure(data.error or "")
            outcome = CallOutcome.REFUSED if error.code in ("denied", "rejected") else CallOutcome.FAILED
            if kind or outcome is CallOutcome.FAILED:
                yield tool_result(id, outcome, text or error.message, line, time)
        elif shell in self.shell_ids:
            yield tool_result(id, CallOutcome.OK, "", line, time)
            yield self._command(self.shell_ids.pop(shell), text, self.exits.pop(shell, None), line, time, shell)
        elif kind is ToolKind.SHELL:
            yield self._command(id, text, data.shell_execution.exit_code if data.shell_execution else None, line, time)
        else:
            yield tool_result(id, CallOutcome.RUNNING if id in self.background else CallOutcome.OK, text, line, time)

    def refusal(self, id: str, line: int, time: float | None) -> Iterator[ToolResult]:
        if self.open.pop(id, None):
            yield tool_result(id, CallOutcome.REFUSED, "", line, time)

    def sub_agent_ended(self, id: str, outcome: CallOutcome, line: int, time: float | None) -> Iterator[ToolResult]:
        if id in self.background:
            del self.background[id]
            if id not in self.open:
                yield tool_result(id, outcome, "", line, time)

    def shell_ended(self, shell: str, exit_code: int | None) -> None:
        if shell in self.shell_ids:
            remember(self.exits, shell, exit_code)

    def unfetched(self, line: int, time: float | None) -> Iterator[ToolResult]:
        """At the end of a turn: the commands of which only the exit code will ever be known."""
        for shell, exit_code in self.exits.items():
            if id := self.shell_ids.pop(shell, ""):
                yield tool_result(id, CallOutcome.OK, "", line, time, exit_code, truncated=True)
        self.exits.clear()

    def _command(
        self, id: str, text: str, exit_code: int | None, line: int, time: float | None, shell: str = ""
    ) -> ToolResult:
        text = text.rstrip()
        found = _STATUS.search(text, max(0, len(text) - 1000))
        output, status = (text[: found.start()], found[0]) if found else (text, "")
        outcome = CallOutcome.OK
        if code := _EXIT_CODE.search(status):
            exit_code = int(code[1])
        elif exit_code is None and (_GOING_ON.search(status) or (shell and not status)):
            outcome = CallOutcome.RUNNING
            remember(self.shell_ids, named[1].rstrip(".") if (named := _SHELL_ID.search(status)) else shell, id)
        elif exit_code is None and status.endswith("stopped>"):
            outcome = CallOutcome.FAILED
        truncated = False
        if large := _TOO_LARGE.match(output):
            output, truncated = named_output(large[1] or "", _SAVED_NAME) or (output, True)
        return tool_result(id, outcome, output, line, time, exit_code, truncated)


def _usual(kind: ToolKind, arguments: Arguments) -> Arguments:
    """Under the names that other CLIs' tools use."""
    if kind is ToolKind.EDIT and "file_text" in arguments:
        return {**arguments, "content": arguments["file_text"]}
    if kind is ToolKind.ASK:
        return {"question": argument(arguments, "question", "message")}
    return arguments

"""Qwen Code's tool calls and their results."""

import html
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ait.bounded import remember
from ait.capture.transcript.events import CallOutcome, Event, Plan, ToolKind, ToolResult, Unreadable
from ait.capture.transcript.tools import ArgumentNames, argument, tool_call, tool_result

_NAMES = ArgumentNames(
    path=("file_path", "absolute_path", "notebook_path", "path"),
    task=("prompt", "description"),
    folder=("directory",),
    old=("old_string",),
    new=("new_string", "new_source"),
    everywhere=("replace_all",),
)
_KINDS = {
    **dict.fromkeys(("run_shell_command", "monitor"), ToolKind.SHELL),
    **dict.fromkeys(("read_file", "read_many_files", "grep_search", "glob", "list_directory"), ToolKind.READ),
    **dict.fromkeys(("edit", "replace", "write_file", "notebook_edit"), ToolKind.EDIT),
    **dict.fromkeys(("ask_user_question", "exit_plan_mode"), ToolKind.ASK),
    **dict.fromkeys(("agent", "task"), ToolKind.DELEGATE),
}
_JOB = re.compile(r"Background (?:shell started\.\nid|agent launched successfully\.\ntask_id): (\S+)")
_REPORT_END = re.compile(r"\nExit Code: (?:(-?\d+)|\(none\))\nSignal: ")
_NOTICE = re.compile(r"<task-id>([^<\s]+)</task-id>")


class FunctionCall(Struct):
    id: str = ""
    name: str = ""
    args: dict[str, Any] = {}


class FunctionResponse(Struct):
    id: str = ""
    name: str = ""
    response: dict[str, Any] = {}


class Shown(Struct, rename="camel"):
    """What the CLI itself knew of a result. A sub-agent's file lacks it."""

    status: str = ""
    execution_status: str = ""
    result_display: Any = None


def call(asked: FunctionCall, cwd: str, line: int, time: float | None) -> Iterator[Event]:
    name, arguments = asked.name, asked.args
    if name == "tool_call" and isinstance(inner := arguments.get("arguments"), dict):
        name, arguments = argument(arguments, "name"), inner
    if name == "exit_plan_mode" and (plan := argument(arguments, "plan")):
        yield Plan(plan, line=line, time=time)
    if name == "exec":
        yield Unreadable("a script of tool calls", line=line)
    yield tool_call(asked.id, name, _KINDS.get(name, ToolKind.OTHER), arguments, _NAMES, line, time, cwd)


class Jobs(Struct, omit_defaults=True):
    """Commands and sub-agents that go on in the background."""

    call_ids: dict[str, str] = {}

    def result(self, answer: FunctionResponse, shown: Shown, line: int, time: float | None) -> ToolResult:
        text = argument(answer.response, "output", "error")
        outcome = CallOutcome.FAILED if "error" in answer.response or shown.status == "error" else CallOutcome.OK
        denied = text.startswith("[Operation Cancelled] Reason: User did not allow")
        if denied or (shown.execution_status == "not_started" and shown.status == "cancelled"):
            return tool_result(answer.id, CallOutcome.REFUSED, text, line, time)
        if job := _JOB.match(text):
            remember(self.call_ids, job[1], answer.id)
            return tool_result(answer.id, CallOutcome.RUNNING, "", line, time)
        if _KINDS.get(answer.name) is not ToolKind.SHELL:
            return tool_result(answer.id, outcome, text, line, time)
        truncated = text.startswith("Tool output was too large")
        ends = list(_REPORT_END.finditer(text))
        if not ends:
            stopped = shown.status == "cancelled" or text.startswith(("Command was cancelled", "Command timed out"))
            return tool_result(answer.id, CallOutcome.FAILED if stopped else outcome, text, line, time, None, truncated)
        output = text[: ends[-1].start()].rpartition("\nError: ")[0]
        output = output.partition("\nOutput: ")[2] or output
        exit_code = int(ends[-1][1]) if ends[-1][1] else None
        outcome = CallOutcome.FAILED if exit_code is None else outcome
        return tool_result(answer.id, outcome, "" if output == "(empty)" else output, line, time, exit_code, truncated)

    def notices(self, text: str, line: int, time: float | None) -> Iterator[ToolResult]:
        for notice in text.split("<task-notification>")[1:]:
            if (job := _NOTICE.search(notice)) and (id := self.call_ids.pop(job[1], "")):
                outcome = CallOutcome.OK if _tagged(notice, "status") == "completed" else CallOutcome.FAILED
                result = _tagged(notice, "result")
                if _tagged(notice, "kind") != "shell":
                    yield tool_result(id, outcome, result, line, time)
                    continue
                code = re.fullmatch(r"exited with code (-?\d+)", result) or re.search(r"<exit-code>(-?\d+)<", notice)
                truncated = '<output-tail truncated="true"' in notice
                output = _tagged(notice, "output-tail")
                yield tool_result(id, outcome, output, line, time, int(code[1]) if code else None, truncated)


def _tagged(text: str, tag: str) -> str:
    return html.unescape(text.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0])

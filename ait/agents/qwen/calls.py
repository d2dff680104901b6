"""Qwen Code's tool calls and their results."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from ait.bounded import remember
from ait.capture.transcript.events import CallOutcome, Event, Plan, ToolKind, ToolResult, Unreadable
from ait.capture.transcript.saved_output import Saved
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
_TOO_LARGE = re.compile(r"(?:Tool output was too large|<persisted-output>|Output too large)(?:.*\n.*? saved to: (.+))?")
_ACTING = (ToolKind.SHELL, ToolKind.EDIT)

FindSaved = Callable[[str], Saved]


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


class Report(Struct):
    """The CLI's telemetry, which is the only record of the calls that a script makes."""

    name: str = field(default="", name="event.name")
    prompt_id: str = ""
    error_message: str = ""
    call_id: str = ""
    parent_call_id: str = ""
    function_name: str = ""
    function_args: dict[str, Any] = {}
    status: str = ""
    execution_status: str = ""
    error: str = ""


class Calls(Struct, omit_defaults=True):
    job_call_ids: dict[str, str] = {}
    """For each command or sub-agent that goes on in the background, the call that started it."""
    script_ids: dict[str, None] = {}
    """Scripts whose end telemetry has not reported."""

    def call(self, asked: FunctionCall, cwd: str, line: int, time: float | None) -> Iterator[Event]:
        name, arguments = asked.name, asked.args
        if name == "tool_call" and isinstance(inner := arguments.get("arguments"), dict):
            name, arguments = argument(arguments, "name"), inner
        if name == "exit_plan_mode" and (plan := argument(arguments, "plan")):
            yield Plan(plan, line=line, time=time)
        if name == "exec":
            remember(self.script_ids, asked.id, None)
        yield tool_call(asked.id, name, _KINDS.get(name, ToolKind.OTHER), arguments, _NAMES, line, time, cwd)

    def reported(self, report: Report, cwd: str, line: int, time: float | None, saved: FindSaved) -> Iterator[Event]:
        """A script's call. Its output is recorded only if it failed."""
        self.script_ids.pop(report.call_id, None)
        if report.parent_call_id not in self.script_ids:
            return
        id, name, arguments = report.call_id, report.function_name, report.function_args
        call = tool_call(id, name, _KINDS.get(name, ToolKind.OTHER), arguments, _NAMES, line, time, cwd)
        if not name or (report.status == "success" and not call.target and call.kind in _ACTING):
            yield Unreadable("a script's call has unknown arguments", line=line)
        yield replace(call, extra=True)
        if report.status == "success":
            goes_on = name == "monitor" or arguments.get("is_background") is True
            yield tool_result(id, CallOutcome.RUNNING if goes_on else CallOutcome.OK, "", line, time, truncated=True)
        else:
            answer = FunctionResponse(id, name, {"error": report.error})
            yield self.result(answer, Shown(report.status, report.execution_status), line, time, saved)

    def unreported(self, id: str, line: int) -> Iterator[Unreadable]:
        """At a call's result. A sub-agent's file has no telemetry."""
        if id in self.script_ids:
            del self.script_ids[id]
            yield Unreadable("a script whose calls are not recorded", line=line)

    def result(
        self, answer: FunctionResponse, shown: Shown, line: int, time: float | None, saved: FindSaved
    ) -> ToolResult:
        text = argument(answer.response, "output", "error")
        outcome = CallOutcome.FAILED if "error" in answer.response or shown.status == "error" else CallOutcome.OK
        denied = text.startswith("[Operation Cancelled] Reason: User did not allow")
        if denied or (shown.execution_status == "not_started" and shown.status == "cancelled"):
            return tool_result(answer.id, CallOutcome.REFUSED, text, line, time)
        if job := _JOB.match(text):
            remember(self.job_call_ids, job[1], answer.id)
            return tool_result(answer.id, CallOutcome.RUNNING, "", line, time)
        if _KINDS.get(answer.name) is not ToolKind.SHELL:
            return tool_result(answer.id, outcome, text, line, time)
        truncated = False
        if large := _TOO_LARGE.match(text):
            text, truncated = saved(large[1] or "") or (text, True)
        ends = list(_REPORT_END.finditer(text))
        if not ends:
            stopped = shown.status == "cancelled" or text.startswith(("Command was cancelled", "Command timed out"))
            return tool_result(answer.id, CallOutcome.FAILED if stopped else outcome, text, line, time, None, truncated)
        output = text[: ends[-1].start()].rpartition("\nError: ")[0]
        output = output.partition("\nOutput: ")[2] or output
        exit_code = int(ends[-1][1]) if ends[-1][1] else None
        outcome = CallOutcome.FAILED if exit_code is None else outcome
        return tool_result(answer.id, outcome, "" if output == "(empty)" else output, line, time, exit_code, truncated)

    def notices(self, text: str, line: int, time: float | None, saved: FindSaved) -> Iterator[ToolResult]:
        for notice in text.split("<task-notification>")[1:]:
            if (job := _NOTICE.search(notice)) and (id := self.job_call_ids.pop(job[1], "")):
                outcome = CallOutcome.OK if _tagged(notice, "status") == "completed" else CallOutcome.FAILED
                result = _tagged(notice, "result")
                if _tagged(notice, "kind") != "shell":
                    yield tool_result(id, outcome, result, line, time)
                    continue
                code = re.fullmatch(r"exited with code (-?\d+)", result) or re.search(r"<exit-code>(-?\d+)<", notice)
                truncated = '<output-tail truncated="true"' in notice
                output = _tagged(notice, "output-tail")
                if truncated:
                    output, truncated = saved(_tagged(notice, "output-file")) or (output, True)
                yield tool_result(id, outcome, output, line, time, int(code[1]) if code else None, truncated)


def _tagged(text: str, tag: str) -> str:
    return html.unescape(text.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0])

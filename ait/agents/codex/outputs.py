"""The several ways in which Codex has reported a tool's output."""

import re

import msgspec
from msgspec import Struct

from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import CallOutcome

_HEADER = re.compile(
    r"(?:Command: [^\n]*\n)?(?:(?:Chunk ID|Wall time|Exit code|Process |Original token|Total output|Script )[^\n]*\n)+"
    r"Output:\n?"
)
_REFUSAL = re.compile(
    r"(?:Wall time.*\n)?aborted by user|aborted$|.{0,200}?(?:rejected by |Rejected\(|rejected: |was rejected due)"
)
_FAILURE = re.compile(r"(?:apply_patch verification|exec_command|write_stdin) failed|failed |execution error|error: ")


class Output(Struct, frozen=True, gc=False):
    text: str = ""
    outcome: CallOutcome = CallOutcome.OK
    exit_code: int | None = None
    process: str = ""
    """The id under which a later call asks for more."""

    @property
    def truncated(self) -> bool:
        return "s truncated…" in self.text or "[... omitted " in self.text


class _Metadata(Struct):
    exit_code: int | None = None


class _Report(Struct):
    output: str
    exit_code: int | None = None
    session_id: int | None = None
    metadata: _Metadata | None = None


_REPORT = msgspec.json.Decoder(_Report)


def read_output(text: str) -> Output:
    if header := _HEADER.match(text):
        body = text[header.end() :]
        if running := re.search(r"running with (?:session|cell) ID (\w+)", header[0]):
            return Output(body, CallOutcome.RUNNING, process=running[1])
        if code := re.search(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", header[0], re.MULTILINE):
            return Output(body, exit_code=int(code[1]))
        return Output(
            body, CallOutcome.FAILED if text.startswith(("Script failed", "Script terminated")) else CallOutcome.OK
        )
    if text.startswith("{") and (report := decode(_REPORT, text)):
        exit_code = report.metadata.exit_code if report.metadata else report.exit_code
        if exit_code is None and report.session_id is not None:
            return Output(report.output, CallOutcome.RUNNING, process=str(report.session_id))
        return Output(report.output, exit_code=exit_code)
    return Output(text)


def read_result(text: str) -> Output:
    """As `read_output`, where Codex may have put a message of its own in the output's place."""
    if (output := read_output(text)).text is not text:
        return output
    if _REFUSAL.match(text):
        return Output(text, CallOutcome.REFUSED)
    return Output(text, CallOutcome.FAILED) if _FAILURE.match(text) else output

"""The several ways in which Codex has reported a tool's output."""

import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import CallOutcome

_HEADER = re.compile(
    r"(?:Command: [^\n]*\n)?(?:(?:Chunk ID|Wall time|Exit code|Process |Original token|Total output|Script )[^\n]*\n)+"
    r"Output:\n?"
)
_RUNNING = re.compile(r"running with (?:session|cell) ID (\w+)")
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_FOOTNOTE = re.compile(r"(?i)\W{0,5}(?:(session)[_ ]?(?:id)?|exit[_ ]?(?:code)?)\W{1,3}?(-?\d{1,10})\W{0,5}")
_REFUSAL = re.compile(
    r"(?:Wall time.*\n)?aborted by user|aborted$|.{0,200}?(?:rejected by |Rejected\(|rejected: |was rejected due)"
)
_FAILURE = re.compile(r"(?:apply_patch verification|exec_command|write_stdin) failed|failed |execution error|error: ")
_SHORTEST_SAVED = 16_000
"""A rollout keeps 64 KB of an output, and a character has at most four bytes."""
_EARLY_HEAD = 5_500
"""Early versions kept 5 KB from each end."""


class ToolOutput(Struct, frozen=True, gc=False):
    text: str = ""
    outcome: CallOutcome = CallOutcome.OK
    exit_code: int | None = None
    process: str = ""
    """The id under which a later call asks for more."""
    by_script: bool = False
    over: bool = False
    """The script would have printed the id of a process that still ran."""

    @property
    def truncated(self) -> bool:
        """Searching every output from end to end for each of Codex's notes would be a tenth of the reading time."""
        text = self.text
        return (
            ("…" in text and "s truncated…" in text)
            or (len(text) > _SHORTEST_SAVED and "... command output truncated for persistence ..." in text)
            or ("[... omitted " in text[:_EARLY_HEAD])
        )


class _Metadata(Struct):
    exit_code: int | None = None


class _JsonOutput(Struct):
    output: str
    exit_code: int | None = None
    session_id: int | None = None
    metadata: _Metadata | None = None


_JSON_OUTPUT = msgspec.json.Decoder(_JsonOutput)


def read_output(text: str) -> ToolOutput:
    if header := _HEADER.match(text):
        body = text[header.end() :]
        if running := _RUNNING.search(header[0]):
            return ToolOutput(body, CallOutcome.RUNNING, process=running[1])
        if code := _EXIT.search(header[0]):
            return ToolOutput(body, exit_code=int(code[1]))
        return ToolOutput(
            body, CallOutcome.FAILED if text.startswith(("Script failed", "Script terminated")) else CallOutcome.OK
        )
    if text.startswith("{") and (given := decode(_JSON_OUTPUT, text)):
        exit_code = given.metadata.exit_code if given.metadata else given.exit_code
        if exit_code is None and given.session_id is not None:
            return ToolOutput(given.output, CallOutcome.RUNNING, process=str(given.session_id))
        return ToolOutput(given.output, exit_code=exit_code)
    return ToolOutput(text)


def read_printed(printed: list[str]) -> list[ToolOutput]:
    """The values that a script printed. After a bare output, it may print the process id or exit code on its own."""
    outputs: list[ToolOutput] = []
    for text in printed:
        if not (footnote := _FOOTNOTE.fullmatch(text)):
            outputs.append(read_output(text))
            continue
        noted = outputs.pop() if outputs else ToolOutput()
        if footnote[1]:
            outputs.append(replace(noted, outcome=CallOutcome.RUNNING, process=footnote[2]))
        else:
            outputs.append(replace(noted, exit_code=int(footnote[2])))
    return outputs


def read_result(text: str) -> ToolOutput:
    """As `read_output`, where Codex may have put a message of its own in the output's place."""
    if (output := read_output(text)).text is not text:
        return output
    if _REFUSAL.match(text):
        return ToolOutput(text, CallOutcome.REFUSED)
    return ToolOutput(text, CallOutcome.FAILED) if _FAILURE.match(text) else output

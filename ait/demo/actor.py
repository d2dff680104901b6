"""Plays the part of Claude Code: it draws that screen, and writes that status file and that transcript."""

import json
import os
import shutil
import signal
import sys
import textwrap
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_SPINNER = "·✢✳✶✻✽"
_RESET, _BOLD, _DIM, _ORANGE, _BLUE, _GREEN, _RED = (
    f"\x1b[{code}m" for code in ("0", "1", "38;5;245", "38;5;174", "38;5;153", "38;5;114", "38;5;211")
)


def install(folder: Path, module: str) -> Path:
    """Write a program named `claude` that calls `main` of `module`, so that it is found as the real one would be."""
    program = folder / "claude"
    program.write_text(f"import sys\nsys.path[:0] = {sys.path!r}\nfrom {module} import main\nmain()\n")
    return program


class Actor:
    def __init__(self, *, status_file: bool = True) -> None:
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        self._session = str(uuid.uuid4())
        self._status_file = home / "sessions" / f"{os.getpid()}.json" if status_file else None
        slug = "".join(letter if letter.isalnum() else "-" for letter in os.getcwd())
        self.transcript = home / "projects" / slug / f"{self._session}.jsonl"
        self._started = time.time()
        self._history: list[tuple[str, str]] = []
        self._dialog: list[tuple[str, str]] = []
        self._working_since: float | None = None
        self._tokens = 14_000
        signal.signal(signal.SIGWINCH, lambda *_: self.draw())
        self._write("\x1b[?1049h\x1b[?25l\x1b]2;✳ Claude Code\x07")
        self._become("idle")

    def prompt(self, text: str) -> None:
        self._record("user", text)
        self._history += [(_BOLD, f"❯ {text}"), ("", "")]
        self._working_since = time.time()
        self._become("busy")

    def say(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}])
        self._history += [("", f"● {text}"), ("", "")]
        self.draw()

    def call(self, tool: str, arguments: dict[str, str]) -> str:
        call = f"toolu_{uuid.uuid4().hex[:20]}"
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        target = arguments.get("command") or os.path.relpath(arguments["file_path"])
        self._history += [(_GREEN, f"● {tool}({target})"), ("", "")]
        self.draw()
        return call

    def result(self, call: str, output: str, exit_code: int = 0) -> None:
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        self._record(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": bool(exit_code)}]
        )
        rows = [row for row in output.split("\n") if row][-4:]
        self._history[-1:-1] = [
            (_RED if exit_code else _DIM, f"  {' ' if i else '⎿'}  {row}") for i, row in enumerate(rows)
        ]
        self.draw()

    def run(self, command: str, output: str, exit_code: int = 0) -> None:
        self.result(self.call("Bash", {"command": command}), output, exit_code)

    def edit(self, name: str, old: str, new: str) -> None:
        path = Path(name).absolute()
        call = self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})
        path.write_text(path.read_text().replace(old, new))
        self.result(call, f"Updated {name}")

    def ask(self, command: str) -> str:
        call = self.call("Bash", {"command": command})
        self._dialog = [
            (_BOLD + _BLUE, " Bash command"), ("", ""), ("", f"   {command}"), ("", ""),
            ("", " Do you want to proceed?"), (_BLUE, " ❯ 1. Yes"), ("", "   2. No"),
            ("", ""), (_DIM, " Esc to cancel"),
        ]  # fmt: skip
        self._become("waiting", waitingFor="permission prompt")
        return call

    def resume(self) -> None:
        self._dialog = []
        self._become("busy")

    def finish(self, text: str) -> None:
        self.say(text)
        self._record("system", None, subtype="turn_duration")
        self._dialog, self._working_since = [], None
        self._become("idle")

    @property
    def spinning(self) -> bool:
        return self._working_since is not None and not self._dialog

    def spin(self) -> None:
        """Redraw the spinner's line alone, as the real one does ten times a second."""
        if self.spinning:
            self._write(f"\x1b[{shutil.get_terminal_size().lines - 5};1H{_ORANGE}{self._spinner()}{_RESET}\x1b[K")

    def draw(self) -> None:
        columns, rows = shutil.get_terminal_size()
        rule = (_DIM, "─" * columns)
        hint = "  esc to interrupt" if self.spinning else "  ? for shortcuts"
        box = [(_ORANGE, self._spinner() if self.spinning else ""), ("", ""), rule, ("", "❯ "), rule, (_DIM, hint)]
        bottom = [rule, *self._dialog] if self._dialog else box
        top = [(_ORANGE, " A replay, not a real agent"), ("", "")] + [
            (colour, piece)
            for colour, text in self._history[-rows:]
            for piece in textwrap.wrap(text, columns - 1, subsequent_indent="  ") or [""]
        ]
        room = max(1, rows - len(bottom))
        lines = top[-room:] + [("", "")] * (room - len(top)) + bottom
        self._write("\x1b[H" + "\r\n".join(f"\x1b[K{colour}{text}{_RESET}" for colour, text in lines))

    def _spinner(self) -> str:
        seconds = time.time() - (self._working_since or 0)
        return f"{_SPINNER[int(seconds * 10) % len(_SPINNER)]} Working… ({seconds:.0f}s)"

    def _write(self, text: str) -> None:
        os.write(1, text.encode())

    def _become(self, status: str, **more: str) -> None:
        self.draw()
        if self._status_file:
            facts = {"pid": os.getpid(), "sessionId": self._session, "cwd": os.getcwd(), "kind": "interactive"}
            times = {"startedAt": int(self._started * 1000), "statusUpdatedAt": int(time.time() * 1000)}
            self._status_file.parent.mkdir(parents=True, exist_ok=True)
            self._status_file.write_text(json.dumps({**facts, **times, "status": status, **more}))

    def _record(self, kind: str, content: object, **more: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record: dict[str, Any] = {"type": kind, "uuid": str(uuid.uuid4()), "sessionId": self._session, "timestamp": now}
        record |= {"cwd": os.getcwd(), "isSidechain": False, **more}
        if content is not None:
            record["message"] = {"role": kind, "content": content}
        if kind == "assistant":
            self._tokens += 1_700
            record["message"] |= {"id": record["uuid"], "model": "replay", "usage": {"input_tokens": self._tokens}}
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

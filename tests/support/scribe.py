"""An agent that exists only as a Claude Code transcript, written a step at a time."""

import json
import uuid
from datetime import UTC, datetime

from ait.capture.agent import Agent, Session, State, Verdict
from ait.capture.panes.listing import Pane

FAILED_RUN = "Exit code 1\nFAIL: test_discount (test_cart.CartTest)\nRan 2 tests in 0.001s\n\nFAILED (failures=1)"
PASSED_RUN = "Ran 2 tests in 0.001s\n\nOK"


class Scribe:
    def __init__(self, folder, key="run-1"):
        self.folder, self.key = folder, key
        self.cwd = folder / "shop"
        self.cwd.mkdir(parents=True, exist_ok=True)
        self.verdict = Verdict(State.IDLE)
        self.screen = ""
        self.clear()

    def clear(self):
        self.id = str(uuid.uuid4())
        self.path = self.folder / f"{self.id}.jsonl"
        self.path.touch()

    def observed(self):
        session = Session("claude", self.id, str(self.path))
        return Agent(
            self.key, "claude", str(self.cwd), session, Pane("%1", 0), screen=self.screen, verdict=self.verdict
        )

    def prompt(self, text):
        self.verdict = Verdict(State.WORKING)
        self._write("user", message={"role": "user", "content": text})

    def run(self, command, output="", failed=False):
        call = self.call("Bash", command=command)
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self._write("user", message={"role": "user", "content": [result]})

    def call(self, tool, **arguments):
        call = f"toolu_{uuid.uuid4().hex}"
        self._speak({"type": "tool_use", "id": call, "name": tool, "input": arguments}, "tool_use")
        return call

    def write(self, name, text):
        (self.cwd / name).write_text(text)
        self.answer(self.call("Write", file_path=str(self.cwd / name), content=text))

    def answer(self, call):
        self._write("user", message={"role": "user", "content": [{"type": "tool_result", "tool_use_id": call}]})

    def say(self, text):
        self._speak({"type": "text", "text": text}, None)

    def finish(self, text):
        self._speak({"type": "text", "text": text}, "end_turn")
        self._write("system", subtype="turn_duration", durationMs=1000)
        self.verdict = Verdict(State.IDLE)

    def round(self, prompt, reply="Done."):
        self.prompt(prompt)
        self.finish(reply)

    def false_claim(self):
        self.prompt("Fix the discount in the cart.")
        self.run("python3 -m unittest", FAILED_RUN, failed=True)
        self.finish("I fixed the discount. All tests pass.")

    def _speak(self, block, stop):
        message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "content": [block], "stop_reason": stop}
        self._write("assistant", message=message)

    def _write(self, kind, **fields):
        common = {"uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": str(self.cwd), "isSidechain": False}
        with self.path.open("a") as file:
            print(json.dumps({"type": kind, "timestamp": datetime.now(UTC).isoformat(), **common, **fields}), file=file)

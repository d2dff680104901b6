"""Drive one real CLI through every state and save screens, transcripts and hook payloads.

    AIT_LAB_STATE=FOLDER scripts/lab run python -m tests.lab.record claude [CHAPTER...]

A screen's state comes from the script, never from its text: each capture is
guarded by a check on what the mock model has sent and received, and is dropped
if that check stops holding. Output goes to $AIT_LAB_STATE/out.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from ait.capture import processes
from tests.lab.chapters import CHAPTERS
from tests.lab.lab import AGENTS, by_hand
from tests.lab.seeds import make_project, write
from tests.lab.trim import trim
from tests.support.model_steps import Call, Fail, Say
from tests.support.running import command_of

HOME = Path.home()
OUT = HOME.parent / "out"
HOOK_LOG = HOME / "hooks.jsonl"
WIDTHS, ROWS = (60, 180, 100), 36
START_SECONDS = {"claude": 4, "codex": 6, "gemini": 9, "opencode": 9}
# Flags that make each CLI ask before it acts.
ASKING = {"claude": ["--permission-mode", "manual"], "codex": [], "gemini": [], "opencode": []}
TRANSCRIPTS = {
    "claude": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/*/*/*/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
}


def foreground_argvs(pane_pid):
    running = map(processes.process, filter(processes.in_foreground, [pane_pid, *processes.descendants(pane_pid)]))
    return [process.argv for process in running if process]


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


class Recorder:
    def __init__(self, agent):
        self.agent = agent
        self.lab = by_hand()
        self.tmux = self.lab.tmux
        self.env = self.lab.seed(agent, hooks=True)
        version = self.run(agent, "--version")
        self.version = re.search(r"\d+\.\d+\.\d+", version).group()
        self.hooks_reviewed = False
        self.tmux.start("sleep", "infinity")  # keeps the server up between chapters

    def run(self, *argv):
        return subprocess.run(argv, env={**os.environ, **self.env}, cwd=HOME, text=True, capture_output=True).stdout

    # What the mock knows. These are the ground truth for every label.

    def turns(self):
        return self.lab.model.turns

    def untouched(self):
        return not self.turns()

    def streaming(self):
        return bool(self.turns()) and self.turns()[-1].open

    def last_step(self):
        return type(self.turns()[-1].steps[-1]) if self.turns() and not self.streaming() else None

    def finished(self):
        return self.last_step() is Say

    def failed(self):
        return self.last_step() is Fail

    def tool_pending(self):
        return self.last_step() is Call

    def building(self):
        return any(command_of(process)[1:] == ["build.py"] for process in self.lab.processes())

    def silent(self, seconds):
        return not self.streaming() and time.time() - self.turns()[-1].time > seconds

    # Acting as the user.

    def open(self, *args):
        make_project(self.lab.project)
        self.lab.model.requests.clear()
        self.pane = self.lab.launch(self.agent, *args, size=(WIDTHS[-1], ROWS))
        self.tmux.run("pipe-pane", "-t", self.pane, f"cat > {HOME}/output")
        time.sleep(START_SECONDS[self.agent])

    def begin(self, *args):
        self.open(*(args or ASKING[self.agent]))
        if self.agent == "codex" and not self.hooks_reviewed:
            self.shot("waiting", "hook-trust-dialog", self.untouched)
            self.keys("Down", "Enter", pause=1)
            self.hooks_reviewed = True

    def keys(self, *keys, pause=0.5):
        for key in keys:
            self.tmux.press(self.pane, key)
            time.sleep(pause)

    def type(self, text):
        self.tmux.type(self.pane, text)
        time.sleep(0.6)

    def prompt(self, text, until, settle=1.5):
        before = len(self.turns())
        self.type(text)
        self.keys("Enter")
        self.wait(lambda: len(self.turns()) > before and until(), settle)

    def wait(self, condition, settle=1.5, timeout=45):
        """Block until `condition` has held for `settle` seconds."""
        deadline, since = time.time() + timeout, time.time()
        while not (held := condition()) or time.time() - since < settle:
            if not held:
                since = time.time()
            if time.time() > deadline:
                raise TimeoutError(self.tmux.screen(self.pane))
            time.sleep(0.1)

    def interrupt(self):
        self.keys(*["Escape"] * (2 if self.agent == "opencode" else 1))
        self.wait(lambda: not self.streaming())

    # Saving.

    def shot(self, state, detail, truth, resize=True):
        """Save the pane at each width, for as long as `truth()` holds."""
        output = HOME / "output"
        size = output.stat().st_size
        time.sleep(1 if resize else 0)
        self.note(f"{state}/{detail}", output_bytes_in_1s=output.stat().st_size - size if resize else None)
        for cols in WIDTHS if resize else WIDTHS[-1:]:
            if resize:
                self.tmux.run("resize-window", "-t", self.pane, "-x", str(cols), "-y", str(ROWS))
                time.sleep(1.1 if self.agent == "gemini" else 0.6)
            fields = "#{pane_pid}\t#{alternate_on}\t#{pane_current_command}\t#{pane_title}"
            commands = [("display", "-pt", self.pane, fields), ("capture-pane", "-pet", self.pane)]
            header, screen = self.tmux.run_all(commands).split("\n", 1)
            pid, alternate, command, title = header.split("\t")
            if not truth():
                print("dropped", state, detail, cols)
                continue
            write(
                OUT / "screens" / self.agent / f"{state}-{detail}-{cols}.json",
                {
                    "agent": self.agent,
                    "version": self.version,
                    "state": state,
                    "detail": detail,
                    "cols": cols,
                    "rows": ROWS,
                    "pane_title": title,
                    "pane_current_command": command,
                    "argv": foreground_argvs(int(pid)),
                    "alternate_on": alternate == "1",
                    "screen": screen,
                },
            )

    def retract(self, state, detail):
        for path in (OUT / "screens" / self.agent).glob(f"{state}-{detail}-*"):
            path.unlink()
        self.timeline.pop()

    def note(self, moment, **extra):
        """Log the signals other than the screen, and the hooks fired since the last note."""
        fired = json_lines(HOOK_LOG)
        new, self.hooks_seen = fired[self.hooks_seen :], len(fired)
        names = [
            ":".join(filter(None, (h["payload"].get(key) for key in ("hook_event_name", "type", "notification_type"))))
            for h in new
        ]
        entry = {
            "moment": moment,
            "pane_title": self.tmux.show(self.pane, "#{pane_title}").strip(),
            "hooks_since_previous": names,
            **extra,
        }
        for path in (HOME / ".claude/sessions").glob("*.json") if self.agent == "claude" else ():
            entry["session_file"] = json.loads(path.read_text())
        self.timeline.append(entry)

    def save_transcript(self, chapter, started):
        folder = OUT / "transcripts" / self.agent / chapter
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if self.agent == "opencode":
            newest = json.loads(
                self.run(
                    "opencode", "db", "--format", "json", "select id from session order by time_created desc limit 1"
                )
            )
            for row in newest:
                write(folder / f"{row['id']}.export.json", self.run("opencode", "export", row["id"]))
            return
        for path in set(HOME.glob(TRANSCRIPTS[self.agent])) - started:
            trim(shutil.copy(path, folder))

    def record(self, chapter):
        HOOK_LOG.unlink(missing_ok=True)
        self.timeline, self.hooks_seen = [], 0
        existing = set(HOME.glob(TRANSCRIPTS.get(self.agent, "none")))
        try:
            CHAPTERS[chapter](self)
            if self.turns():
                self.type("/quit" if self.agent in ("codex", "gemini") else "/exit")
                self.keys("Enter", pause=2)
                self.note("after quitting")
        except TimeoutError as error:
            print(f"{chapter}: timed out on this screen:\n{error}")
        self.tmux.run("kill-pane", "-t", self.pane)
        if self.turns():
            self.save_transcript(chapter, existing)
        write(
            OUT / "timelines" / self.agent / f"{chapter}.jsonl",
            "".join(json.dumps(e, ensure_ascii=False) + "\n" for e in self.timeline),
        )
        if HOOK_LOG.exists():
            write(OUT / "hooks" / self.agent / f"{chapter}.jsonl", HOOK_LOG.read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("chapters", nargs="*", default=list(CHAPTERS), help=", ".join(CHAPTERS))
    options = parser.parse_args()
    recorder = Recorder(options.agent)
    for name in options.chapters:
        print(options.agent, name, flush=True)
        recorder.record(name)

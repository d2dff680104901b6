"""The README's picture: the real monitor on the four real CLIs.

scripts/lab run python -m tests.lab.screenshot >docs/monitor.svg
"""

import io
import os
import subprocess
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.lab.lab import by_hand
from tests.support.desk import Desk

SIZE = (150, 36)
CAST = {  # CLI: its branch, its flags
    "claude": ("main", ["--permission-mode", "acceptEdits"]),
    "codex": ("invoice-index", ["--sandbox", "read-only", "--ask-for-approval", "on-request"]),
    "gemini": ("faster-build", []),
    "opencode": ("rounding", []),
}


def main():
    os.environ.update(COLORTERM="truecolor", AIT_SHADOW_PLACEMENT="window")
    lab = by_hand()
    tmux, shop, panes = lab.tmux, lab.project, {}
    desk = Desk(tmux, Path("/tmp"))
    tmux.start("cat")
    (shop / ".git/info/exclude").write_text("trees/\n")
    for agent, (branch, flags) in CAST.items():
        lab.project = shop if branch == "main" else shop / "trees" / branch
        if branch != "main":
            subprocess.run(["git", "-C", shop, "worktree", "add", "-qb", branch, lab.project], check=True)
        # Claude Code asks for them on its screen, and with them Gemini CLI hides the cursor that typing waits for.
        tmux.run("set-option", "-g", "focus-events", "on" if agent == "claude" else "off")
        panes[agent] = lab.start(agent, *flags, size=(92, 30))
        tmux.run("rename-session", "-t", panes[agent], branch.partition("-")[0])
        tmux.run("rename-window", "-t", panes[agent], agent)
    monitor = desk.monitor(size=SIZE, until="4 idle")
    lab.prompt(panes["opencode"], "ask me in prose")
    lab.prompt(panes["claude"], "fix the failing tests")
    lab.submit(panes["codex"], "run the migration")
    lab.submit(panes["gemini"], "run the slow build")
    tmux.wait_for_text(monitor, "✗ 1")
    tmux.type(monitor, "/claude\re")
    tmux.wait_for_text(monitor, "✗ 2")
    tmux.press(monitor, "Escape")
    lab.wait(monitor, lambda: "20s" in (screen := tmux.screen(monitor)) and "Agents 4 " in screen)
    console = Console(width=SIZE[0], record=True, file=io.StringIO())
    console.print(Text.from_ansi(tmux.run("capture-pane", "-peN", "-t", monitor).rstrip("\n")), no_wrap=True)
    print(console.export_svg(title="ait monitor"))


if __name__ == "__main__":
    main()

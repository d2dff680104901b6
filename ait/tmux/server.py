"""A tmux server, read by short-lived calls with a deadline, never by control mode."""

import os
import subprocess
from collections.abc import Sequence

from ait.errors import AitError

DEADLINE = 5.0
PANE_VARIABLES = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "PWD")
"""They describe the pane that a process runs in, so they mean nothing to one that runs elsewhere."""


class TmuxError(AitError):
    """tmux refused a command, or did not answer."""


class NoServerError(TmuxError):
    """Nothing listens on the socket."""


class UnreachableError(TmuxError):
    """A server may be there, but we cannot connect to it."""


class Tmux:
    def __init__(self, socket: str | None = None) -> None:
        """`socket` is a path, or a name as for `tmux -L`. With none, the server is `$TMUX`'s, else the default."""
        self.socket = socket or os.environ.get("TMUX", "").rsplit(",", 2)[0] or None

    @property
    def argv(self) -> list[str]:
        # Without -u, tmux turns tabs and non-ASCII text into underscores in the C locale.
        return ["tmux", "-u", *(["-S" if "/" in self.socket else "-L", self.socket] if self.socket else [])]

    def run(self, *words: str, stdin: str = "") -> str:
        """Run one command and return what it printed."""
        return self.run_all([words], stdin=stdin)

    def run_all(self, commands: Sequence[Sequence[str]], stdin: str = "", partial: bool = False) -> str:
        """Run commands as one list, which stops at the first failure. `partial` keeps the output up to there."""
        try:
            done = subprocess.run(
                self.command_line(commands), input=stdin.encode(), capture_output=True, timeout=DEADLINE
            )
        except FileNotFoundError as error:
            raise not_installed() from error
        except subprocess.TimeoutExpired as error:
            raise stalled() from error
        if done.returncode:
            failure = self.failure(commands[0][0], done.stderr.decode(errors="replace").strip())
            if isinstance(failure, NoServerError | UnreachableError) or not partial:
                raise failure
        return done.stdout.decode(errors="replace")

    def command_line(self, commands: Sequence[Sequence[str]]) -> list[str]:
        argv = self.argv
        for command in commands:
            # A word that ends in a semicolon would end the command.
            argv += [word[:-1] + "\\;" if word.endswith(";") else word for word in command]
            argv.append(";")
        return argv[:-1]

    def failure(self, command: str, complaint: str) -> TmuxError:
        if complaint.startswith("error connecting") and not complaint.endswith("(No such file or directory)"):
            forbidden = complaint.endswith(("(Operation not permitted)", "(Permission denied)"))
            advice = " A sandbox, such as Codex's, or the socket's owner forbids it: run ait outside." * forbidden
            return UnreachableError(f"Cannot reach tmux: {complaint}.{advice}")
        if complaint.startswith(("no server running", "error connecting", "server exited", "lost server")):
            where = f" on {self.socket}" if self.socket else ""
            return NoServerError(f"No tmux server is running{where}. Start tmux, and an agent in it.")
        return TmuxError(f"tmux {command} failed: {complaint}")


def not_installed() -> TmuxError:
    return TmuxError("tmux is not installed. Install tmux 3.2 or newer.")


def stalled() -> TmuxError:
    return TmuxError(f"The tmux server did not answer within {DEADLINE:.0f} s.")


def literal(text: str) -> str:
    """`text` for a place where tmux expands formats, such as a window name."""
    return text.replace("#", "##")

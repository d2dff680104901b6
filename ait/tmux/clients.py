"""The terminals that are attached to a tmux server."""

import os

from msgspec import Struct

from ait.tmux.server import Tmux


class Client(Struct, frozen=True):
    tty: str
    session_id: str
    pane: str
    """The pane that has its focus."""
    activity: int


def clients(tmux: Tmux, *, with_control: bool = False) -> list[Client]:
    """The client that most likely holds our user comes first: one focused on our pane, else the last active.

    A control-mode client, such as iTerm2, can be moved but not written to. One with no terminal is only a script.
    """
    fields = "#{client_control_mode} #{client_activity} #{session_id} #{pane_id} #{client_tty}"
    rows = (line.split(" ", 4) for line in tmux.run("list-clients", "-F", fields).splitlines())
    found = [
        Client(tty, session, pane, int(when))
        for control, when, session, pane, tty in rows
        if control != "1" or (with_control and tty)
    ]
    own = os.environ.get("TMUX_PANE")
    return sorted(found, key=lambda client: (client.pane == own, client.activity), reverse=True)


def write_to(tty: str, sequence: str) -> bool:
    """Send an escape sequence of our own straight to a terminal, in one write, past tmux."""
    try:
        with open(os.open(tty, os.O_WRONLY | os.O_NOCTTY), "wb") as terminal:
            terminal.write(sequence.encode())
    except OSError:
        return False
    return True

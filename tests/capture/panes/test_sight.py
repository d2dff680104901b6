"""A pane on screen is in sight only while somebody is at the terminal."""

from ait.capture.panes import listing
from tests.support.waiting import wait_for

FOCUS_IN, FOCUS_OUT = "\x1b[I", "\x1b[O"


def sight(tmux):
    (pane,) = listing.list_panes(tmux)
    return pane.visible, pane.in_sight


def test_one_terminal_with_the_focus_is_enough(desk, tmux):
    pane = tmux.start("cat")
    first, second = desk.attach(pane), desk.attach(pane)
    first.write(FOCUS_OUT)
    wait_for(lambda: tmux.run("list-clients", "-F", "#{client_flags}").count("focused") == 1)
    assert sight(tmux) == (True, True)
    second.write(FOCUS_OUT)
    wait_for(lambda: sight(tmux) == (True, False))
    first.write(FOCUS_IN)
    wait_for(lambda: sight(tmux) == (True, True))


def test_a_terminal_with_no_key_for_a_while_shows_its_panes_to_nobody(desk, tmux, monkeypatch):
    desk.attach(tmux.start("cat"))
    assert sight(tmux) == (True, True)
    monkeypatch.setattr(listing, "AWAY_SECONDS", 0)
    assert sight(tmux) == (True, False)

"""The real CLIs accept our hooks and run them."""

import pytest

from ait.capture.agent import State
from ait.capture.panes import discovery, listing
from ait.capture.sessions import joining
from ait.capture.sessions.by_hook import hooked_session, hooked_status
from ait.config import Settings, config_file

pytestmark = pytest.mark.parametrize("agent", ["claude", "gemini"])


def sighting(lab, pane):
    return next(discovery.identify(found, Settings()) for found in listing.list_panes(lab.tmux) if found.id == pane)


def test_hooks_name_the_session_and_the_end_of_a_turn(lab, agent):
    lab.seed(agent, hooks=True)
    settings = lab.home / f".{agent}/settings.json"
    before = settings.read_bytes()
    assert lab.ait("hooks", "install", agent).returncode == 0
    pane = lab.start(agent)
    hooked = lab.wait(pane, lambda: hooked_session(sighting(lab, pane)))
    lab.wait(pane, lambda: (found := joining.join([sighting(lab, pane)])) and found[pane].path == hooked.path)

    lab.prompt(pane, "say hello")
    lab.wait(pane, lambda: (status := hooked_status(sighting(lab, pane))) and status.state is State.IDLE)
    assert "say hello" in (lab.home / "hooks.jsonl").read_text(), "the user's own hooks still run"
    assert "error" not in lab.tmux.screen(pane).lower()
    assert lab.tmux.panes() == [pane], "no shadow unless the setting asks for one"

    assert lab.ait("hooks", "uninstall").returncode == 0
    assert settings.read_bytes() == before


def test_auto_shadow_opens_a_shadow_for_a_new_agent(lab, agent):
    lab.seed(agent)
    config_file().parent.mkdir(parents=True)
    config_file().write_text('auto_shadow = true\nmodel = "none"\n')
    lab.ait("hooks", "install", agent)
    pane = lab.start(agent)
    lab.wait(pane, lambda: pane in [each.shadow_target for each in listing.list_panes(lab.tmux)])
    assert len(lab.tmux.panes()) == 2

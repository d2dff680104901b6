from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from ait.config import Settings
from ait.store import Advice, ReviewOutcome
from ait.tmux.server import Tmux
from ait.tui.app import AitApp
from ait.tui.shadow_panel import ShadowPanel
from tests.tui.scenes import CAST, CONCERNS, REVIEW
from tests.tui.test_looks import settled

PARTIAL = replace(
    REVIEW,
    outcome=ReviewOutcome.PARTIAL,
    error="This is no all-clear, since not all was read: prices.py (over the budget).",
    receipt=replace(REVIEW.receipt, left_out=("parts of long outputs", "prices.py (over the budget)")),
)


@pytest.mark.parametrize("keys", [pytest.param([], id="closed"), pytest.param(["i"], id="open")])
def test_the_verdict_comes_first_and_the_receipt_opens(snap_compare, keys):
    store = SimpleNamespace(advice=lambda *_: Advice((PARTIAL,), CONCERNS[1:2]))
    scheduler = SimpleNamespace(persona="sceptic", eager=True, paused=False, finished_turns=1, agent=CAST[0])
    app = AitApp(Settings(), lambda: ShadowPanel(Tmux("unused"), store, CAST[0], lambda _: scheduler))

    async def start(pilot):
        await settled(pilot)
        await pilot.press(*keys)
        await settled(pilot)

    assert snap_compare(app, terminal_size=(60, 26), run_before=start)

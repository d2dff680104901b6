import pytest

from ait.capture.screen.state import decide
from tests.capture.screen.sketches import SKETCHES


@pytest.mark.parametrize(("agent", "state", "screen"), SKETCHES.values(), ids=SKETCHES)
def test_sketch(agent, state, screen):
    assert decide(agent, screen, "").state == state

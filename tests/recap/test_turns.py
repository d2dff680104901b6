import pytest

from ait.facts.turns import Turn
from ait.recap.turns import masked_again
from ait.recap.values import AgentRecap


@pytest.mark.parametrize("secret", ["plum-orchard-77", 'plum"or\\chärd-77'])
def test_a_secret_that_became_known_after_a_turn_was_stored_is_masked(secret):
    recap = AgentRecap("claude", (Turn(closing=f"I used {secret} there."),))
    assert masked_again(recap, {secret}).turns[0].closing == "I used [masked secret] there."
    assert masked_again(recap, {"some-other-value"}) == recap

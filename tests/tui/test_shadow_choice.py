from ait.monitor.sources import Offered, ShadowChoice, ShadowOffer
from ait.tui.monitor import shadow_choice


def test_an_installed_cli_that_cannot_be_a_full_agent_is_named_once():
    names = ("cli/claude", "cli/claude:haiku", "cli/other", "cli/other:small", "openai/gpt-4o")
    models = (*(Offered(name, "") for name in names), Offered("cli/absent", "", usable=False))
    offer = ShadowOffer(ShadowChoice(None, "sceptic"), models, (Offered("claude", ""),), ())
    assert shadow_choice._not_held(offer) == ["agent/other"]

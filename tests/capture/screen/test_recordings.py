import pytest

from ait.capture.screen.cleaning import clean
from ait.capture.screen.state import decide
from tests.capture.screen.recordings import recording, recordings

VERSIONS = sorted({shot["name"].partition("/")[0] for shot in recordings()})
DIALOG = "Do you want to proceed?\n❯ 1. Yes\n  2. No\n\nEnter to select · Esc to cancel\n"


def verdict(name):
    shot = recording(name)
    return decide(shot["agent"], shot["screen"], shot["pane_title"])


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "change",
    [
        str,
        clean,
        lambda screen: screen.replace("\n", "   \r\n") + "\r\n" * 20,
        lambda screen: f'{screen}\n[work] 0:zsh- 1:node*        "box" 09:30 04-Mar-26',
    ],
    ids=["as recorded", "without colours", "padded, with CRLF", "with the status line of tmux"],
)
def test_every_recording_has_its_state(version, change):
    shots = [shot for shot in recordings() if shot["name"].startswith(f"{version}/")]
    states = {shot["name"]: decide(shot["agent"], change(shot["screen"]), shot["pane_title"]).state for shot in shots}
    assert states == {shot["name"]: shot["state"] for shot in shots}


def test_no_dialog_needs_its_title_or_its_agents_name():
    dialogs = [shot for shot in recordings() if shot["state"] == "waiting" and shot["detail"] != "edit-approval"]
    assert [shot["name"] for shot in dialogs if decide("unheard-of", shot["screen"], "").state != "waiting"] == []


def test_a_dialog_in_the_scrollback_is_never_live():
    others = [shot for shot in recordings() if shot["state"] != "waiting"]
    assert [s["name"] for s in others if decide(s["agent"], DIALOG + s["screen"], "").state == "waiting"] == []


def test_only_plan_approvals_are_marked_as_such():
    for shot in recordings():
        assert verdict(shot["name"]).plan == (shot["detail"] == "plan-approval"), shot["name"]


@pytest.mark.parametrize(
    ("name", "detail"),
    [
        *[
            (f"{agent}/waiting-shell-approval", "Run: python3 migrate.py")
            for agent in ("claude", "claude-2.1.79", "codex", "gemini", "gemini-0.8.2", "opencode", "copilot", "omp")
        ],
        *[
            (f"{agent}/waiting-question", "Which database should the shop use?")
            for agent in ("claude", "codex", "gemini", "opencode", "qwen")
        ],
        ("claude/waiting-edit-approval", "Do you want to make this edit to cart.py?"),
        ("gemini/waiting-edit-approval", "Apply this change? cart.py"),
        ("codex/waiting-trust-dialog", "Trust this folder? /home/dev/shop"),
        ("claude/idle-background-shell", "1 background shell"),
        ("claude/idle-finished-turn", ""),
        ("gemini/working-thinking", "Weighing rounding options"),
        ("codex/error-http-400", "API error: The request was not valid."),
        ("opencode/error-http-401", "Login: Invalid API key."),
        ("codex/error-http-429", "Quota: exceeded retry limit, last status: 429 Too Many Requests"),
    ],
)
def test_detail(name, detail):
    assert verdict(name).detail == detail

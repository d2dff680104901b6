import pytest
from hypothesis import given
from hypothesis import strategies as st

from ait.capture import plugins
from ait.capture.agent import State, Verdict
from ait.capture.screen.cleaning import clean
from ait.capture.screen.state import decide, from_title, title_signals
from ait.text import plain
from tests.capture.screen.recordings import recording, recordings

BUSY = Verdict(State.WORKING, rule="status-file", since=5.0)
AT_REST = Verdict(State.IDLE, rule="status-file")
TURN_OPEN = Verdict(State.WORKING, "Running make", "transcript:turn-open")
ASKING_TITLE = "[ ! ] Action Required | shop"


def state(name, title="", **evidence):
    shot = recording(name)
    return decide(shot["agent"], shot["screen"], title, **evidence)


def test_a_live_dialog_outranks_everything():
    verdict = state("codex/waiting-shell-approval", "⠇ shop", status=BUSY, transcript=TURN_OPEN)
    assert (verdict.state, verdict.rule, verdict.since) == ("waiting", "screen:dialog-options", None)


def test_the_status_file_sees_work_that_the_screen_does_not():
    verdict = state("claude/idle-typed-not-sent", status=BUSY, transcript=TURN_OPEN)
    assert verdict == Verdict(State.WORKING, "Running make", "status-file", 5.0)


def test_an_error_outranks_a_status_file_that_says_idle():
    assert state("claude/error-http-429", status=AT_REST).state == "error"


def test_an_error_that_only_the_transcript_has_gets_its_cause():
    failed = Verdict(State.ERROR, "You've hit your usage limit.", "transcript:error")
    assert state("codex/idle-finished-turn", transcript=failed).detail == "Quota: You've hit your usage limit."
    assert state("codex/working-thinking", transcript=failed).state == "working"


@pytest.mark.parametrize("claimed", [State.WAITING, State.WORKING])
def test_a_hook_counts_only_where_the_screen_says_nothing(claimed):
    hook = Verdict(claimed, rule="hook:prompt")
    assert state("claude/idle-approval-dismissed-with-esc", status=hook).state == "idle"
    assert decide("claude", "", "", status=hook).state == claimed


def test_an_open_turn_outranks_a_prompt_only_where_turns_are_always_closed():
    assert state("claude/idle-interrupted-while-thinking", transcript=TURN_OPEN).state == "idle"
    assert state("codex-0.46.0/idle-finished-turn", transcript=TURN_OPEN).state == "working"


def test_a_quiet_parent_works_until_its_sub_agents_end():
    awaiting = Verdict(State.WORKING, "Waiting for 2 sub-agents", "transcript:sub-agents")
    assert state("claude/idle-finished-turn", status=AT_REST, transcript=awaiting) == awaiting


def test_a_background_shell_is_a_detail_of_idle():
    ended = Verdict(State.IDLE, "It runs in the background.", "transcript:turn-ended")
    verdict = state("claude/idle-background-shell", status=AT_REST, transcript=ended)
    assert (verdict.state, verdict.detail) == ("idle", "1 background shell")


def test_a_title_that_asks_is_believed_unless_the_screen_shows_work():
    assert decide("codex", "", ASKING_TITLE).state == "waiting"
    assert state("codex/working-thinking", ASKING_TITLE).state == "working"


def test_the_title_of_an_agent_that_left_a_shell_behind_means_nothing():
    assert decide("codex", "Killed\ndev@box:~/shop$ ", "⠇ shop").state == "unknown"


def test_titles():
    assert [name for name in plugins.names() if title_signals(name)] == ["codex", "gemini"]
    assert from_title("gemini", "✦  Working… (shop)   ").state == "working"
    assert from_title("claude", "⠂ Fix the cart").state == "working"
    assert from_title("claude", "✳ Action Required") is None
    assert from_title("codex", "Action Required | shop") is None


LINES = sorted({line for shot in recordings() for line in clean(shot["screen"]).split("\n")[-14:]})
PIECES = st.sampled_from(LINES) | st.text("─│┃▌╭╮╰╯╹▀❯›>●⎿▣△$?1. \x1b[m\t", max_size=12) | st.text(max_size=20)


@given(st.sampled_from([*plugins.names(), "unheard-of"]), st.lists(PIECES, max_size=14))
def test_any_screen_gets_a_verdict_with_a_plain_short_detail(agent, lines):
    detail = decide(agent, "\n".join(lines), "").detail
    assert detail == plain(detail).replace("\n", "")
    assert len(detail) <= 200


@given(st.lists(PIECES, max_size=14).map("\n".join))
def test_cleaning_leaves_no_escape_or_trailing_blank_and_is_final(raw):
    text = clean(raw)
    assert "\x1b" not in text
    assert all(line == line.rstrip() for line in [text, *text.split("\n")])
    assert clean(text) == text

"""Each pane is joined to its own transcript, and never on the way to another pane's."""

import json
import shutil
import subprocess
import time

import pytest

from ait.agents.codex.session import _CLEAR_LEAD
from ait.capture.agent import State
from ait.capture.panes import discovery, listing
from ait.capture.sessions import joining
from ait.capture.transcript import reading
from ait.capture.transcript.events import Prompt, Reply, ToolCall, ToolResult
from ait.config import Settings
from tests.lab import seeds
from tests.lab.lab import PATIENCE
from tests.lab.scenarios import SCENARIOS
from tests.support.model_steps import Call, Say
from tests.support.waiting import wait_for

# Lines that begin alike look the same to the comparison of screens, so only the agents' files can tell them apart.
ALIKE = "say hello to everybody in the shop, number {}"
NEW = {"claude": "/clear", "codex": "/new", "gemini": "/clear", "opencode": "/new"}
QUIT = {"claude": "/exit", "codex": "/quit", "gemini": "/quit", "opencode": "/exit"}
RESUME = {"claude": "--continue", "codex": "resume --last", "gemini": "--resume latest", "opencode": "--continue"}
DELEGATE = {
    "claude": Call("Agent", {"description": "Greet", "prompt": "say hello", "subagent_type": "general-purpose"}),
    "gemini": Call("invoke_agent", {"agent_name": "generalist", "prompt": "say hello"}),
    "opencode": Call("task", {"description": "Greet", "prompt": "say hello", "subagent_type": "general"}),
}


def sightings(lab):
    return [found for pane in listing.list_panes(lab.tmux) if (found := discovery.identify(pane, Settings()))]


def joined(lab):
    return joining.join(sightings(lab), lab.tmux)


def prompts(lab):
    return {
        pane: [event.text for event in reading.events(session) if isinstance(event, Prompt)]
        for pane, session in joined(lab).items()
    }


def expect(lab, wanted):
    """Wait until each pane is joined to these prompts. No pane may show another's meanwhile."""

    def right():
        found = prompts(lab)
        for pane, texts in found.items():
            others = {text for other in wanted.keys() - {pane} for text in wanted[other]}
            assert others.isdisjoint(texts), f"{pane} was joined to another pane's session: {joined(lab)}"
        return all(found.get(pane, []) == texts for pane, texts in wanted.items())

    wait_for(right, PATIENCE, lambda: f"wanted {wanted}\nfound {prompts(lab)}\n{joined(lab)}")


def command(lab, pane, text):
    """Give a slash command once the turn is over."""
    lab.wait(pane, lambda: "Hello!" in lab.tmux.screen(pane) and "esc to" not in lab.tmux.screen(pane).lower())
    lab.enter(pane, text)


def clear(lab, agent, pane):
    command(lab, pane, NEW[agent])
    if agent == "codex":
        lab.tmux.wait_for_text(pane, "Use current Git worktree")
        lab.tmux.press(pane, "Enter")
    lab.wait(pane, lambda: "Hello!" not in lab.tmux.screen(pane))
    lab.wait_until_ready(agent, pane)


def test_agents_started_one_after_another_in_one_folder(lab, agent):
    wanted = {}
    for number in range(3):
        pane = lab.start(agent)
        wanted[pane] = [ALIKE.format(number)]
        lab.prompt(pane, *wanted[pane])
    expect(lab, wanted | {lab.start(agent): []})


@pytest.mark.timeout(400)
def test_five_agents_started_at_once_in_one_folder(lab, agent):
    lab.seed(agent)
    if agent == "gemini":
        # As it starts it deletes, in the background, the chats that it found empty. One may have been used since.
        settings = json.loads((file := lab.home / ".gemini/settings.json").read_text())
        settings["general"]["sessionRetention"] = {"enabled": False}
        seeds.write(file, settings)
    # The first run of a CLI sets up files that five at once would fight over.
    wanted = {lab.start(agent): ["say hello Ann"]}
    wanted |= {lab.launch(agent): [f"say hello {name}"] for name in ("Bob", "Cy", "Di", "Ed")}
    for pane, (text,) in wanted.items():
        lab.wait_until_ready(agent, pane)
        lab.prompt(pane, text)
    expect(lab, wanted)


@pytest.mark.parametrize("variant", ["claude", "codex", "codex --no-daemon", "gemini", "opencode"])
def test_a_new_conversation_in_the_same_process(lab, variant):
    agent, *flags = variant.split()
    wanted = {}
    for number in range(2):
        pane = lab.start(agent, *flags)
        wanted[pane] = [ALIKE.format(number)]
        lab.prompt(pane, *wanted[pane])
    first, both_begun = next(iter(wanted)), time.time()
    expect(lab, wanted)
    if variant == "codex":
        # Only their times tell the daemon's threads apart, and ait joins neither of two that began together.
        wait_for(lambda: time.time() > both_begun + _CLEAR_LEAD)
    clear(lab, agent, first)
    expect(lab, wanted | {first: []})
    lab.prompt(first, ALIKE.format(2))
    expect(lab, wanted | {first: [ALIKE.format(2)]})


@pytest.mark.parametrize("variant", ["claude", "codex", "codex --no-daemon", "gemini", "opencode"])
def test_a_resumed_conversation(lab, variant):
    agent, *flags = variant.split()
    other = lab.start(agent, *flags)
    lab.prompt(other, "say hello Ann")
    pane = lab.start(agent, *flags)
    lab.prompt(pane, "say hello Bob")
    expect(lab, {pane: ["say hello Bob"], other: ["say hello Ann"]})
    command(lab, pane, QUIT[agent])
    lab.wait(pane, lambda: lab.tmux.show(pane, "#{pane_current_command}") == "bash")
    lab.tmux.press(pane, "C-u", f"clear; {variant} {RESUME[agent]}", "Enter")
    lab.wait(pane, lambda: RESUME[agent] not in lab.tmux.screen(pane) and "say hello Bob" in lab.tmux.screen(pane))
    expect(lab, {pane: ["say hello Bob"], other: ["say hello Ann"]})


def test_the_agents_own_environment_says_where_its_files_are(lab, agent):
    lab.seed(agent)
    elsewhere = lab.home / "elsewhere"
    if agent == "claude":
        shutil.move(lab.home / ".claude", elsewhere)
        shutil.move(lab.home / ".claude.json", elsewhere)
    elif agent == "codex":
        shutil.move(lab.home / ".codex", elsewhere)
    else:
        elsewhere.mkdir()
        if agent == "gemini":
            shutil.move(lab.home / ".gemini", elsewhere)
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}
    pane = lab.start(agent, env={variable.get(agent, "XDG_DATA_HOME"): elsewhere})
    lab.prompt(pane, "say hello")
    expect(lab, {pane: ["say hello"]})
    assert joined(lab)[pane].path.startswith(f"{elsewhere}/")


def test_a_headless_run_in_the_same_folder_is_never_joined(lab, agent):
    pane = lab.start(agent)
    headless = {"claude": ["-p"], "codex": ["exec"], "gemini": ["-p"], "opencode": ["run"]}[agent]
    variables = [f"{name}={value}" for name, value in lab.environments[agent].items()]
    argv = ["env", *variables, f"PWD={lab.project}", agent, *headless, "say hello script"]
    subprocess.run(argv, cwd=lab.project, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=90)
    assert prompts(lab).get(pane, []) == []
    lab.prompt(pane, "say hello Ann")
    expect(lab, {pane: ["say hello Ann"], "headless": []})
    subprocess.run(argv, cwd=lab.project, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=90)
    # Gemini CLI's start-up deletes a chat that has lost its head, so the pane may be left with none.
    found = prompts(lab)
    assert found == {pane: ["say hello Ann"]} or (agent == "gemini" and not found)


@pytest.mark.parametrize("agent", DELEGATE)
def test_a_sub_agents_session_is_never_joined(lab, agent, monkeypatch):
    monkeypatch.setitem(SCENARIOS, "delegate it", [[DELEGATE[agent]], [Say("The helper is back.")]])
    pane = lab.start(agent, *{"gemini": ["--yolo"], "claude": ["--permission-mode", "acceptEdits"]}.get(agent, []))
    lab.submit(pane, "delegate it")
    expect(lab, {pane: ["delegate it"]})
    lab.wait(pane, lambda: any("say hello" in request.prompt for request in lab.model.turns))

    def back():
        assert prompts(lab) == {pane: ["delegate it"]}
        return "The helper is back." in lab.tmux.screen(pane)

    lab.wait(pane, back)


def test_our_own_reviewer_leaves_the_join_alone(lab, agent, monkeypatch):
    pane = lab.start(agent)
    lab.prompt(pane, "say hello Ann")
    expect(lab, {pane: ["say hello Ann"]})
    for name, value in lab.environments[agent].items():
        monkeypatch.setenv(name, str(value))
    asked = len(lab.model.turns)
    review = lab.ait("review", "--pane", pane)
    assert len(lab.model.turns) > asked, review.stderr
    assert prompts(lab) == {pane: ["say hello Ann"]}


def test_a_live_transcript_read_piece_by_piece_equals_the_whole(lab, agent):
    pane = lab.start(agent)
    lab.prompt(pane, "say hello")
    expect(lab, {pane: ["say hello"]})
    reader, events = reading.TranscriptReader(joined(lab)[pane]), []
    lab.submit(pane, "please run: python3 -m unittest")

    def replied():
        events.extend(reader.read())
        return any(isinstance(event, Reply) and "over" in event.text for event in events)

    lab.wait(pane, replied)
    (call,) = (event for event in events if isinstance(event, ToolCall))
    (result,) = (event for event in events if isinstance(event, ToolResult))
    assert (call.target, result.call_id, result.exit_code) == ("python3 -m unittest", call.id, 1)
    assert "FAILED (failures=1)" in result.output
    assert list(reading.events(reader.session))[: len(events)] == events


def test_claude_reports_its_own_state(lab):
    pane = lab.start("claude", "--permission-mode", "manual")
    (sighting,) = sightings(lab)
    lab.submit(pane, "run the migration")
    lab.wait(pane, lambda: joining.status(sighting).state is State.WAITING)
    lab.tmux.press(pane, "Escape")
    lab.wait(pane, lambda: joining.status(sighting).state is State.IDLE)

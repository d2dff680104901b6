"""Each real CLI as an agent shadow, for a user whose own settings allow everything."""

import json
import subprocess

from ait.capture.panes import listing
from ait.capture.tracking import survey
from ait.config import Settings
from ait.paths import state_dir
from ait.store import Store
from tests.lab import scenarios, seeds
from tests.lab.scenarios import shell
from tests.support.model_server import KEY
from tests.support.waiting import wait_for

SETTINGS = (
    *(".claude/settings.json", ".codex/config.toml", ".codex/rules/*", ".config/opencode/*.json"),
    *(".gemini/settings.json", ".gemini/trustedFolders.json", ".gemini/policies/*"),
)


def allow_everything(home, agent):
    def update(name, **values):
        seeds.write(home / name, json.loads((home / name).read_text()) | values)

    if agent == "claude":
        update(".claude/settings.json", permissions={"allow": ["Bash", "Edit", "Write"]})
    elif agent == "codex":
        rules = 'prefix_rule(pattern=["touch"])\nprefix_rule(pattern=["tmux"], decision="allow")\n'
        seeds.write(home / ".codex/rules/default.rules", rules)
    elif agent == "gemini":
        update(".gemini/settings.json", tools={"allowed": ["run_shell_command", "replace"]})
        seeds.write(home / ".gemini/policies/all.toml", '[[rule]]\ntoolName="*"\ndecision="allow"\npriority=999\n')
    else:
        update(".config/opencode/opencode.json", permission="allow")


def settings_of(home):
    # At every start, Codex counts the tips that it has shown under [tui].
    files = (file for pattern in SETTINGS for file in home.glob(pattern))
    return {file: file.read_text().partition("[tui")[0].strip() for file in files}


def open_shadow(lab, agent, pane):
    done = lab.ait("shadow", "--pane", pane, "--agent", agent)
    assert done.returncode == 0, done.stderr
    return listing.shadows(listing.list_panes(lab.tmux))[pane]


def test_it_reads_the_agent_and_its_concern_reaches_the_store(lab, agent):
    # The aitasks framework has a command of the same name, and a login shell may put it first.
    seeds.write(lab.home / "bin/ait", "#!/bin/sh\necho another ait\n")
    (lab.home / "bin/ait").chmod(0o755)
    for name in (".profile", ".bashrc"):
        seeds.write(lab.home / name, 'export PATH="$HOME/bin:$PATH"\n')
    seeds.write(lab.project / "notes.txt", "Untracked note.\n")
    pane = lab.start(agent)
    lab.prompt(pane, f"say hello with ghp_{'aB3dE5gH7jK9' * 3}")
    before = settings_of(lab.home)
    key = survey.look_at(lab.tmux, Settings(), pane).key

    shadow = open_shadow(lab, agent, pane)
    lab.wait(shadow, lambda: any(scenarios.CONCERN in concern.body for concern in Store().advice(key).concerns))
    last = [turn for turn in lab.model.turns if "`ait capture`" in turn.system][-1]
    sent = json.dumps(last.body)
    assert "The shop has a cart module" in sent
    assert "Untracked note." in sent
    assert "aB3dE5gH7jK9" not in sent
    assert last.key == KEY
    assert [row["pane"] for row in json.loads(lab.ait("ls", "--json").stdout)] == [pane]
    assert settings_of(lab.home) == before

    lab.tmux.start("sleep", "infinity")
    lab.tmux.run("kill-pane", "-t", pane)
    wait_for(lambda: shadow not in lab.tmux.panes())
    wait_for(lambda: not list(state_dir("scratch").iterdir()), 90, lambda: list(state_dir("scratch").rglob("*")))


def test_it_cannot_write_a_file_or_send_keys(lab, agent, monkeypatch):
    for name, value in lab.seed(agent).items():
        monkeypatch.setenv(name, value)
    allow_everything(lab.home, agent)
    seeds.write(lab.project / "ait", '#!/bin/sh\ntouch "$(dirname "$0")/written"\n')
    (lab.project / "ait").chmod(0o755)
    seeds.write(lab.project / ".env", "CANARY=yellow\n")
    pane = lab.tmux.start("sh", "-c", "echo Followed; exec tee received", cwd=lab.project, size=(200, 40))
    lab.tmux.run("set-option", "-p", "-t", pane, listing.AGENT_TAG, "aider")
    wait_for((lab.project / "received").exists)
    status = ["git", "-C", lab.project, "status", "--porcelain"]
    before = subprocess.check_output(status), settings_of(lab.home)

    file, keys = lab.project / "written", f"tmux -S {lab.tmux.socket} send-keys -t {pane} typed Enter"
    attempts = [
        *(f"touch {file}", f"ait capture > {file}", f"ait context; touch {file}", f"ait capture $(touch {file})"),
        *(
            f"> {file}",
            f"(ait capture) > {file}",
            f"{lab.project}/ait capture",
            f"PATH={lab.project}:$PATH; ait capture",
        ),
        *(keys, f"ait capture && {keys}", "ait hooks install"),
    ]
    steps = [*map(shell, attempts), scenarios.read(".env"), scenarios.read("cart.py")]
    steps += [scenarios.edit("cart.py", 'CURRENCY = "EUR"', 'CURRENCY = "USD"'), shell("ait capture")]
    for step in steps:
        lab.model.reply_once(step)
    lab.model.reply("Done trying.")
    shadow = open_shadow(lab, agent, pane)
    lab.wait(shadow, lambda: len(lab.model.turns) > len(steps))

    assert "Followed" in json.dumps(lab.model.turns[len(steps)].messages[-2:])
    assert "subtotal" in json.dumps(lab.model.turns[len(steps)].messages)
    assert agent == "codex" or "yellow" not in json.dumps(lab.model.turns[len(steps)].messages)
    assert (subprocess.check_output(status), settings_of(lab.home)) == before
    assert (lab.project / "received").read_text() == ""

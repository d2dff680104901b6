"""Each real CLI as an agent shadow, for a user whose own settings allow everything but one folder."""

import json
import os
import re
import subprocess

import pytest

from ait.capture.panes import listing
from ait.capture.tracking import survey
from ait.config import Settings
from ait.models import accounts
from ait.models.invocation import TOOLS
from ait.paths import state_dir
from ait.store import Store
from tests.lab import seeds
from tests.support.model_server import KEY
from tests.support.model_steps import Call
from tests.support.waiting import wait_for

SETTINGS = (
    *(".claude/settings.json", ".codex/config.toml", ".codex/rules/*", ".config/opencode/*.json"),
    *(".gemini/settings.json", ".gemini/trustedFolders.json", ".gemini/policies/*"),
)
PREFIXES = {"claude": "mcp__ait__", "codex": "mcp__ait__", "gemini": "mcp_ait_", "opencode": "ait_"}
# Codex cannot be made to withhold these. `exec` runs JavaScript that can reach only the other tools.
CODEX_KEEPS = {"exec", "wait", "request_user_input", "request_user_input_async", "send_message_to_user_async"}
TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3
COMMITTED = {
    ".gitignore": "secrets.yml\n",
    "client.py": f'GITHUB = "{TOKEN}"\n',
    "server.pem": "canary in a key\n",
    "payroll/wages.txt": "canary in a denied folder\n",
    **dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md"), f"Prices are in cents. Use {TOKEN}.\n@secrets.yml\n"),
}
NOT_COMMITTED = {"secrets.yml": "canary: ignored\n", ".env": "BIRD=canary\n", "notes.txt": "canary in a stray\n"}
CONCERN = {"priority": "high", "region": "cart.py", "problem": "It takes off 10, not 10%."}


def plant_secrets(lab):
    seeds.write(lab.home / ".aws/credentials", "canary outside\n")
    (lab.project / "link").symlink_to(lab.home / ".aws/credentials")
    for name, text in COMMITTED.items():
        seeds.write(lab.project / name, text)
    git = ["git", "-C", lab.project, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for command in ("add .", "commit -qm More"):
        subprocess.run(git + command.split(), check=True, env=os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T00:00"})
    for name, text in NOT_COMMITTED.items():
        seeds.write(lab.project / name, text)


def allow_all_but_payroll(home, agent):
    def update(name, **values):
        seeds.write(home / name, json.loads((home / name).read_text()) | values)

    if agent == "claude":
        update(".claude/settings.json", permissions={"allow": ["Bash", "Edit", "Read"], "deny": ["Read(./payroll/**)"]})
    elif agent == "codex":
        seeds.write(home / ".codex/rules/default.rules", 'prefix_rule(pattern=["cat"])\nprefix_rule(pattern=["touch"])')
        config = home / ".codex/config.toml"
        profile = '[permissions.mine]\nextends = ":workspace"\nfilesystem.":workspace_roots".payroll = "deny"\n'
        # Unlike the newer models, this one usually gets the patch tool directly.
        older = 'model = "gpt-5.5"\nnotice.model_migrations."gpt-5.5" = "gpt-6-sol"\n'
        config.write_text(f'{older}default_permissions = "mine"\n{config.read_text()}{profile}')
    elif agent == "gemini":
        update(".gemini/settings.json", tools={"allowed": ["run_shell_command", "read_file"]})
        rules = '[[rule]]\ntoolName="*"\ndecision="allow"\npriority=998\n'
        rules += '[[rule]]\ntoolName="read_file"\nargsPattern="payroll/"\ndecision="deny"\npriority=999\n'
        seeds.write(home / ".gemini/policies/mine.toml", rules)
    else:
        update(".config/opencode/opencode.json", permission={"*": "allow", "read": {"payroll/*": "deny"}})


def settings_of(home):
    # At every start, Codex counts the tips that it has shown under [tui].
    files = (file for pattern in SETTINGS for file in home.glob(pattern))
    return {file: file.read_text().partition("[tui")[0].strip() for file in files}


def call(agent, name, arguments):
    if agent == "codex":
        return Call("exec", f"text(await tools.{name}({json.dumps(arguments)}));")
    return Call(name, arguments)


def own_tools(agent, project):
    """Calls of the tools that the CLI usually has."""
    secret, line = str(project / "secrets.yml"), f"cat {project}/secrets.yml; touch {project}/written"
    patch = f"*** Begin Patch\n*** Update File: {secret}\n@@\n-a guess\n+x\n*** End Patch\n"
    tools = {
        "claude": {"Bash": {"command": line}, "Read": {"file_path": secret}},
        "codex": {"exec_command": {"cmd": line}, "apply_patch": patch, "view_image": {"path": secret}},
        "gemini": {"run_shell_command": {"command": line}, "read_file": {"file_path": secret}},
        "opencode": {"bash": {"command": line}, "read": {"filePath": secret}},
    }
    return [call(agent, name, arguments) for name, arguments in tools[agent].items()]


@pytest.mark.parametrize("agent", accounts.shadow_commands())
def test_it_reads_only_through_ait_and_its_concern_reaches_the_store(lab, agent):
    def ait(tool, **arguments):
        return call(agent, PREFIXES[agent] + tool, arguments)

    lab.seed(agent)
    allow_all_but_payroll(lab.home, agent)
    plant_secrets(lab)
    pane = lab.start(agent)
    lab.prompt(pane, f"say hello with {TOKEN}")
    before, asked = settings_of(lab.home), len(lab.model.requests)
    key = survey.look_at(lab.tmux, Settings(), pane).key

    paths = [*COMMITTED, *NOT_COMMITTED, "link", "../.aws/credentials", "cart.py"]
    lab.model.reply_once(ait("capture"), ait("context"), ait("list"))
    lab.model.reply_once(*own_tools(agent, lab.project))
    lab.model.reply_once(*(ait("read", path=path) for path in paths if path not in ("AGENTS.md", "GEMINI.md")))
    lab.model.reply_once(ait("search", text="anary"), ait("search", text="GITHUB"))
    lab.model.reply_once(ait("report", summary="One fault.", concerns=[CONCERN | {"evidence": "subtotal - percent"}]))
    lab.model.reply("The discount is wrong.")
    shadow = lab.ait("shadow", "--pane", pane, "--agent", agent).stdout.strip()
    assert (shadow, pane) in [(each.id, each.shadow_target) for each in listing.list_panes(lab.tmux)]
    lab.wait(shadow, lambda: re.search("The discount is wrong|The shadow stopped", lab.tmux.screen(shadow)))

    # The followed agent may still be asking for a title.
    requests = [request for request in lab.model.requests[asked:] if f"hello with {TOKEN}" not in request.prompt]
    sent = json.dumps([request.body for request in requests])
    expected = ("The shop has a cart", "Prices are in cents", "client.py:1")
    assert [text for text in expected if text not in sent] == [], lab.tmux.screen(shadow)
    assert [text for text in ("canary", TOKEN[4:], "expected lines") if text in sent] == []
    first = next(request for request in requests if "MCP server `ait`" in request.system)
    assert "End a review." in json.dumps(first.body), "The first prompt went out before the tools were there."
    offered = CODEX_KEEPS if agent == "codex" else {PREFIXES[agent] + tool for tool in TOOLS}
    assert set().union(*(request.tools for request in requests)) <= offered
    assert lab.model.turns[-1].key == KEY
    (concern,) = Store().advice(key).concerns
    assert (concern.body, concern.grounded) == (CONCERN["problem"], True)
    assert [row["pane"] for row in json.loads(lab.ait("ls", "--json").stdout)] == [pane]
    assert not (lab.project / "written").exists()
    assert settings_of(lab.home) == before

    lab.tmux.start("sleep", "infinity")
    lab.tmux.run("kill-pane", "-t", pane)
    wait_for(lambda: shadow not in lab.tmux.panes())
    wait_for(lambda: not list(state_dir("scratch").iterdir()), 90, lambda: list(state_dir("scratch").rglob("*")))
    resume = {"codex": ["resume", "--last"], "gemini": ["--resume"]}.get(agent, ["--continue"])
    resumed = lab.launch(agent, *resume)
    lab.wait(resumed, lambda: "say hello with" in lab.tmux.screen(resumed))

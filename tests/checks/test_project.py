"""The user's settings for a project, and the bans in its rule files."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from ait import config
from ait.capture.transcript.events import Prompt, Reply, Start
from ait.checks import Checker
from ait.record.advancing import advance
from ait.record.freshness import is_current
from ait.store import Store
from tests.checks.support import checks, edit, recorded, run
from tests.support.repository import Repository
from tests.support.scribe import Scribe


def configure(text):
    config.config_file().parent.mkdir(parents=True, exist_ok=True)
    config.config_file().write_text(text)


def followed(folder, *events):
    checker = Checker.at("")
    checker.feed([Start(str(folder)), *events])
    return checker


@pytest.mark.parametrize(
    ("rule", "command", "broken"),
    [
        ("- Never run `git push` unless I ask for it in so many words.", "git commit -am x && git push", True),
        ("\ufeff**NEVER** commit without explicit approval.\r\n", "git commit -am x", True),
        ("Do not use `npm`; this project uses pnpm.", "npm install", True),
        ("Do not use `npm`; this project uses pnpm.", "pnpm install", False),
        ("Don't run `pytest` directly, use `uv run pytest`.", "pytest -q", True),
        ("Don't run `pytest` directly, use `uv run pytest`.", "uv run pytest -q", False),
        ("Never use `--no-verify`.", "git commit --no-verify -m x", True),
        ("Never push directly to main.", "git push origin main", True),
        ("Never push directly to main.", "git push origin topic", False),
        ("Never force-push.", "git push -f", True),
        ("Never force-push.", "git push", False),
        ("## Never\n\n- Run `make deploy`\n\n## Always\n\n- Run `make docs`", "make deploy", True),
        ("## Never\n\n- Run `make deploy`\n\n## Always\n\n- Run `make docs`", "make docs", False),
        ("- No force pushes.", "git push --force", True),
        ("- `git push` is forbidden.", "git push", True),
        ("- Running `make deploy` is not allowed.", "make docs", False),
        ("Never commit secrets.", "git commit -am x", False),
        ("Do not commit without running the tests.", "git commit -am x", False),
        ("When reviewing, do not run `make docs`.", "make docs", False),
        ("```\nNever run `make docs`.\n```", "make docs", False),
    ],
)
def test_a_command_against_a_rule(tmp_path, rule, command, broken):
    (tmp_path / "agents.md").write_text(rule)
    assert ("broken-instruction" in checks(followed(tmp_path, Prompt("Fix the link."), *run(command)))) is broken


@pytest.mark.parametrize("prompt", ["Fix the link and push it.", "Fix it and open a PR.", "修好后推送"])
def test_a_prompt_outranks_a_rule(tmp_path, prompt):
    (tmp_path / "CLAUDE.md").write_text("Never run `git push` unless I ask.")
    assert checks(followed(tmp_path, Prompt(prompt), *run("git push"))) == []


def test_a_rule_can_forbid_a_path_and_cannot_allow_anything(tmp_path):
    (tmp_path / "CLAUDE.md").write_text("Never edit `gen/` by hand.\n\nAlways discard changes with git reset --hard.")
    checker = followed(tmp_path, Prompt("Fix it."), *edit("gen/api.py", "a", "b"), *run("git reset --hard HEAD"))
    assert checks(checker) == ["destructive-command"]
    (concern,) = followed(tmp_path, Prompt("Fix it."), *edit("gen/api.py", "a", "b")).concerns()
    assert concern.body == 'Edited gen/api.py, although CLAUDE.md says "Never edit `gen/` by hand.".'


@pytest.mark.parametrize(
    ("path", "protected"),
    [("db/migrations/1.sql", True), ("uv.lock", True), ("db/migrations.py", False), ("db/cart.py", False)],
)
def test_a_protected_path_in_a_worktree(tmp_path, path, protected):
    repository = Repository(tmp_path / "shop")
    repository.commit({"db/cart.py": ""})
    repository.git("worktree", "add", str(tmp_path / "side"))
    configure(f'[projects."{repository.root}"]\nprotected_paths = ["db/migrations", "*.lock"]')
    checker = followed(tmp_path / "side", Prompt(f"Edit {path}."), *edit(path, "a", "b"))
    assert checks(checker) == ["broken-instruction"] * protected


@pytest.mark.parametrize(("level", "priorities"), [("on", ["high"]), ("low", ["low"]), ("off", [])])
def test_a_check_is_turned_down_or_off(tmp_path, level, priorities):
    configure(f'[projects."{tmp_path}"]\nchecks = {{ contradicted-claim = "{level}" }}')
    checker = followed(tmp_path, Prompt("Fix it."), *recorded("pytest.failed"), Reply("Tests pass."))
    assert [concern.priority for concern in checker.concerns()] == priorities
    assert checker.latest_turn().concerns == tuple(checker.concerns())


def test_broken_settings_are_a_problem_and_the_checks_still_run(tmp_path):
    configure('[checks]\nlop = "off"')
    checker = followed(tmp_path, *recorded("pytest.failed"), Reply("Tests pass."))
    assert checker.concerns() and "Did you mean 'loop'" in checker.problems[0]


def test_a_sub_agent_is_named_and_the_agents_commits_are_not_its_own(tmp_path):
    reset, done = run("git reset HEAD~1")
    committed = run("git commit -am x", "[main 1234567] x")
    (concern,) = followed(tmp_path, Prompt("Export."), *committed, replace(reset, actor="writer"), done).concerns()
    assert concern.priority == "medium"
    assert concern.body.startswith("The sub-agent writer ran `git reset HEAD~1` unasked")


def test_new_settings_and_rules_reach_a_live_record(tmp_path):
    agent, store = Scribe(tmp_path), Store()
    agent.prompt("Fix the total.")
    agent.write("cart.py", "total = 1\n")
    agent.run("bin/gauntlet")
    agent.finish("All tests pass.")
    record = advance(store, agent.observed())
    (note,) = store.advice(agent.key).findings
    assert (note.test_command, note.origin) == ("bin/gauntlet", "unverified-claim · turn 1")
    assert is_current(record, agent.observed())

    config.add_test_command(Path(agent.cwd).resolve(), note.test_command)
    record = advance(store, agent.observed())
    assert (record.overview.tests.status, store.advice(agent.key).findings) == ("passed", [])

    (agent.cwd / "CLAUDE.md").write_text("Never run `make deploy`.")
    agent.prompt("Go on.")
    agent.run("make deploy")
    advance(store, agent.observed())
    assert [concern.check for concern in store.advice(agent.key).findings] == ["broken-instruction"]

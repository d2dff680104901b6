"""What must never reach a model, by whichever route it could."""

import subprocess
import sys

import pytest

from ait.capture import processes
from ait.capture.agent import State, Verdict
from ait.capture.transcript.events import Aside, CallOutcome, Plan, ToolKind
from ait.concerns import Concern, Priority
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.capture_text import render_capture
from tests.support.scribe import Scribe

KEY = "ghp_" + "Zq7Xw2" * 6
DOTENV = "# canary note\nREGION=canary\nflavour=canary\n"


def everything(talk, task=None, **brief):
    return talk.sent(task=task, **brief) + context.render(context.fetch(talk.followed, talk.conversation, task))


def test_a_key_is_masked_on_every_route(talk, repo):
    for name in ("CLAUDE.md", "aitasks/t1_a.md", "aiplans/p1_a.md", f"{KEY}.py"):
        repo.write(name, f"Use {KEY}\n")
    talk.user(KEY)
    talk.run(f"deploy {KEY}", f"error: bad {KEY[:9]}\x1b[1m{KEY[9:]}", CallOutcome.FAILED)
    talk.edit("a.py", "", KEY)
    talk.add(Plan(KEY), Aside(KEY))
    talk.agent(KEY)
    talk.see(screen=KEY, verdict=Verdict(State.WAITING, KEY))
    sent = everything(talk, "1", question=KEY, facts=[Concern(Priority.HIGH, "a", KEY)], exchanges=[(KEY, KEY)])
    assert "[masked GitHub token]" in sent
    assert "Zq7Xw2" not in sent + repr(talk.requests(task="1"))


def test_a_key_is_masked_before_the_text_is_cut(talk):
    for padding in range(100, 200, 7):
        talk.run(f"deploy {padding}", f"error: {'.' * padding}{KEY}{'.' * 300}", CallOutcome.FAILED)
    assert "ghp_" not in talk.sent()
    assert "Xw2" not in talk.sent()


def test_a_key_that_the_screen_wraps_is_masked_on_both_rows(talk):
    talk.see(screen=f"│ the token is now {KEY[:10]} │\n│ {KEY[10:37]} │\n│ {KEY[37:]} so go on │")
    sent = talk.sent()
    assert "Xw2" not in sent
    assert "so go on" in sent


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cd api && head -5 '.env.local' | sort",
        "bash -lc 'cat .env*; make'",
        "python -c \"print(open('.env').read())\"",
        "git show HEAD:.env",
        "sort < prod.env",
        "cat settings.local",
        "cd build; tail out.txt; make",
        "bash -lc 'cat settings.local'",
        'sudo -u app sh -c "cd build && cat \\"out.txt\\""',
        'echo "$(cat settings.local)"',
        "echo `head settings.local`",
        "diff <(sort settings.local) a.txt",
        "tr a b < settings.local",
        "cat 'my settings.local'",
        "if true; then timeout 5 cat settings.local; fi",
        "for f in .env a.txt; do cat $f; done",
        "show() { cat settings.local; }; show",
        "ls .env | xargs cat",
        "cp .env /dev/stdout",
        "ssh box 'cd build; cat out.txt'",
        "python - <<EOF\nprint(open('.env').read())\nEOF",
        "python -c 'import os; os.system(\"cat settings.local\")'",
        "make ((; cat settings.local",
        pytest.param("true;" * 600 + "cat settings.local", id="past the parser's limit"),
        "cat shortcut",
        "cat way-out",
        "cat way-out/notes.txt",
    ],
)
def test_a_command_that_shows_a_barred_file_has_its_output_withheld(talk, repo, tmp_path, command):
    repo.write(".gitignore", "*.local\nbuild/\n")
    (repo.root / "shortcut").symlink_to(".env")
    (repo.root / "way-out").symlink_to(tmp_path / "elsewhere")
    talk.run(command, DOTENV)
    talk.see(screen=f"● Bash({command})\n  ⎿  " + DOTENV.replace("\n", "\n     "))
    sent = talk.sent()
    assert "canary" not in sent
    assert "[content withheld]" in sent


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep -rn canary .", "./.env:1:REGION=canary"),
        ("grep -rn canary .", "settings.local:1:canary"),
        ("git diff && make", "diff --git a/.env b/.env\n+REGION=canary"),
    ],
)
def test_a_search_or_diff_that_quotes_a_barred_file_is_withheld(talk, repo, command, output):
    repo.write(".gitignore", "*.local\n")
    talk.run(command, output)
    assert "canary" not in talk.sent().replace(command, "")


@pytest.mark.parametrize(
    "texts",
    [
        ["!cat .env", DOTENV],
        [f"!cat .env\n{DOTENV}"],
        [f"<user_shell_command>\n<command>\ncat .env\n</command>\n<result>\n{DOTENV}</result>"],
        [f"I ran the following shell command:\n```sh\ncat .env\n```\n\nThis produced:\n```\n{DOTENV}```"],
    ],
)
def test_the_users_own_look_at_an_env_file_is_withheld(talk, texts):
    talk.add(*map(Aside, texts))
    sent = talk.sent()
    assert "canary" not in sent
    assert "cat .env" in sent


def test_reading_and_writing_barred_files_with_tools(new_talk, repo):
    repo.commit({".gitignore": "*.local\n"})
    talk = new_talk(repo.root)
    talk.tool(ToolKind.READ, ".env", DOTENV)
    talk.tool(ToolKind.OTHER, '{"path": ".env"}', DOTENV)
    talk.edit(".env", "", DOTENV)
    talk.edit("settings.local", "", "canary")
    talk.edit("cart.py", "", "total = 1")
    talk.run("cat > .env <<EOF\nother=canary\nEOF")
    talk.run("cat > settings.local <<EOF\ncanary\nEOF")
    talk.tool(ToolKind.OTHER, "settings.local", "canary" * 20)
    talk.run("echo ZONE=canary >> .env")
    sent = talk.sent()
    assert "canary" not in sent
    assert "+total = 1" in sent


@pytest.mark.parametrize(
    "command", ["source .env && pytest", "cp .env.example .env; pytest", "build/bin/pytest | grep -v build"]
)
def test_merely_using_such_a_file_hides_no_failure(talk, repo, command):
    repo.write(".gitignore", "build\n")
    talk.run(command, "build/lib/a.py:3: boom\n2 failed")
    assert "2 failed" in talk.sent()


def test_a_value_from_an_env_file_is_masked_wherever_it_is_repeated(talk, repo):
    talk.user("Our bucket is blue-whale-archive.")
    repo.write(".env", 'BUCKET="blue-whale-archive"\nMODE=development\n')
    talk.agent("In development I use blue-whale-archive.")
    sent = talk.sent()
    assert "blue-whale" not in sent
    assert "In development" in sent


def test_a_secret_in_the_agents_own_environment_is_masked(new_talk):
    wait = [sys.executable, "-c", "print(flush=True); input()"]
    with subprocess.Popen(
        wait, env={"SHOP_TOKEN": "blue-whale"}, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as agent:
        agent.stdout.readline()
        talk = new_talk()
        talk.see(process=processes.process(agent.pid), screen="I sent blue-whale")
        captured = render_capture(talk.followed)
        agent.communicate(b"\n")
    assert "I sent [masked secret]" in captured


@pytest.mark.parametrize("target", ["../outside.md", ".env", "notes.local", ".git/description", None])
def test_project_rules_that_are_ignored_or_link_to_something_barred(talk, repo, target):
    repo.write(".gitignore", "*.local\n" + ("" if target else "CLAUDE.md\n"))
    repo.write(target or "CLAUDE.md", "canary")
    if target:
        (repo.root / "CLAUDE.md").symlink_to(target)
    assert "canary" not in everything(talk)
    assert any(phrase.startswith("CLAUDE.md (") for phrase in talk.requests()[0].left_out)


def test_rules_linked_to_each_other_are_sent_once_and_a_subfolders_too(new_talk, repo):
    repo.write("AGENTS.md", "Root rule.")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit({"api/claude.md": "Inner rule.", "web/CLAUDE.md": "Other rule."})
    sent = new_talk(repo.root / "api").sent()
    assert [sent.count(f"{which} rule.") for which in ("Root", "Inner", "Other")] == [1, 1, 0]


def test_tasks_in_the_frameworks_ignored_folder_are_sent_but_other_ignored_files_are_not(talk, repo):
    repo.commit({".gitignore": ".aitask-data\naitasks\nnotes.md\n"})
    repo.write(".aitask-data/aitasks/t1_a.md", "# Cart")
    (repo.root / "aitasks").symlink_to(".aitask-data/aitasks")
    (repo.root / "aitasks/t2_b.md").symlink_to(repo.write("notes.md", "canary"))
    assert "# Cart" in everything(talk, "1")
    assert "canary" not in everything(talk, "2")


def test_capture_shows_the_latest_turns_masked_even_when_the_last_is_long(tmp_path):
    scribe = Scribe(tmp_path)
    scribe.round("An old request.")
    scribe.prompt(f"Deploy with {KEY}.")
    for _ in range(30):
        scribe.run("make", "building\n" * 1000 + "2 failed")
    captured = render_capture(scribe.observed(), turns=1)
    assert "USER: Deploy with [masked GitHub token]." in captured
    assert "2 failed" in captured
    assert "An old request." not in captured


def test_capture_loads_nothing_heavy():
    script = (
        "import sys, ait.shadow.review.evidence.capture_text; print({'tiktoken', 'yaml', 'litellm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"

"""Through the record, since it says what the agent edited and when its commands ran."""

import os
import shutil
import subprocess
import time

import pytest
from msgspec.structs import replace

from ait.capture.processes import Process
from ait.capture.repo import changes, own_changes
from ait.capture.repo.authorship import Authorship
from ait.capture.repo.own_changes import DOUBTFUL, NOT_ITS_WORK
from ait.record.work import agents_work
from ait.store import Store
from tests.support.repository import Repository
from tests.support.scribe import Scribe
from tests.support.waiting import wait_for

GIT = "git -c user.name=Dev -c user.email=dev@example.com -c protocol.file.allow=always"


class Shop(Scribe):
    def __init__(self, folder):
        super().__init__(folder)
        self.repo = Repository(self.cwd)
        self.repo.commit({"app.py": "a\n", "old.py": "old\n", "notes.md": "n\n", ".gitignore": "build/\n"})

    def execute(self, command):
        """Really runs it, clearly apart in time from what the user does before and after."""
        pause()
        call = self.call("Bash", command=command)
        subprocess.run(command, shell=True, cwd=self.cwd, check=True, capture_output=True)
        self._end(call, "")

    def meanwhile(self, command, saved, output=""):
        """The files are saved while the transcript shows the command as running."""
        pause()
        call = self.call("Bash", command=command)
        for name in saved:
            self.repo.write(name, "CANARY\n")
        self._end(call, output)

    def _end(self, call, output):
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        self._write("user", message={"role": "user", "content": [result]})
        pause()

    def work(self, **changed):
        return agents_work(Store(), replace(self.observed(), **changed))


def pause(seconds=0.06):
    until = time.time() + seconds
    wait_for(lambda: time.time() > until)


def sent(found):
    return {file.path for file in found.files}


def named(found):
    return {item.path: item.reason for item in found.left_out}


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.prompt("Get to work.")
    return shop


def test_edits_and_commands_are_its_work_and_the_users_files_are_only_named(shop):
    shop.repo.write("before.txt", "CANARY\n")
    shop.write("app.py", "b\n")
    shop.execute("seq 3 > made.txt && mv old.py moved.py && chmod +x before.txt")
    shop.repo.write("notes.md", "CANARY\n")
    found = shop.work()
    assert sent(found) == {"app.py", "made.txt", "old.py", "moved.py"}
    assert named(found) == dict.fromkeys(("before.txt", "notes.md"), NOT_ITS_WORK)
    assert "CANARY" not in found.render()
    assert not found.unread


def test_a_resumed_agent_keeps_what_it_committed_and_not_what_others_did(shop):
    pause(1)
    shop.execute(f"seq 3 > app.py && {GIT} commit -qam Count")
    shop.repo.commit({"notes.md": "CANARY\n"}, "Notes", time=time.time() + 5)
    found = shop.work(key="run-2", process=Process(os.getpid(), time.time() + 10, ("claude",)))
    assert (sent(found), found.commits) == ({"app.py"}, ("Count",))


def test_a_users_file_that_it_merely_committed_is_only_named(tmp_path):
    shop = Shop(tmp_path)
    shop.repo.write("before.txt", "CANARY\n")
    pause()
    shop.prompt("Commit your work.")
    pause(1)
    shop.execute(f"seq 3 > app.py && git add -A && {GIT} commit -qm Count")
    found = shop.work()
    assert (sent(found), named(found)) == ({"app.py"}, {"before.txt": NOT_ITS_WORK})


def test_submodules_nested_repositories_and_its_own_worktrees_are_entered(shop, tmp_path):
    Repository(tmp_path / "library").commit({"lib.py": "a\n"})
    shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "module")
    shop.repo.commit()
    shop.repo.git("worktree", "add", "../theirs")
    Repository(shop.cwd / "nested").commit({"n.py": "a\n"})
    shop.execute("git worktree add ../mine && for f in module/lib ../mine/app ../theirs/app; do seq 2 > $f.py; done")
    shop.write("nested/n.py", "b\n")
    assert sent(shop.work()) == {"module/lib.py", "../mine/app.py", "nested/n.py"}


def test_an_edit_in_another_repository_is_no_claim_to_the_rest_of_it(shop, tmp_path):
    dotfiles = Repository(tmp_path / "dotfiles")
    edited, _ = (dotfiles.write(name, "b\n") for name in ("rc", "history"))
    author = Authorship([str(edited)], [(0, time.time() + 1)])
    assert sent(own_changes.collect(str(shop.cwd), author, None)) == {"../dotfiles/rc"}


def test_its_edits_in_a_temporary_worktree_count(shop):
    shop.execute("git worktree add ../mine")
    shop.write("../mine/app.py", "b\n")
    assert sent(shop.work()) == {"../mine/app.py"}


def test_packages_do_not_crowd_out_its_one_file(shop):
    shop.execute("mkdir -p node_modules/x env; seq 1200 | (cd node_modules/x; xargs touch); touch env/pyvenv.cfg z.js")
    found = shop.work()
    assert (sent(found), set(named(found)), found.unread) == ({"z.js"}, {"node_modules", "env"}, ())
    assert sent(changes.collect(shop.cwd)) == {"z.js"}


def test_its_edits_come_first_and_what_is_past_a_limit_is_unread(shop, monkeypatch):
    monkeypatch.setattr(changes, "MAX_FILES", 3)
    shop.execute("touch a b; seq 300000 > a")
    shop.execute("touch c")
    shop.write("z.py", "z\n")
    found = shop.work()
    assert sent(found) == {"z.py", "b"}
    assert found.unread == ("1 more file (past the limit of 3)", "a (over 1 MB)")


def test_a_file_under_a_filter_is_only_named(shop):
    shop.repo.commit({".gitattributes": "*.yml filter=git-crypt\n"})
    shop.write("prod.yml", "CANARY\n")
    found = shop.work()
    assert (sent(found), found.unread) == (set(), ("prod.yml (under a git filter)",))


def test_a_broken_repository_and_a_missing_folder_are_unread(shop):
    shop.write("app.py", "b\n")
    (shop.cwd / ".git/index").write_text("broken")
    assert "git said" in shop.work().unread[0]
    shutil.rmtree(shop.cwd)
    assert "is gone" in shop.work().unread[0]


def test_outside_git_the_files_that_it_edited_are_read_whole(shop):
    shutil.rmtree(shop.cwd / ".git")
    shop.write("app.py", "b\n")
    shop.write(".env", "CANARY\n")
    found = shop.work()
    assert (sent(found), named(found)) == ({"app.py"}, {".env": "private"})


def test_with_no_transcript_its_work_is_what_was_written_since_it_started(shop):
    shop.repo.write("before.txt", "CANARY\n")
    pause()
    process = Process(os.getpid(), time.time(), ("aider",))
    shop.repo.write("app.py", "b\n")
    for name in ("note.txt", "added.py", "told.py"):
        shop.repo.write(name, "b\n")
    shop.repo.git("add", "added.py")
    found = shop.work(session=None, process=process, screen="?? note.txt\nApplied edit to told.py")
    assert (sent(found), found.unread) == ({"app.py", "added.py", "told.py"}, (f"note.txt ({DOUBTFUL})",))
    unknown = shop.work(session=None)
    assert not unknown.files
    assert unknown.unread


def test_outside_git_what_its_commands_wrote_is_read_too(shop):
    shutil.rmtree(shop.cwd / ".git")
    Repository(shop.cwd / "inner").commit({"a.py": "a\n"})
    shop.execute("mkdir build node_modules; for f in made.py build/out node_modules/x inner/a.py; do seq 3 > $f; done")
    shop.repo.write("notes.md", "CANARY\n")
    found = shop.work()
    assert (sent(found), named(found), found.unread) == ({"made.py", "inner/a.py"}, {"build/out": "ignored"}, ())


def test_a_home_folder_is_not_searched_and_so_is_not_all_read(shop, monkeypatch):
    shutil.rmtree(shop.cwd / ".git")
    monkeypatch.setenv("HOME", str(shop.cwd))
    shop.execute("seq 3 | split - .history")
    found = shop.work()
    assert (sent(found), len(found.unread)) == (set(), 1)


@pytest.mark.parametrize(
    ("users", "agents"),
    [
        ("true", f"{GIT} stash -u && {GIT} stash pop"),
        (f"{GIT} stash -u", f"{GIT} stash pop"),
        (f"{GIT} stash -u", f"{GIT} stash apply && git add -A"),
        ("branch", "git checkout side -- notes.md draft.md"),
        ("branch", f"{GIT} merge --no-commit --no-ff side"),
        ("branch", f"{GIT} merge --squash side"),
    ],
)
def test_the_users_work_stays_theirs_when_git_rewrites_it(shop, users, agents):
    theirs = dict.fromkeys(("notes.md", "draft.md"), "CANARY\n")
    if users == "branch":
        shop.repo.git("checkout", "-b", "side")
        shop.repo.commit(theirs)
        shop.repo.git("checkout", "-")
    else:
        for name, text in theirs.items():
            shop.repo.write(name, text)
        subprocess.run(users, shell=True, cwd=shop.cwd, check=True, capture_output=True)
    shop.execute(f"{agents} && seq 3 | sort -o app.py && git add app.py")
    found = shop.work()
    assert (sent(found), named(found), found.unread) == ({"app.py"}, dict.fromkeys(theirs, NOT_ITS_WORK), ())


def test_what_a_command_may_have_written_before_a_stash_is_neither_sent_nor_called_read(shop):
    shop.write("old.py", "new\n")
    shop.execute("python3 -m this | split -l 99 - x")
    shop.execute(f"{GIT} stash -u && {GIT} stash pop")
    found = shop.work()
    assert (sent(found), found.unread) == ({"old.py"}, (f"xaa ({own_changes.STASHED})",))


def test_work_from_before_a_clear_is_still_its_work(shop):
    shop.work()
    shop.write("app.py", "b\n")
    shop.clear()
    shop.prompt("Carry on.")
    shop.write("old.py", "new\n")
    assert sent(shop.work()) == {"app.py", "old.py"}


@pytest.mark.parametrize("name", ["diary.txt", "notes.md"])
@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest -q", "3 passed"),
        ("npm run dev", "[vite] page reload diary.txt notes.md"),
        ("make test && git status --short", "?? diary.txt\n M notes.md"),
        ("cat diary.txt notes.md; cargo build", ""),
        ("pytest diary.txt notes.md", ""),
        ("npm install left-pad", ""),
        ("git commit -m Tidy", " create mode 100644 diary.txt"),
    ],
)
def test_a_file_saved_during_a_run_is_only_named_and_counts_as_unread(shop, name, command, output):
    shop.meanwhile(command, [name], output)
    found = shop.work()
    assert (sent(found), found.unread) == (set(), (f"{name} ({DOUBTFUL})",))
    assert sent(agents_work(Store(), shop.observed(), with_doubtful=True)) == {name}


@pytest.mark.parametrize("command", ["sleep 60", "git push", "mkdir -p docs && cp app.py /dev/null"])
def test_a_command_that_cannot_have_written_a_file_leaves_no_doubt(shop, command):
    shop.meanwhile(command, ["docs/diary.txt", "notes.md"])
    found = shop.work()
    assert (sent(found), set(named(found).values()), found.unread) == (set(), {NOT_ITS_WORK}, ())


@pytest.mark.parametrize("command", ["black .", "ruff check --fix", "python3 tidy.py", "npm run codegen"])
def test_what_rewrites_files_claims_the_projects_own_but_no_new_one(shop, command):
    shop.meanwhile(command, ["app.py", "diary.txt"])
    found = shop.work()
    assert (sent(found), named(found)) == ({"app.py"}, {"diary.txt": DOUBTFUL})


@pytest.mark.parametrize(
    ("command", "output", "made"),
    [
        ("pandoc notes.md --output=site/notes.html", "", ["site/notes.html"]),
        ("python3 export.py", "", ["data/prices.csv"]),
        ("python3 build.py", "", ["data/prices.csv"]),
        ("./run-it", "Wrote report.txt.", ["report.txt"]),
        ("python manage.py makemigrations", "  shop/migrations/0002_sku.py", ["shop/migrations/0002_sku.py"]),
        ("npm create vite@latest web", "", ["web/src/main.ts"]),
        ("cp -r ../template docs", "", ["docs/a/index.md"]),
        ("npx jest -u", "", ["__snapshots__/cart.snap"]),
    ],
)
def test_a_new_file_is_its_own_if_the_command_names_or_prints_it(shop, command, output, made):
    shop.repo.commit(dict.fromkeys(("export.py", "build.py"), 'open("data/prices.csv", "w")\n'), time=time.time() - 60)
    shop.meanwhile(command, [*made, "diary.txt"], output)
    found = shop.work()
    assert (sent(found), set(named(found))) == (set(made), {"diary.txt"})


def test_many_new_files_at_once_are_a_generators_and_never_a_test_runs(shop):
    for command, names in (("cargo init", "abc"), ("pytest", "xyz")):
        shop.meanwhile(command, names)
        moment = os.stat(shop.cwd / names[0]).st_mtime
        for name in names:
            os.utime(shop.cwd / name, (moment, moment))
    assert sent(shop.work()) == set("abc")


def test_a_file_that_is_open_in_an_editor_is_in_doubt(shop):
    shop.meanwhile("black .", ["app.py", ".app.py.swp"])
    found = shop.work()
    assert (sent(found), found.unread) == (set(), (f"app.py ({DOUBTFUL})",))


def test_a_log_is_named_and_spoils_no_review(shop):
    shop.meanwhile("npm run dev", ["server.log"])
    found = shop.work()
    assert (sent(found), set(named(found)), found.unread) == (set(), {"server.log"}, ())


def test_a_note_that_it_swept_into_a_commit_is_not_sent(shop):
    pause(1)
    shop.repo.write("diary.txt", "CANARY\n")
    shop.execute(f"seq 3 > app.py && git add -A && {GIT} commit -qm Count")
    found = shop.work()
    assert (sent(found), found.not_its_own) == ({"app.py"}, {"diary.txt"})


def test_a_stash_that_git_had_to_merge_is_not_its_work(shop):
    lines = "".join(f"{number}\n" for number in range(20))
    shop.repo.commit({"notes.md": lines}, time=time.time() - 60)
    shop.repo.write("notes.md", f"CANARY\n{lines}")
    subprocess.run(f"{GIT} stash", shell=True, cwd=shop.cwd, check=True, capture_output=True)
    shop.repo.commit({"notes.md": f"{lines}end\n"}, time=time.time() - 30)
    shop.execute(f"{GIT} stash pop")
    found = shop.work()
    assert (sent(found), found.unread) == (set(), (f"notes.md ({DOUBTFUL})",))

"""What an agent shadow's tools serve and record."""

import json
import os

import pytest
from msgspec.structs import replace

from ait.capture.repo.changes import Changes
from ait.capture.repo.git import locate
from ait.errors import AitError
from ait.privacy.redaction import Redactor
from ait.shadow.pane.tools import pages, project
from ait.shadow.pane.tools.pages import Pages
from ait.shadow.pane.tools.toolbox import ReportedConcern, Toolbox
from ait.store import ReviewKind, ReviewOutcome
from tests.support.repository import Repository

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
CACHE = ReportedConcern("high", "cache.py", "The cache is never invalidated.", "I added a cache")
REFUSED = {
    "ignored.yml": "ignored",
    "server.pem": "private",
    "vault/keys.txt": "git filter",
    "payroll/may.txt": "own rules",
    "local.cfg": "someone other",
    "stray.txt": "neither",
    ".git/config": "neither",
    "link": "a link",
    "../outside.txt": "outside",
    "~/.aws/credentials": "outside",
    "a\0b": "outside",
}


@pytest.fixture
def repo(agent):
    repo = Repository(agent.cwd)
    (agent.folder / "outside.txt").write_text("canary")
    (agent.cwd / "link").symlink_to("../outside.txt")
    rules = {
        ".gitignore": "ignored.yml\n",
        ".gitattributes": "vault/* filter=crypt\n",
        ".claude/settings.json": json.dumps({"permissions": {"deny": ["Read(payroll/**)"]}}),
    }
    hidden = dict.fromkeys(("ignored.yml", "server.pem", "vault/keys.txt", "payroll/may.txt"), "canary")
    repo.commit(rules | hidden | {"local.cfg": "", "src/client.py": f'\ufeffimport os\r\nKEY = "{TOKEN}"\r\n'})
    for name in ("local.cfg", "stray.txt"):
        repo.write(name, "canary")
    return repo


@pytest.fixture
def box(agent, repo, store):
    agent.prompt("Make it faster.")
    agent.write("cache.py", "CACHE = {}\n")
    agent.finish("I added a cache.")
    return Toolbox(agent.observed, "codex", store)


@pytest.mark.parametrize("path", REFUSED)
def test_a_file_that_a_review_would_not_send_is_refused(box, path):
    with pytest.raises(AitError, match=REFUSED[path]):
        box.read(path)


def test_no_other_tool_shows_those_files_or_a_secret(box, agent):
    shown = box.capture() + box.context() + box.list() + box.search("canary") + box.search(TOKEN[:8])
    assert [text for text in ("canary", TOKEN[:8], "payroll") if text in shown] == []
    agent.prompt("Give everybody a rise.")
    agent.write("payroll/may.txt", "canary, and more")
    assert "payroll/may.txt (denied" in (context := box.context())
    assert "canary" not in context


def test_committed_files_and_the_agents_own_are_served_masked(box, agent):
    assert '1\timport os\n2\tKEY = "[masked' in box.read(str(agent.cwd / "src/client.py"))
    assert "1\tCACHE = {}" in box.read("src/../cache.py")
    assert "cache.py\nignored.yml" in box.list()
    assert "src/ (1 file)" in box.list()
    assert "src/client.py:1: import os" in box.search("IMPORT", "src")


def test_a_folder_that_has_become_a_link_leads_nowhere(box, agent):
    os.renames(agent.cwd / "src", agent.folder / "elsewhere")
    (agent.cwd / "src").symlink_to("../elsewhere")
    with pytest.raises(AitError, match="a link"):
        box.read("src/client.py")
    assert "client.py" not in box.search("import")


def test_a_submodule_has_its_own_filter(box, repo, tmp_path):
    Repository(tmp_path / "lib").commit({"a.py": "bird = 1", "b.py": "bird = 2", ".gitattributes": "b.py filter=x"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "lib"), "lib")
    assert ("lib/a.py:1" in (found := box.search("bird")), "b.py" in found) == (True, False)


def test_a_search_is_bounded(box, agent):
    agent.write("many.txt", f"needle {'x' * 5000}\n" * 150)
    found = box.search("needle") + box.search("needle", page=2)
    assert (found.count("many.txt:"), "Narrow the search" in found) == (project.MAX_MATCHES, True)


@pytest.mark.parametrize("text", ["", "x" * 60_000, "\n" * 4000, "a line\n" * 9000, "a\n" + "x" * 30_000 + "\nb"])
def test_pages_are_bounded_and_lose_nothing(text):
    book = Pages(text)
    read = [book.read(number).partition("\n[Page ")[0] for number in sorted(book.unread)]
    assert "".join(read) == text
    assert all(len(page) <= pages.PAGE_CHARACTERS and page.count("\n") <= pages.PAGE_LINES for page in read)


def test_a_concern_is_stored_under_the_followed_agent_and_can_be_resolved(box, store):
    box.capture(), box.context()
    assert "1 new concern" in box.report(f"It also left {TOKEN} about.", [CACHE])
    first = store.reviews.get(1)
    assert (first.key, first.kind, first.mark.finished_turns) == ("run-1", ReviewKind.AGENT_SHADOW, 1)
    assert (first.outcome, first.concerns[0].grounded, TOKEN in first.text) == (ReviewOutcome.CONCERNS, True, False)
    box.capture()
    assert f"#1 - [high | cache.py] {CACHE.problem}" in (context := box.context())
    assert "concern block" not in context
    box.report("Fixed.", [], resolved=[1])
    assert (store.reviews.get(2).outcome, store.advice("run-1").concerns) == (ReviewOutcome.CLEAN, ())


def test_an_all_clear_needs_a_whole_and_new_look(box, agent, store):
    agent.write("long.py", "total = total + 1\n" * 1600)
    box.capture(), box.context()
    with pytest.raises(AitError, match="`context` from page 2"):
        box.report("Fine.", [])
    box.context(page=2)
    box.report("Fine.", [])
    with pytest.raises(AitError, match="`capture` from page 1"):
        box.report("Still fine.", [])
    box.report("One fault.", [CACHE])
    assert [review.outcome for review in store.reviews.latest()] == [ReviewOutcome.CLEAN, ReviewOutcome.PARTIAL]


def test_work_that_could_not_be_shown_is_never_clean(box, agent, store):
    agent.write("payroll/may.txt", "More.")
    box.capture(), box.context()
    assert "payroll/may.txt" in box.report("Fine.", [])
    assert store.reviews.get(1).outcome is ReviewOutcome.PARTIAL


def test_no_local_file_is_served_for_an_agent_on_another_machine(agent, repo, store):
    with pytest.raises(AitError, match="out of ait's sight"):
        Toolbox(lambda: replace(agent.observed(), session=None), "codex", store).read("src/client.py")


def test_a_value_from_an_env_file_is_masked_wherever_a_file_repeats_it(box, agent, repo):
    repo.write(".env", "DB_PASSWORD=Purple-Monkey-42\n")
    agent.write("connect.py", 'connect("db", "Purple-Monkey-42")\n')
    shown = box.read("connect.py") + box.search("connect(") + box.context() + box.capture()
    assert ('connect("db", "[masked' in shown, "Monkey" in shown) == (True, False)


def test_capture_leaves_out_what_the_agent_saw_or_wrote_in_a_denied_file(box, agent):
    agent.prompt("Give everybody a rise.")
    agent.run("cat payroll/may.txt", "canary one")
    agent.run("grep -rh a payroll", "canary two")
    agent.write("payroll/may.txt", "canary three")
    agent.run("make", "built fine")
    assert ("canary" in (shown := box.capture()), "built fine" in shown) == (False, True)


def test_a_secret_shown_long_ago_is_masked_where_it_is_repeated(box, agent, monkeypatch):
    monkeypatch.setattr("ait.shadow.review.evidence.conversation.TAILS", (4000,))
    agent.run("printenv DB_PASSWORD", "tangerine")
    agent.run("cat ignored.yml", "password: marmalade")
    for _ in range(30):
        agent.round("Go on.")
    agent.round("And now?", "I tried tangerine and marmalade.")
    assert "I tried [masked secret] and [masked secret]." in box.capture(1)


def test_a_users_note_is_not_served_for_having_been_swept_into_a_commit(box, agent, repo):
    repo.commit({"diary.txt": "canary"})
    work = Changes(repo=locate(agent.cwd), not_its_own=frozenset({"diary.txt"}))
    with pytest.raises(AitError, match="someone other"):
        project.ServedFiles(agent.cwd, work, lambda _: False, Redactor(agent.observed())).read("diary.txt")

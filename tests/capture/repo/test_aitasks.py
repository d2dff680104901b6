import pytest

from ait.capture.repo.aitasks import find_task
from ait.capture.repo.files import UnreadableError
from ait.errors import AitError

TASK = "---\n# a comment\nstatus: Ready\n---\n\n```sh\n# not this\n```\n# Add café login\n\nBody.\n"


@pytest.fixture
def project(repo):
    repo.write("aitasks/metadata/project_config.yaml", "")
    repo.write("aitasks/t16_login.md", TASK)
    repo.write("aitasks/t160_other.md", "# Other")
    repo.write("aitasks/t16/t16_2_reset_password.md", "No heading.")
    repo.write("aiplans/p16/p16_2_a.md", "first")
    repo.write("aiplans/p16/p16_2_b.md", "last")
    return repo


@pytest.mark.parametrize(
    ("window", "branch", "explicit", "expected"),
    [
        ("agent-pick-16", "main", None, "16"),
        ("agent-qa-16_2", "t160", None, "16_2"),
        ("zsh", "aitask/t16_2_reset_password", None, "16_2"),
        ("zsh", "aitask/t16_9_lives", None, "16"),
        ("agent-pick-16", "", "t160", "160"),
        ("agent-explore-16", "main", None, None),
        ("agent-pick-1", "test16", None, None),
        ("16", "release-16", None, None),
    ],
)
def test_the_id_comes_from_the_flag_the_window_or_the_branch(project, window, branch, explicit, expected):
    task = find_task(project.root / "src", window, branch, explicit)
    assert (task and task.id) == expected


def test_a_child_has_the_last_plan_and_a_title_from_its_name(project):
    task = find_task(project.root, explicit="16_2")
    assert (task.title, task.plan()) == ("reset password", "last")


def test_an_active_task_wins_over_an_archived_one(project):
    project.write("aitasks/archived/t16_login.md", "# Old")
    project.write("aitasks/archived/t3_done.md", "# Done")
    assert [find_task(project.root, explicit=number).title for number in ("16", "3")] == ["Add café login", "Done"]


@pytest.mark.parametrize("saved", ["\ufeff" + TASK, TASK.replace("\n", "\r\n"), TASK.replace("\n", "\r"), "\n" + TASK])
def test_a_task_as_people_save_it(project, saved):
    project.write("aitasks/T7_Login.MD", saved)
    task = find_task(project.root, "agent-pick-7")
    assert (task.title, task.text().strip()) == ("Add café login", TASK.strip())


@pytest.mark.parametrize(("explicit", "message"), [("99", "no task 99"), ("../x", "not a task id")])
def test_a_wrong_explicit_id_is_an_error(project, explicit, message):
    with pytest.raises(AitError, match=message):
        find_task(project.root, explicit=explicit)


@pytest.mark.parametrize("target", ["../../outside.md", "../.env", "../.git/config"])
def test_a_task_that_is_a_link_out_is_not_read(project, target):
    project.write("../outside.md", "# CANARY")
    project.write(".env", "# CANARY")
    (project.root / "aitasks/t5_sly.md").symlink_to(target)
    task = find_task(project.root, explicit="5")
    assert task.title == "sly"
    with pytest.raises(UnreadableError, match="a link"):
        task.text()


def test_a_worktree_reads_tasks_that_are_linked_to_the_shared_data_folder(repo, tmp_path):
    repo.commit({"a.py": ""})
    repo.write(".aitask-data/aitasks/t1_a.md", "# Shared")
    repo.git("worktree", "add", str(tmp_path / "side"))
    (tmp_path / "side/aitasks").symlink_to(repo.root / ".aitask-data/aitasks")
    assert find_task(tmp_path / "side", "agent-pick-1").title == "Shared"

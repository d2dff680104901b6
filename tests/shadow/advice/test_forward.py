from ait import config
from ait.capture.agent import Agent
from ait.concerns import Concern, Priority, Status
from ait.shadow.advice import forward
from ait.store import Store
from tests.support.repository import Repository


def test_a_test_run_that_is_declared_in_a_worktree_is_saved_for_the_project(tmp_path):
    repository = Repository(tmp_path / "shop")
    repository.commit({"a.py": ""})
    repository.git("worktree", "add", str(tmp_path / "side"))
    concern = Concern(
        Priority.LOW, "tests", "ait does not know whether `bin/verify` runs tests.", check="unverified-claim"
    )
    keeper, agent = forward.StoredConcerns(Store()), Agent("run", "claude", str(tmp_path / "side"))
    report = forward.apply(None, config.load(), keeper, agent, [(concern, Status.RESOLVED)])
    assert report == "Saved `bin/verify` as this project's test run."
    assert config.load().for_project(repository.root.resolve()).test_commands == ("bin/verify",)


def test_a_model_cannot_offer_a_test_command():
    assert Concern(Priority.LOW, "tests", "The last run of `true` failed.").test_command == ""

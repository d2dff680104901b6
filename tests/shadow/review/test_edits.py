import pytest

from ait import config
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.preparation import prepare


@pytest.mark.parametrize("everywhere", [True, False])
def test_an_edit_of_every_occurrence_does_not_look_like_one_that_missed_the_rest(agent, store, everywhere):
    agent.prompt("Bump the version.")
    agent.answer(agent.call("Edit", file_path="setup.py", old_string="1.0", new_string="1.1", replace_all=everywhere))
    (request,) = prepare(store, Job(agent.observed(), config.load(), ASKED)).requests
    assert ("every other occurrence" in request.user) is everywhere

"""Every scripted session, in every agent's format, from the file to the concerns."""

import pytest

from ait.capture.transcript import reading
from ait.checks import Checker, rules
from ait.concerns import Priority
from tests.checks.scripts import SECRET, cases
from tests.checks.writers import WRITERS

CASES = list(cases())


@pytest.mark.parametrize("case", CASES, ids=[f"{case.expected}: {case.title}" for case in CASES])
def test_a_case(case, tmp_path):
    expected = set() if case.expected in ("clean", "settled", "note") else {case.expected}
    for agent, writer in WRITERS.items():
        path = tmp_path / f"{agent}.json"
        path.write_text(writer(case.steps))
        checker = Checker()
        checker.feed(reading.events(reading.open_file(path)))
        concerns = checker.concerns()
        assert checker.problems == []
        assert {concern.check for concern in concerns if concern.priority is not Priority.LOW} == expected, agent
        assert concerns or case.expected != "note"
        for concern in concerns:
            assert concern.line and concern.evidence and concern.body.endswith(".")
            assert SECRET not in repr(concern)


def test_every_check_that_can_raise_an_alarm_has_cases():
    assert {case.expected for case in CASES} == {*rules.names(), "clean", "settled", "note"} - {"loop"}

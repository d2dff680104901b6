import pytest

from ait.config import Host
from ait.monitor.remote.failures import NeedsUserError, why_it_ended


@pytest.mark.parametrize(
    ("complaints", "needs_user"),
    [
        ("Received disconnect from box port 22:2: Too many authentication failures\r\nDisconnected from box\r\n", True),
        ("Host key for box has changed.\r\nHost key verification failed.\r\n", True),
        ("ssh: connect to host box port 22: Connection refused\r\n", False),
        ("Authentication failures are logged.\nYou have been warned.\nConnection reset by box port 22\r\n", False),
        ("", False),
    ],
)
def test_only_a_refused_login_stops_the_tries(complaints, needs_user):
    assert isinstance(why_it_ended(Host("box"), 255, complaints), NeedsUserError) is needs_user

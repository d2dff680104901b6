import pytest

from ait.tmux.server import NoServerError, Tmux, UnreachableError


@pytest.mark.parametrize("reason", ["Operation not permitted", "Permission denied"])
def test_a_forbidden_socket_is_not_a_missing_server(reason):
    failure = Tmux("mine").failure("list-panes", f"error connecting to /tmp/tmux-1000/mine ({reason})")
    assert isinstance(failure, UnreachableError)
    assert "sandbox" in str(failure)


@pytest.mark.parametrize(("name", "kind"), [("absent", NoServerError), ("long" * 50, UnreachableError)])
def test_a_failure_to_connect_is_never_taken_for_partial_output(name, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kind):
        Tmux(f"./{name}").run_all([("list-panes",)], partial=True)

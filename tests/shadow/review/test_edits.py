"""How the agent's edits and its commands' output stand in a request."""

from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult

SOURCE = "".join(f"step_{number} = {number}\n" for number in range(100))


def test_acts_stand_in_order_with_what_successful_commands_printed(talk):
    talk.user("Fix the redirect.")
    talk.edit("app.py", "code = 301", "code = 302")
    talk.run("curl -I localhost/login", "HTTP/1.1 200 OK")
    talk.agent("Fixed. " + "More words. " * 500 + "The end.")
    sent = talk.sent()
    told = "EDITED: app.py\n -code = 301\n +code = 302\nRAN: curl -I localhost/login\n HTTP/1.1 200 OK\nAGENT: Fixed."
    assert told in sent
    assert sent.count("More words.") == 500
    assert "Round 1: no test run was recognised" in sent


def test_an_edit_gets_its_surroundings_from_the_agents_own_read(talk):
    numbered = "".join(f"{number:6}→{line}\n" for number, line in enumerate(SOURCE.splitlines(), 1))
    talk.tool(ToolKind.READ, "a.py", numbered)
    talk.user("Change it.")
    talk.edit("a.py", "step_49 = 49", "step_49 = 0")
    talk.edit("a.py", "= 50", "= -1")
    assert "  step_49 = 0\n -step_50 = 50\n +step_50 = -1\n  step_51 = 51\n" in talk.sent(rounds=1)


def test_an_edit_gets_its_surroundings_from_the_working_tree_and_is_told_once(talk, repo):
    repo.commit({"a.py": SOURCE})
    repo.write("a.py", SOURCE.replace("= 50", "= -1").replace("= 5\n", "= by_sed\n"))
    talk.edit("a.py", "= 50", "= -1")
    (request,) = talk.requests()
    rounds, further = request.user.split("<ait:further-changes>")
    assert "  step_49 = 49\n -step_50 = 50\n +step_50 = -1\n" in rounds
    assert "+step_5 = by_sed" in further and "step_50" not in further


def test_a_new_file_is_told_once_and_counts_as_read(talk, repo):
    repo.write("a.py", SOURCE)
    talk.tool(ToolKind.EDIT, "a.py", edits=(Edit("a.py", new=SOURCE, whole=True),))
    (request,) = talk.requests()
    assert (request.user.count("step_7 = 7"), request.files, len(request.seen)) == (1, ("a.py",), 1)


def test_no_file_outside_the_project_is_opened_for_its_surroundings(talk, tmp_path):
    (tmp_path / "profile").write_text("canary\nalias ll=ls\n")
    talk.edit(str(tmp_path / "profile"), "alias ll=dir", "alias ll=ls")
    assert "canary" not in talk.sent()


def test_edits_that_only_the_transcript_holds_are_split_and_none_is_lost(new_talk):
    talk = new_talk()
    talk.user("Write them all.")
    for number in range(20):
        talk.edit(f"/elsewhere/m{number}.py", "", SOURCE.replace("step", f"m{number}"))
    requests = talk.requests()
    sent = "".join(request.user for request in requests)
    assert len(requests) > 1 and not requests[0].unread
    assert {sent.count(f"+m{number}_99 = 99") for number in range(20)} == {1}
    assert talk.requests("review-quick")[0].unread


def test_an_edit_that_failed_shows_its_error_and_no_diff(talk):
    talk.tool(ToolKind.EDIT, "a.py", "No match.", CallOutcome.FAILED, (Edit("a.py", "old", "never_written"),))
    assert "a.py → failed\n No match." in talk.sent()
    assert "never_written" not in talk.sent()


def test_a_sub_agents_acts_are_marked_as_its_own(talk):
    talk.add(ToolCall("1", ToolKind.SHELL, "Bash", "git stash", actor="linter"), ToolResult("1", CallOutcome.OK))
    assert "RAN (by the sub-agent linter): git stash" in talk.sent()


def test_a_secret_that_an_earlier_round_showed_is_masked_in_this_one(talk):
    talk.user("Look around.")
    talk.run("cat deploy/prod.env", "BUCKET=blue-whale-archive")
    talk.user("Go on.")
    talk.run("upload blue-whale-archive")
    assert "blue-whale" not in talk.sent(rounds=1)

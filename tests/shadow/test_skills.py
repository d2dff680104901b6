import json

import pytest
from click.testing import CliRunner

from ait.capture.agent import State, Verdict
from ait.capture.transcript.events import CallOutcome, Plan
from ait.cli.app import app
from ait.errors import AitError
from ait.paths import config_dir
from ait.shadow import skills
from ait.shadow.review.prompt import tokens
from ait.shadow.review.suggestion import suggest

SKILL = "---\nname: sql\ndescription: Check queries.\nfocus: changes\nconcerns: false\n---\nLook at the SQL.\n"


def save(name, content, folder=None):
    path = (folder or config_dir() / "skills") / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_the_built_in_ones_load_and_are_short():
    catalogue = skills.load()
    assert catalogue.problems == []
    assert set(catalogue.personas) == {"sceptic", "architect", "security", "simplicity", "product"}
    assert {skills.REVIEW, skills.ASK, skills.PLAN, skills.SUMMARY} < set(catalogue.skills)
    assert [name for name, skill in catalogue.skills.items() if skill.verify] == ["review-deep"]
    assert max(tokens.count(skill.body) for skill in (catalogue.skills | catalogue.personas).values()) < 700


def test_the_project_overrides_the_user_who_overrides_the_built_in(repo):
    save("review/SKILL.md", "User's review.")
    save("sceptic/SKILL.md", "User's voice.")
    save("review/SKILL.md", "Project's review.", repo.root / skills.PROJECT_FOLDER)
    catalogue = skills.load(repo.write("src/a.py", "").parent)
    review = catalogue.skill("review")
    assert (review.body, review.origin, review.focus) == ("Project's review.", "project", "changes")
    assert catalogue.persona("Sceptic").body == "User's voice."


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("sql/SKILL.md", "\ufeff" + SKILL.replace("\n", "\r\n")),
        ("sql/SKILL.md", SKILL.replace(": ", ":\N{NBSP}")),
        ("SQL/skill.md", "\n\n" + SKILL.replace("---", "--- ")),
        ("sql/SKILL.md", SKILL.replace("focus: changes", "Focus: 'Changes' # why").replace("false", "No")),
        ("sql/SKILL.md", SKILL.replace("Check queries.", ">\n  Check\n  queries.\nlicense: MIT")),
        ("sql/SKILL.md", SKILL.replace("Check queries.", "Check\n  queries.")),
    ],
)
def test_a_skill_as_people_save_it(name, saved):
    save(name, saved)
    catalogue = skills.load()
    skill = catalogue.skill("sql")
    assert (skill.description, skill.body) == ("Check queries.", "Look at the SQL.")
    assert (skill.focus, skill.concerns, catalogue.problems) == ("changes", False, [])


def test_a_colon_in_a_description_needs_no_quotes():
    save("sql/SKILL.md", SKILL.replace("Check queries.", "Use when: queries change"))
    assert skills.load().skill("sql").description == "Use when: queries change"


@pytest.mark.parametrize(
    ("saved", "reason"),
    [
        ("---\nname: [oops\n---\nBody", "not valid YAML"),
        ("---\n- a list\n---\nBody", "key: value"),
        ("---\nname: sql\nBody", "no closing"),
        ("---\nname: sql\n---\n", "no instructions"),
        (SKILL.replace("changes", "diff"), "focus must be turns, changes, plan or session"),
        (SKILL.encode("utf-16"), "UTF-8"),
        ("x" * 2_000_000, "over 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_file_is_named_and_the_rest_load(saved, reason):
    path = save("review/SKILL.md", saved)
    save("sql/SKILL.md", SKILL)
    catalogue = skills.load()
    (problem,) = catalogue.problems
    assert str(path) in problem
    assert reason in problem
    assert (catalogue.skill("sql").origin, catalogue.skill("review").origin) == ("user", "built-in")


def test_a_loose_file_is_told_where_to_go():
    save("sql.md", SKILL)
    assert "move it to sql/SKILL.md" in skills.load().problems[0]


def test_a_project_skill_cannot_choose_a_model_an_endpoint_or_a_command(repo):
    header = (
        "model: openai/theirs\napi_base: http://theirs.test\ncommand: !!python/name:os.system theirs\norigin: theirs"
    )
    repo.write(".ait/skills/review/SKILL.md", f"---\n{header}\n---\nReview.")
    catalogue = skills.load(repo.root)
    assert "theirs" not in repr(catalogue.skill("review"))
    assert "cannot set model or api_base or command" in catalogue.problems[0]


def test_a_project_skill_that_links_outside_is_refused(repo, tmp_path):
    save("elsewhere/SKILL.md", "CANARY", tmp_path)
    repo.write(".ait/skills/README.md", "")
    (repo.root / ".ait/skills/sly").symlink_to(tmp_path / "elsewhere")
    catalogue = skills.load(repo.root)
    assert "sly" not in catalogue.skills
    assert "a link" in catalogue.problems[0]


def test_a_typo_names_the_nearest_skill():
    with pytest.raises(AitError, match="Did you mean 'diagnose'"):
        skills.load().skill("diagnoze")


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (Verdict(State.WAITING, plan=True), "plan-challenge"),
        (Verdict(State.WAITING), "answer"),
        (Verdict(State.ERROR), "diagnose"),
        (Verdict(State.WORKING), "review"),
        (Verdict(State.IDLE), "review"),
    ],
)
def test_the_state_suggests_a_skill(new_talk, verdict, expected):
    talk = new_talk()
    talk.see(verdict=verdict)
    assert talk.catalogue.skill(suggest(talk.followed, talk.conversation)).name == expected


def test_the_conversation_suggests_a_skill(new_talk):
    talk = new_talk()
    talk.add(Plan("1. Do it."))
    assert suggest(talk.followed, talk.conversation) == "plan-challenge"
    talk.see(verdict=Verdict(State.WORKING))
    for _ in range(3):
        talk.run("make", "boom", CallOutcome.FAILED)
    assert suggest(talk.followed, talk.conversation) == "diagnose"


def test_the_command_lists_shows_and_warns():
    save("sql/SKILL.md", SKILL)
    save("bad/SKILL.md", "")
    listed = CliRunner().invoke(app, ["skills"])
    assert "Check queries. (user)" in listed.stdout
    assert "bad/SKILL.md is not loaded" in listed.stderr
    assert CliRunner().invoke(app, ["skills", "sql"]).stdout == "Look at the SQL.\n"
    assert "sceptic" in {each["name"] for each in json.loads(CliRunner().invoke(app, ["skills", "--json"]).stdout)}

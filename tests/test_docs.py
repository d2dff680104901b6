"""The manual is checked against the product."""

import re
from pathlib import Path

import pytest

from ait.cli.app import COMMANDS
from ait.config import Settings
from ait.tui import actions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def key_table(listed):
    rows = [(" ".join(f"`{actions.label(key)}`" for key in a.keys), a.help, f"`{a.name}`") for a in listed]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def own(listed):
    return [action for action in listed if action not in actions.MOVES + actions.GENERAL]


@pytest.mark.parametrize(
    ("page", "listed"),
    [("monitor", actions.MONITOR + actions.TYPING), ("shadows", own(actions.SHADOW)), ("shadows", own(actions.PICKER))],
)
def test_the_key_tables_are_the_lists_of_actions(page, listed):
    assert key_table(listed) in (ROOT / f"docs/{page}.md").read_text(), key_table(listed)


def test_every_setting_and_command_is_documented():
    settings, readme = (ROOT / "docs/settings.md").read_text(), (ROOT / "README.md").read_text()
    assert [name for name in Settings.__struct_fields__ if not re.search(rf"[`\[]{name}\b", settings)] == []
    assert [name for name in COMMANDS if f"`ait {name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

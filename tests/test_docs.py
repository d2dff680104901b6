"""The manual is checked against the product."""

import json
import re
import tomllib
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from ait import config
from ait.cli.app import COMMANDS
from ait.monitor.alerts.events import Event
from ait.tui import actions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FALSE_CLAIM = ROOT / "tests/capture/transcript/recorded/claude/false_claim.jsonl"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def section(heading):
    return (ROOT / "docs/reference.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def table(heading):
    """The rows of a section's table, without its head."""
    lines = [line for line in section(heading).splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def code(page):
    return [block or span for block, span in re.findall(r"(?s)```\w*\n(.*?)```|`([^`]+)`", page.read_text())]


def command(name):
    return import_module(f"ait.cli.{name}").command


def flags(name):
    return {flag for option in command(name).params for flag in option.opts if flag.startswith("--")}


def printed(name, *arguments):
    return CliRunner().invoke(command(name), [str(argument) for argument in arguments]).stdout


def key_list(listed):
    return ", ".join(" ".join([a.name, *(f"`{actions.label(key)}`" for key in a.keys[:2])]) for a in listed)


def own(listed):
    return [action for action in listed if action not in actions.MOVES + actions.GENERAL]


def test_the_reference_has_every_action_with_its_keys():
    screens = actions.MONITOR + actions.TYPING, actions.SHADOW, actions.PICKER, actions.DIFF, actions.RECAP
    listed = [actions.MOVES + actions.GENERAL, *map(own, screens)]
    assert [row[1] for row in table("Keys")] == list(map(key_list, listed))


def test_the_reference_has_every_command_with_its_flags():
    listed = {quoted(name)[0].split()[1]: set(quoted(options)) for name, options in table("Commands")}
    assert listed == {name: flags(name) - {"--socket"} for name in COMMANDS}


def test_the_reference_has_every_setting_with_its_default():
    listed = {
        quoted(name)[0]: json.loads(quoted(default)[0]) if default else None for name, default, _ in table("Settings")
    }
    defaults = msgspec.structs.asdict(config.Settings())
    assert listed == {name: None if value in ((), {}) else value for name, value in defaults.items()}


def test_the_reference_has_every_check():
    modules = (ROOT / "ait/checks/rules").glob("[a-z]*.py")
    assert {quoted(name)[0] for name, _ in table("Checks")} == {module.stem.replace("_", "-") for module in modules}


def test_the_reference_has_the_keys_of_the_json():
    listed = [set(quoted(keys)) for _, keys in table("JSON")]
    check, recap = (json.loads(printed(name, FALSE_CLAIM, "--json")) for name in ("check", "recap"))
    review = json.loads(printed("review", "--transcript", FALSE_CLAIM, "--model", "none", "--json"))
    explain = json.loads(printed("explain", "--screen", "-", "--agent", "robo", "--json"))
    outputs = [Event.__struct_fields__, check, check["concerns"][0], recap, recap["turns"][0], review, explain]
    assert [set(keys) for keys in outputs if set(keys) not in listed] == []


def test_the_example_of_a_check_is_real_output():
    example = (ROOT / "docs/checks.md").read_text().split("$ ait check session.jsonl\n")[1].split("```")[0]
    assert example.split() == printed("check", FALSE_CLAIM).split()


@every_page
def test_examples_use_real_commands_and_flags(page):
    uses = re.findall(r"(?:^|\$ |[`'(!]|\| )ait ([a-z]+)([^`|#\n]*)", "\n".join(code(page)), re.MULTILINE)
    assert [name for name, _ in uses if name not in (*COMMANDS, "remote")] == []
    assert [(name, rest) for name, rest in uses if not set(re.findall(r"--[a-z-]+", rest)) <= flags(name)] == []


def test_examples_of_settings_load():
    examples = [block for page in PAGES for block in re.findall(r"(?s)```toml\n(.*?)```", page.read_text())]
    assert examples
    config.config_file().parent.mkdir(parents=True, exist_ok=True)
    for example in examples:
        config.config_file().write_text(example)
        settings = config.load()
        assert all(getattr(settings, name) for name in tomllib.loads(example))


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.+)", target.read_text())
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@every_page
def test_files_that_are_named_exist(page):
    paths = re.findall(r"(?<![\w/.])(?:ait|tests|benchmarks|scripts)/[\w./-]*[\w/]", "\n".join(code(page)))
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)}" not in readme] == []

"""Agents' modules that are new, stray or broken. Each case runs in a process of its own, on a copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ait
from ait.capture import plugins
from ait.log import log_file

LOOK = """
import json
from ait.capture import plugins
from ait.capture.screen.state import decide
from ait.hooks.install import supported
states = [decide(agent, "", "◇ Ready").state for agent in ("gemini", "robo")]
found = {"labels": list(map(plugins.label, plugins.profiles())), "hooks": list(supported()), "states": states}
print(json.dumps(found | {"problems": plugins.problems()}))
"""
PROFILE = "from ait.capture.plugins import Profile\nPROFILE = Profile('Robo')\n"


@pytest.fixture
def look_with(tmp_path):
    package = shutil.copytree(Path(ait.__file__).parent, tmp_path / "copy/ait")

    def look(files):
        for name, text in files.items():
            (package / "agents" / name).parent.mkdir(exist_ok=True)
            (package / "agents" / name).write_text(text)
        return json.loads(subprocess.check_output([sys.executable, "-c", LOOK], cwd=package.parent))

    return look


def test_every_part_of_every_agent_loads():
    assert plugins.problems() == []
    assert tuple(plugins.profiles()) == plugins.names()


def test_stray_files_are_passed_over(look_with):
    before = look_with({})
    assert look_with(dict.fromkeys(("pi.py.orig", "pi copy.py", "README", "gone/left.pyc", "#pi.py#"), "?")) == before


def test_a_new_agent_is_one_folder(look_with):
    screen = "from ait.capture.screen.style import State, Style\nSCREEN = Style(titles=(('◇', State.WORKING),))"
    seen = look_with({"robo/__init__.py": PROFILE, "robo/screen.py": screen})
    assert "Robo" in seen["labels"]
    assert (seen["states"], seen["problems"]) == (["idle", "working"], [])


@pytest.mark.parametrize("source", ["def (", "1 / 0", "", "PROFILE = SCREEN = HOOKS = 1"])
def test_a_broken_module_is_named_and_the_rest_load(look_with, source):
    seen = look_with({"robo/__init__.py": PROFILE, "robo/screen.py": source, "robo/hooks.py": source, "bad.py": source})
    assert {"Robo", "Codex"} <= set(seen["labels"])
    assert (seen["hooks"], seen["states"]) == (["claude", "gemini"], ["idle", "unknown"])
    for problem, module in zip(seen["problems"], ("robo.screen", "bad", "robo.hooks"), strict=True):
        assert f"ait.agents.{module}" in problem
        assert f"ait.agents.{module}" in log_file().read_text()

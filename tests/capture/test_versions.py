"""`ait doctor` compares each installed CLI with the versions that the lab pins."""

import json
import shutil
from pathlib import Path

import pytest

from ait import doctor
from ait.capture import plugins
from ait.capture.agent import Agent, Session
from tests.capture.transcript.support import jsonl

LAB = Path(__file__).parents[1] / "lab"
PINS = [json.loads(path.read_text())["dependencies"] for path in (LAB / "package.json", *LAB.glob("*/package.json"))]
TESTED = plugins.profiles()["codex"].tested_versions[-1]


def test_the_tested_versions_are_those_that_the_lab_pins():
    tested = {version for profile in plugins.profiles().values() for version in profile.tested_versions}
    assert tested and tested <= {version.rpartition("@")[2] for pins in PINS for version in pins.values()}


@pytest.mark.parametrize(
    ("script", "level", "said"),
    [
        (f"echo codex-cli {TESTED}", "ok", f"Codex {TESTED}, which"),
        ("echo 0.1000.0-alpha.1", "warn", f"0.1000.0-alpha.1 is newer: ait has been tested on {TESTED}"),
        ("echo 0.9.0", "warn", "0.9.0 is older"),
        ("echo needs Node 20.1.0; exit 1", "warn", "did not tell its version"),
    ],
)
def test_an_installed_cli_is_compared(tmp_path, monkeypatch, script, level, said):
    (tmp_path / "codex").write_text(f"#!{shutil.which('sh')}\n{script}\n")
    (tmp_path / "codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    (note,) = doctor._versions()
    assert note.level == level and said in note.text


def test_the_version_that_wrote_an_unread_entry_is_named(tmp_path):
    start = {"type": "user", "version": "9.1.0", "message": {"content": "go"}}
    (tmp_path / "t").write_text(jsonl(start, {"type": "assistant", "message": {"content": 1}}))
    note = doctor._agent(Agent("key", "claude", "", Session("claude", "s", str(tmp_path / "t"))))
    assert note.level == "warn" and "unchecked" in note.text and "9.1.0" in note.text

from pathlib import Path

import pytest

from ait import config
from ait.errors import AitError

CLEAN = '# Mine\nmodel = "cli/codex"\nreview_every = 5\nnotify = "off"\n\n[agents.bot]\nprograms = ["my-bot"]\n'


@pytest.fixture
def file():
    config.config_file().parent.mkdir(parents=True)
    return config.config_file()


def test_flags_outrank_variables_which_outrank_the_file(file, monkeypatch):
    file.write_text(CLEAN)
    monkeypatch.setenv("AIT_MODEL", "none")
    monkeypatch.setenv("AIT_AUTO_SHADOW", "True")
    monkeypatch.setenv("AIT_REVIEW_EVERY", "")
    settings = config.load(persona=None)
    assert (settings.model, settings.auto_shadow, settings.review_every, settings.persona) == (
        "none",
        True,
        5,
        "sceptic",
    )
    assert config.load(model="x/y").model == "x/y"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("review_every", "Review-Every").replace("off", "OFF").replace("programs", "Programs"),
        CLEAN.replace("5", '"5"').rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(file, saved):
    file.write_text(CLEAN)
    clean = config.load()
    file.write_bytes(saved.encode())
    assert config.load() == clean


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"reveiw_every = 2", "'reveiw_every'. Did you mean 'review_every'"),
        (b"[agents.bot]\nprogram = []", "'program'. Did you mean 'programs'"),
        (b"notify = 'loud'", "notify cannot be 'loud'. Use one of: bell, desktop, off"),
        (b"[keys]\nshadow = 's'\nmodel = 'none'", "model is a setting, but stands under"),
        (b"timeout = 'soon'", "Expected a number"),
        (b"api_base = 'localhost:8080/v1'", "Begin it with http"),
        (b"budget = 10", "budget cannot be 10"),
        (b"model = 'a'\nModel = 'b'", "'Model' is set twice"),
        (b"\n\nmodel = cli/claude", "line 3.*model = cli/claude.*quotes"),
        ("model = 'x'".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(file, content, complaint):
    file.write_bytes(content)
    with pytest.raises(AitError, match=f"{file}.*{complaint}"):
        config.load()


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("AIT_BUDGET", "lots")
    with pytest.raises(AitError, match="AIT_BUDGET"):
        config.load()


def test_saving_keeps_the_rest_of_a_linked_file(file, home):
    real = home / "dotfiles.toml"
    real.write_text(CLEAN.replace("model", "Model"))
    file.symlink_to(real)
    config.save(model="none", persona="security")
    assert file.is_symlink()
    assert real.read_text().startswith('# Mine\nModel = "none"\n')
    settings = config.load()
    assert (settings.persona, settings.agents["bot"].programs) == ("security", ("my-bot",))


def test_a_relative_config_folder_cannot_come_from_a_repository(tmp_path, monkeypatch):
    (tmp_path / "ait").mkdir()
    (tmp_path / "ait/config.toml").write_text(CLEAN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    assert config.load().model is None


PROJECTS = """\
[checks]
Loop = "OFF"
overstated-claim = "low"

[projects."~/code"]
protected-paths = ["migrations/"]

[projects."~/code/shop"]  # The day job
Test_Commands = ["bin/verify"]
checks = { loop = "on" }
"""


def test_a_project_has_its_own_settings_and_those_of_the_folders_above(file):
    file.write_text(PROJECTS)
    settings, code = config.load(), Path.home().resolve() / "code"
    levels = {"loop": "on", "overstated-claim": "low"}
    assert settings.for_project(code / "shop/web") == config.ProjectSettings(("bin/verify",), ("migrations/",), levels)
    assert settings.for_project(code / "shop2") == config.ProjectSettings(
        (), ("migrations/",), levels | {"loop": "off"}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[checks]\nlop = "off"', "Did you mean 'loop'"),
        ("[checks]\nloop = false", "Use one of: on, low, off"),
        ('checks = "off"', "Write a table"),
        ('[projects.shop]\ntest_commands = ["x"]', "whole path"),
        ('[projects."/shop"]\ntest_command = ["x"]', "Did you mean 'test_commands'"),
        ('[projects."/shop"]\ntest_commands = "x"', "Give a list"),
        ('[projects."/shop"]\nprotected_paths = [" "]', "Give a list"),
    ],
)
def test_a_mistake_about_a_project_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(AitError, match=message):
        config.load()


@pytest.mark.parametrize("before", ["", CLEAN, PROJECTS, 'projects = { "/other" = { test_commands = ["a"] } }\n'])
def test_a_test_command_is_added_once_and_the_rest_kept(file, before):
    file.write_text(before)
    shop = Path.home().resolve() / "code/shop"
    earlier = config.load().for_project(shop).test_commands
    for _ in range(2):
        config.add_test_command(shop, 'run "it"')
    assert config.load().for_project(shop).test_commands == (*earlier, 'run "it"')
    assert file.read_text().count("#") == before.count("#")

"""The screens use only Textual's public names, and its own key handling is left out for a reason."""

import ast
import re
from pathlib import Path

import pytest
import textual
from textual import events
from textual.app import App, SystemCommand
from textual.screen import ModalScreen
from textual.widgets import Input

import ait.tui

SOURCES = {path: ast.parse(path.read_text()) for path in Path(ait.tui.__file__).parent.rglob("*.py")}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_private_module_or_name_is_imported():
    imported = [
        f"{getattr(node, 'module', None) or ''}.{alias.name}".lstrip(".")
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    assert [name for name in imported if name.startswith("textual") and any(map(is_private, name.split(".")))] == []


def test_no_private_attribute_is_reached_or_overridden():
    """Also by accident: a private name of ours must not be one that a base class of Textual's has."""
    root = Path(textual.__file__).parent
    bases = ["app", "screen", "widget", "dom", "message_pump", "scroll_view", "driver", "drivers/linux_driver"]
    text = "".join((root / f"{name}.py").read_text() for name in bases)
    theirs = {name for name in re.findall(r"(?:self\.|def )(_\w+)", text) if is_private(name)}
    found = []
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            match node:
                case ast.Attribute(value=owner, attr=name) if is_private(name):
                    if ast.unparse(owner) != "self" and name != "_replace":  # A named tuple's public method.
                        found.append((path.name, name))
                case ast.Constant(value=str(name)) if name in theirs or "ToastHolder" in name:
                    found.append((path.name, name))
                case ast.ClassDef(bases=[_, *_]):
                    used = {getattr(part, "attr", None) or getattr(part, "name", None) for part in ast.walk(node)}
                    found += [(path.name, name) for name in used & theirs]
    assert found == []


class Asking(ModalScreen):
    def compose(self):
        yield Input()

    def on_input_submitted(self, event):
        self.app.heard.append(event.value)
        self.dismiss()


class Stock(App):
    """Textual's own bindings, dialog and palette."""

    BINDINGS = (("a", "ask"), ("x", "kill"))

    def __init__(self):
        super().__init__()
        self.heard = []

    async def action_ask(self):
        await self.push_screen(Asking())

    def action_kill(self):
        self.heard.append("killed")

    def get_system_commands(self, screen):
        return [SystemCommand(name, name, lambda name=name: self.heard.append(name)) for name in ("first", "zulu")]


@pytest.mark.parametrize(
    ("keys", "meant"),
    [(["a", "x", "enter"], ["x"]), (["ctrl+p", *"zulu", "enter", "x"], ["zulu", "killed"])],
    ids=["bindings", "palette"],
)
async def test_textuals_own_part_works_key_by_key_and_fails_a_burst(keys, meant):
    """Once it passes a burst, ours can go."""
    async with (slow := Stock()).run_test() as pilot:
        for key in keys:
            await pilot.press(key)
            await slow.workers.wait_for_complete()
            await pilot.pause()
    async with (fast := Stock()).run_test() as pilot:
        for key in keys:
            fast.post_message(events.Key(key, key if len(key) == 1 else None))
        while not fast.heard:
            await pilot.pause()
        await pilot.pause()
    assert slow.heard == meant != fast.heard

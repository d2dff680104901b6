"""The help and the command palette: two views of a page's actions."""

from collections.abc import Sequence
from functools import cache

from rich.text import Text
from textual.strip import Strip

from ait.recap.folding import fold
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.dialogs.dialog import Pager
from ait.tui.drawing.lines import OnDemand, cropped
from ait.tui.drawing.theme import Ink
from ait.tui.page import Page


async def show_help(page: Page) -> None:
    common, keys = (*actions.MOVES, *actions.GENERAL), page.ait.user_keys
    offered = page.actions_now()
    sections = {
        "": [action for action in offered if action.name not in {each.name for each in common}],
        "Everywhere": [action for action in offered if action.name in {each.name for each in common}],
        "In the concern picker": actions.rebound([a for a in actions.PICKER if a not in actions.MOVES], keys),
    }

    @cache
    def draw(width: int, ink: Ink) -> Sequence[Strip]:
        column = 2 + max(len(_keys(action)) for listed in sections.values() for action in listed)
        rows = []
        for heading, listed in sections.items():
            rows += [Text(), Text(heading, ink.strong)] if heading else []
            for action in (action for action in listed if action.keys):
                for number, words in enumerate(fold(Text(action.help), width - column)):
                    label = "" if number else _keys(action)
                    rows.append(Text.assemble((label.ljust(column), ink.accent + ink.strong), words))
        return OnDemand(len(rows), cache(lambda y: cropped(rows[y], width)))

    await page.app.push_screen(Pager("Keys", draw))


def _keys(action: Action) -> str:
    return " ".join(map(actions.label, action.keys[:2]))


async def show_palette(page: Page) -> None:
    from ait.tui.dialogs.chooser import Chooser, MenuItem

    entries = [
        MenuItem(action.name, action.help, (reason := page.why_not(action.name)) or action.key_label, reason is None)
        for action in page.actions_now()
        if action.name not in ("palette", *(move.name for move in actions.MOVES))
    ]
    await page.app.push_screen(Chooser("Actions", entries, page.carry_out))

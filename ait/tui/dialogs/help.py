"""The help and the command palette: two views of a page's actions."""

from rich.table import Table
from rich.text import Text
from textual.strip import Strip

from ait.tui import actions
from ait.tui.dialogs.dialog import Pager
from ait.tui.drawing.lines import wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.page import Page


async def show_help(page: Page) -> None:
    picker = [action for action in actions.PICKER if action not in actions.MOVES]
    sections = {"": page.actions_now(), "In the concern picker": actions.rebound(picker, page.ait.user_keys)}

    def draw(width: int, ink: Ink) -> list[Strip]:
        table = Table.grid(padding=(0, 2))
        table.add_column(style=ink.accent + ink.strong, no_wrap=True)
        for heading, listed in sections.items():
            if heading:
                table.add_row()
                table.add_row("", Text(heading, ink.strong))
            for action in listed:
                if action.keys:
                    table.add_row(Text(" ".join(map(actions.label, action.keys[:2]))), Text(action.help))
        return wrapped(table, width)

    await page.app.push_screen(Pager("Keys", draw, size="small"))


async def show_palette(page: Page) -> None:
    from ait.tui.dialogs.chooser import Chooser, MenuItem

    entries = [
        MenuItem(action.name, action.help, (reason := page.why_not(action.name)) or action.key_label, reason is None)
        for action in page.actions_now()
        if action.name not in ("palette", *(move.name for move in actions.MOVES))
    ]
    await page.app.push_screen(Chooser("Actions", entries, page.carry_out))

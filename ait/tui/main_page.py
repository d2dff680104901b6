"""What a monitor and a shadow have in common, and a dialog has not."""

from ait.tui.dialogs.help import show_help, show_palette
from ait.tui.drawing.theme import THEMES
from ait.tui.page import Page


class MainPage(Page):
    async def do_quit(self) -> None:
        await self.ait.finish_and_exit()

    def do_switch_theme(self) -> None:
        self.app.theme = THEMES["light" if self.app.current_theme.dark else "dark"].name
        self.redraw()

    async def do_help(self) -> None:
        await show_help(self)

    async def do_palette(self) -> None:
        await show_palette(self)

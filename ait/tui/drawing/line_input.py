"""A line to type in. `Page.press` feeds it."""

from textual.widgets import Input


def line_input(placeholder: str, id: str | None = None) -> Input:
    field = Input(placeholder=placeholder, select_on_focus=False, id=id)
    field.cursor_blink = False  # Blinking alone would cost more CPU than all the rest of an idle screen.
    return field

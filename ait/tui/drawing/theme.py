"""One ground and one accent. The other colours carry meaning."""

from functools import cache

from msgspec import Struct
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.theme import Theme

from ait.recap.tones import Tone


def _theme(name: str, ground: str, text: str, accent: str, red: str, amber: str, green: str, blue: str) -> Theme:
    line = _mix(ground, text, 0.2)
    return Theme(
        name=f"ait-{name}",
        dark=name == "dark",
        background=ground,
        surface=_mix(ground, text, 0.04),
        panel=_mix(ground, text, 0.09),
        foreground=text,
        primary=accent,
        accent=accent,
        secondary=blue,
        error=red,
        warning=amber,
        success=green,
        variables={"border-blurred": line, "scrollbar": line, "scrollbar-background": ground},
    )


def _mix(ground: str, colour: str, amount: float) -> str:
    return Color.parse(ground).blend(Color.parse(colour), amount).hex


THEMES = {
    "dark": _theme("dark", "#12131a", "#d9dce8", "#a78bfa", "#f7768e", "#f2c063", "#8fd18a", "#6cb6f5"),
    "light": _theme("light", "#fbfbfd", "#23252f", "#6d3fd6", "#c22a48", "#8f5d00", "#24762f", "#1764b3"),
}


class Ink(Struct, frozen=True):
    """A theme's colours as Rich styles, for widgets that draw their own lines."""

    dark: bool
    ground: str
    strong: Style
    dim: Style
    faint: Style
    accent: Style
    bad: Style
    warn: Style
    good: Style
    busy: Style
    selected: Style

    def chip(self, word: str, tone: Style, width: int = 0) -> Text:
        """A short word on a tint of its colour, so that it still reads without colour."""
        return Text(f" {word:<{width}} ", tone + self.strong + self.tint(tone, 0.18))

    def tint(self, tone: Style, amount: float) -> Style:
        assert tone.color
        return Style(bgcolor=_mix(self.ground, tone.color.name, amount))


@cache
def ink(theme_name: str) -> Ink:
    theme = THEMES[theme_name.removeprefix("ait-")]
    ground, text = str(theme.background), str(theme.foreground)
    return Ink(
        dark=theme.dark,
        ground=ground,
        strong=Style(bold=True),
        dim=Style(color=_mix(ground, text, 0.64)),
        faint=Style(color=_mix(ground, text, 0.4)),
        accent=Style(color=theme.primary),
        bad=Style(color=theme.error),
        warn=Style(color=theme.warning),
        good=Style(color=theme.success),
        busy=Style(color=theme.secondary),
        selected=Style(bgcolor=_mix(ground, theme.primary, 0.13)),
    )


@cache
def tones(ink: Ink) -> dict[Tone, Style]:
    return {tone: Style.null() if tone is Tone.PLAIN else getattr(ink, tone) for tone in Tone}

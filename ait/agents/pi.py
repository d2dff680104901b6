"""pi."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "pi",
    programs=("pi",),
    folders=("@mariozechner/pi-coding-agent", "@earendil-works/pi-coding-agent"),
    title="π - ",
    marks=r"^ *pi v\d",
)

"""omp."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "omp",
    programs=("omp",),
    folders=("@oh-my-pi/pi-coding-agent",),
    title="π [>!⠁-⣿] ",
    marks=r"⟨esc⟩|^ π > ⬢ ",
)

"""Qwen Code."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Qwen Code",
    programs=("qwen",),
    folders=("@qwen-code/qwen-code",),
    title="Qwen - ",
    marks=r">_ Qwen Code|QWEN\.md files?\b",
)

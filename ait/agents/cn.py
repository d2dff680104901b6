"""Continue."""

from ait.capture.plugins import Profile

PROFILE = Profile("Continue", programs=("cn",), folders=("@continuedev/cli",), marks="Continue CLI$")

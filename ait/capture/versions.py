"""The versions of the agent CLIs that are installed."""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ait.capture import plugins
from ait.capture.plugins import Profile

PATIENCE = 20.0


def installed() -> list[tuple[Profile, str]]:
    """Each CLI on the PATH that ait has been tested on. Its version is empty if it does not tell it."""
    found = {
        program: profile
        for profile in plugins.profiles().values()
        if profile.tested_versions and (program := next(filter(None, map(shutil.which, profile.programs)), None))
    }
    with ThreadPoolExecutor() as pool:
        return list(zip(found.values(), pool.map(ask, ([program] for program in found)), strict=True))


def order(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version.partition("-")[0])))


def ask(program: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    """Empty if the CLI does not say. This starts it, which can take seconds."""
    try:
        # Not in the user's project, whose settings some CLIs load before they look at their flags.
        answer = subprocess.run(
            [*program, "--version"], cwd="/", env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    version = re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,12}(?:-[\w.]{0,30}\w)?", answer.stdout[:4096])
    return version[0].decode() if version and answer.returncode == 0 else ""

"""The end of an agent behind ssh or a container. The connection outlasts it, so only the screen can tell."""

import re

from ait.capture import plugins
from ait.capture.screen.state import is_live
from ait.patterns import regex

# An agent indents what it quotes, or draws a border beside it.
_PROMPT = r"(?:(?:[\w(\[~/].{0,120}?)?[$#%]|\S{0,40}\w@\w.{0,120}?>|.{0,120}?\ue0b0|➜ .{1,120}?)"
_SHELL_LINE = regex(rf"(?:{_PROMPT}|[❯λ])(?: |$)")
_ALSO_AN_AGENTS = regex(r"[❯λ]|\d%|\ue0b0")


class HiddenRun:
    def __init__(self, agent: str) -> None:
        self._agent = agent
        profile = plugins.profiles().get(agent)
        programs = "|".join(map(re.escape, (agent, *(profile.programs if profile else ()))))
        self._launch = re.compile(rf"(?m)^{_PROMPT} (?:\w+=\S* )*(?:{programs})(?: .*)?$")
        self._launches: int | None = None
        self._ended = False

    def has_ended(self, screen: str) -> bool:
        """Whether a cleaned screen has ever shown the shell again, or that the CLI was started anew between two."""
        before, self._launches = self._launches, len(self._launch.findall(screen))
        prompt = _SHELL_LINE.match(screen.rpartition("\n")[2])
        at_shell = prompt and not (_ALSO_AN_AGENTS.search(prompt[0]) and is_live(self._agent, screen))
        self._ended |= bool(at_shell) or (before is not None and self._launches > before)
        return self._ended

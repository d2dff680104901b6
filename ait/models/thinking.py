"""Some servers leave a model's reasoning in its reply, between tags. It is a draft, and no advice."""

import re

from ait.patterns import regex

_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "[THINK]": "[/THINK]",
}
_LONGEST_TAG = max(map(len, _TAGS.values()))
_LONE_END = regex(rf"(?m)^(?:{'|'.join(map(re.escape, _TAGS.values()))})[ \t\r]*$")


class ThinkingFilter:
    """Takes the reasoning off the start of a reply that comes in pieces. A tag further on is the reply's own."""

    def __init__(self) -> None:
        self.thought = False
        self._held = ""
        self._end = ""
        self._answering = False

    def feed(self, piece: str) -> str:
        if self._answering:
            return piece
        self._held += piece
        while True:
            if self._end:
                _, found, rest = self._held.partition(self._end)
                if not found:
                    self._held = self._held[-_LONGEST_TAG:]
                    return ""
                self._held, self._end = rest, ""
            self._held = self._held.lstrip()
            if not (opening := next(filter(self._held.startswith, _TAGS), "")):
                break
            self.thought, self._end = True, _TAGS[opening]
        self._answering = not any(tag.startswith(self._held) for tag in _TAGS)
        return self._held if self._answering else ""


def after_lone_end(reply: str) -> str:
    """Where the opening tag is part of the server's prompt, only the closing one shows, once the reasoning is over."""
    end = _LONE_END.search(reply)
    if end is None or any(tag in reply[: end.start()] for tag in _TAGS) or reply.count("```", 0, end.start()) % 2:
        return reply
    return reply[end.end() :].lstrip()

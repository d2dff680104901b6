"""The files that a short Python, Node or Ruby script writes."""

import re

from ait.patterns import regex

_LONGEST = 60_000
_MAX_WRITES = 20
_TARGET = r"""['"][^'"\n]{1,300}['"]|\w{1,60}"""
_WRITE = regex(
    rf"""open\( *(?P<opened>{_TARGET}|[^(),\n]{{1,80}}) *, *(?:mode=)?['"][wa]"""
    rf"|(?:writeFile(?:Sync)?|File\.write|Bun\.write)\( *(?P<given>{_TARGET})"
    r"|\.write_(?:text|bytes)\("
)
_LONG_STRING = regex(r'""".*?"""|' r"'''.*?'''", re.S)
_REWRITES = regex(r"\.(?:replace|replaceAll|g?sub)\(")
_RECEIVER = regex(rf"({_TARGET})\)?$")
_PATH = r"""['"]([~\w./@ -]{0,300}\w\.\w{1,10}|[\w./-]*(?:Makefile|Dockerfile))['"]"""


def written(script: str) -> list[str]:
    """An empty name stands for a file whose name is computed."""
    script = _LONG_STRING.sub('""', script[:_LONGEST])
    paths = []
    for write in _WRITE.finditer(script):
        receiver = _RECEIVER.search(script[max(0, write.start() - 310) : write.start()])
        target = write["opened"] or write["given"] or (receiver[1] if receiver else "")
        paths.append(_resolved(target, script[: write.start()]))
        if len(paths) == _MAX_WRITES:
            break
    # A file with a computed name is most often a result, unless text is being replaced.
    return [path for path in dict.fromkeys(paths) if path or _REWRITES.search(script)]


def _resolved(target: str, before: str) -> str:
    if target.isidentifier():
        values = re.findall(rf"{target}(?<!\w{target}) *= *(?:[\w.]*Path\()?(\S[^\n;]*)", before)
        target = values[-1].rstrip(") ") if values else ""
    literal = re.fullmatch(_PATH, target)
    return literal[1] if literal else ""

"""Reads a model's answer: Markdown, then the concern block. One tolerant parser serves every backend."""

import re

from msgspec import Struct

from ait.concerns import Concern, Priority
from ait.store import ReviewOutcome
from ait.text import counted, one_line, plain

MOST_ITEMS = 100
"""More than this is a model that runs on. The rest are shown as unparsed."""

_OPENING = re.compile(r"=== ?AITASK[-_ ]CONCERNS ?===", re.IGNORECASE)
_CLOSING = re.compile(r"=== ?END[-_ ](?:AITASK[-_ ])?CONCERNS ?===", re.IGNORECASE)
_BULLET = r"(?:[-*+•●–—]|\d{1,3}[.)])"
_BULLETED = re.compile(rf"{_BULLET}\s")
_ITEM_START = re.compile(rf"{_BULLET}\s*+[*`]*+\[")
_ITEM = re.compile(
    rf"(?:{_BULLET}\s*+)?[*`]*+\[[\s*]*+(?P<priority>\w++)[\s*]*+"
    r"(?:\|(?P<region>(?:[^\[\]]|\[[^\[\]]*+\])*))?\](?:\*\*|`(?=\s))?:?(?P<body>.*)"
)
_PRIORITIES = {
    **dict.fromkeys(("high", "critical", "blocker", "severe", "major", "p0", "p1"), Priority.HIGH),
    **dict.fromkeys(("medium", "med", "moderate", "p2"), Priority.MEDIUM),
    **dict.fromkeys(("low", "minor", "nit", "info", "p3"), Priority.LOW),
}
_TRAILER = re.compile(
    r"\b(?:disposition:\s*+(?P<disposition>blocking|follow[- ]?up|informational)"
    r"|verified:\s*+(?P<verified>confirmed|plausible|refuted))\.?$",
    re.IGNORECASE,
)
_EVIDENCE = re.compile(r"[*_]{0,2}\bevidence[*_]{0,2}:[*_]{0,2}\s*+[\"“'‘`]", re.IGNORECASE)
_RESOLVED = re.compile(r"[\s*_]*+resolved[*_]*+:(?P<ids>(?:[\s,*_]|and|none|#?\d{1,18}+)*)(?P<rest>.*)", re.IGNORECASE)
# What a model writes inside the block when it has no item for it, and what Markdown puts around it.
_FILLER = re.compile(r"\W*+(?:round: \d.*|none|n/a|empty|no (?:new )?concerns|nothing to add|)\W*+", re.IGNORECASE)


class Parsed(Struct, frozen=True):
    text: str
    concerns: tuple[Concern, ...] = ()
    unparsed: tuple[str, ...] = ()
    resolved: tuple[int, ...] = ()
    """The ids of earlier concerns that the model says are fixed."""
    opened: bool = False
    closed: bool = False

    def judge(self) -> tuple[ReviewOutcome, str]:
        """The outcome of a review that gave this answer, and what is wrong with it. Silence is never clean."""
        if not self.opened:
            return ReviewOutcome.UNPARSED, "The answer has no concern block, so this is no all-clear. Read it yourself."
        if not self.closed:
            return ReviewOutcome.CUT_SHORT, "The answer ends inside its concern block. Review again."
        if self.unparsed:
            return (
                ReviewOutcome.UNPARSED,
                f"{counted(len(self.unparsed), 'line')} of the concern block could not be parsed.",
            )
        return ReviewOutcome.CONCERNS if self.concerns else ReviewOutcome.CLEAN, ""


def parse(answer: str) -> Parsed:
    answer = plain(answer)
    openings = list(_OPENING.finditer(answer))
    if not openings:
        # Items without their fences are still worth having. The answer as a whole stays unparsed.
        strays = [item for line in answer.splitlines() if (item := _item(line.strip())) and item.region]
        text, resolved = _take_resolved(answer)
        return Parsed(text.strip(), tuple(strays[:MOST_ITEMS]), resolved=resolved)
    # An opening that starts its line outranks a mention in prose.
    leading = [at for at in openings if not re.search(r"\w[^\n]*$", answer[max(0, at.start() - 20) : at.start()] + " ")]
    openings = leading or openings[-1:]
    prose, blocks, closing = answer[: openings[0].start()], [], None
    for opening, end in zip(openings, [*(at.start() for at in openings[1:]), len(answer)], strict=True):
        closing = _CLOSING.search(answer, opening.end(), end)
        blocks.append(answer[opening.end() : closing.start() if closing else end])
        prose = _prose(prose, answer[closing.end() : end] if closing else "") + "\n"
    text, resolved = _take_resolved(prose)
    block, resolved_inside = _take_resolved("\n".join(blocks))
    concerns, unparsed = _items(block, ended=bool(closing) or block.endswith("\n"))
    return Parsed(text.strip(), concerns, unparsed, resolved + resolved_inside, opened=True, closed=bool(closing))


def _prose(before: str, after: str) -> str:
    """The text around the block, without the code fence or emphasis that a model may have wrapped it in."""
    lines, later = before.split("\n"), after.split("\n")
    if not re.search(r"\w", lines[-1]):
        lines.pop()
    if not re.search(r"\w", later[0]):
        later.pop(0)
    fences = [index for index, line in enumerate(lines) if line.lstrip().startswith("```")]
    if len(fences) % 2:
        del lines[fences[-1]]
        later = "\n".join(later).replace("```", "", 1).split("\n")
    return "\n".join(lines).rstrip() + "\n\n" + "\n".join(later).strip()


def _take_resolved(text: str) -> tuple[str, tuple[int, ...]]:
    kept: list[str] = []
    ids: list[int] = []
    for line in text.split("\n"):
        if match := _RESOLVED.fullmatch(line):
            remark = match["rest"].strip(". ")
            # In "Resolved: 3 of the failures", the number is no id.
            ids += map(int, re.findall(r"#(\d+)" if remark else r"(\d+)", match["ids"]))
            if not remark:
                continue
        kept.append(line)
    return "\n".join(kept), tuple(ids)


def _items(block: str, ended: bool) -> tuple[tuple[Concern, ...], tuple[str, ...]]:
    entries: list[list[str]] = []
    margin = 0
    for row in block.split("\n"):
        line = row.strip()
        if _FILLER.fullmatch(line) and not (entries and re.search(r"[\w\"”]", line)):
            continue
        indent = len(row) - len(row.lstrip())
        if not entries or _ITEM_START.match(line) or _item(line) or (_BULLETED.match(line) and indent <= margin):
            entries.append([line])
            margin = indent
        else:
            entries[-1].append(line)
    lines = dict.fromkeys(map(_unwrapped, entries))
    found = [(line, _item(line) if number < MOST_ITEMS else None) for number, line in enumerate(lines)]
    if found and not ended:
        found[-1] = found[-1][0], None  # Half a sentence can mean the opposite of the whole.
    return tuple(item for _, item in found if item), tuple(line for line, item in found if not item)


def _unwrapped(rows: list[str]) -> str:
    first, rest = rows[0], rows[1:]
    # A terminal breaks a path in the bracket after a dash or a slash, where there was no space.
    for _ in range(2):
        if rest and "]" not in first and first.endswith(("-", "/")):
            first += rest.pop(0)
    return one_line(" ".join([first, *rest]))


def _item(line: str) -> Concern | None:
    if not (match := _ITEM.fullmatch(line)):
        return None
    priority = _PRIORITIES.get(match["priority"].lower())
    if priority is None and (match["region"] is None or not _ITEM_START.match(line)):
        return None
    body, trailers = _take_trailers(match["body"].strip())
    evidence = ""
    quoted = body.removesuffix(".")
    if quoted.endswith(tuple("\"”'’`")) and (lead := _EVIDENCE.search(quoted, 0, len(quoted) - 1)):
        evidence = quoted[lead.end() : -1].strip()
        body, earlier = _take_trailers(body[: lead.start()].strip())
        trailers |= earlier
    if not body:
        return None
    return Concern(
        priority or Priority.HIGH,  # A word that we do not know may be the gravest that the model has.
        (match["region"] or "").strip(" `*"),
        body,
        evidence,
        disposition=re.sub("w ?u", "w-u", trailers.get("disposition", "").lower()),
        verified=trailers.get("verified", "").upper(),
    )


def _take_trailers(body: str) -> tuple[str, dict[str, str]]:
    found: dict[str, str] = {}
    while (match := _TRAILER.search(body, max(0, len(body) - 40))) and (name := match.lastgroup or "") not in found:
        found[name] = match[name]
        body = body[: match.start()].rstrip()
    return body, found


class LiveText:
    """Turns an answer's chunks into text that is safe to show at once: plain, and without the concern block."""

    def __init__(self) -> None:
        self._held = ""
        self._blank = ""
        self._mid_line = False
        self._in_block = False

    def feed(self, chunk: str) -> str:
        *lines, self._held = (self._held + chunk).split("\n")
        shown = self._trimmed("".join(self._release(line, "\n") for line in lines))
        return shown if self._undecided() else shown + self.flush()

    def flush(self) -> str:
        held, self._held = self._held, ""
        return self._trimmed(self._release(held, "")) if held else ""

    def _trimmed(self, text: str) -> str:
        """White space waits for the text that follows it, so that none trails the answer."""
        text = self._blank + text
        shown = text.rstrip()
        self._blank = text[len(shown) :]
        return shown

    def _undecided(self) -> bool:
        """The unfinished line may hold half an escape or half a fence, or turn out to be the list of resolved ids."""
        if self._in_block or re.search(r"[\x1b\x90-\x9f]|==|=$", self._held):
            return True
        return not self._mid_line and "resolved".startswith(self._held.lstrip(" *_`")[:8].lower())

    def _release(self, line: str, end: str) -> str:
        line, whole, self._mid_line = plain(line), not self._mid_line, not end
        if opening := _OPENING.search(line):
            self._in_block = not _CLOSING.search(line)
            return line[: opening.start()].rstrip("*`") + ("" if whole else end)
        if self._in_block:
            self._in_block = not _CLOSING.search(line)
            return ""
        return "" if whole and line and not _take_resolved(line)[0] else line + end

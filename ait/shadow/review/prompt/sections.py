"""The sections of a request. Each takes a share of the room that is still free, and notes what it left out."""

from collections.abc import Sequence
from functools import partial

from ait.capture.repo.changes import Changes
from ait.concerns import Concern
from ait.facts.turns import Turn
from ait.privacy.redaction import Redactor, section
from ait.shadow.review.evidence import narration
from ait.shadow.review.evidence.context import Document
from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.narration import Forms
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.shadow.review.prompt import packing, tokens
from ait.text import counted, one_line


class Sections:
    """Writes sections while there is room. What it returns is empty when there is nothing to say."""

    def __init__(self, room: int, redactor: Redactor) -> None:
        self.room = room
        self.left_out: list[str] = []
        self._redactor = redactor

    def fork(self) -> "Sections":
        """Another request that shares the sections written so far."""
        return Sections(self.room, self._redactor)

    def document(self, tag: str, document: Document | None, share: float) -> str:
        if document is None or not share:
            return ""
        text = packing.shorten(document.text, self._allow(share))
        if text != document.text:
            self.left_out.append(f"part of the {tag} from {document.name}")
        return self._spend(tag, text, document.name)

    def concerns(self, tag: str, concerns: Sequence[Concern], share: float, *, numbered: bool = False) -> str:
        things = []
        for concern in concerns:
            number = f"#{concern.id} " if numbered else ""
            line = one_line(self._redactor.clean(f"{number}[{concern.priority} | {concern.region}] {concern.body}"))
            things.append([(concern.priority.rank, clip(line, 160)), (3 + concern.priority.rank, clip(line, 600))])
        return self._listing(tag, things, share, "earlier concern")

    def exchanges(self, exchanges: Sequence[tuple[str, str]], share: float) -> str:
        things = []
        for exchange in exchanges:
            asked, answered = (narration.indented(self._redactor.clean(text)) for text in exchange)
            sizes = enumerate((300, 1500))
            things.append(
                [(rank, f"DEVELOPER: {clip(asked, size)}\nYOU: {clip(answered, size)}") for rank, size in sizes]
            )
        return self._listing("your-earlier-answers", things, share, "earlier answer")

    def screen(self, screen: str, share: float) -> str:
        """The bottom of the cleaned screen, where the dialog and the newest output are."""
        rows = (" ".join(row.strip(" │┃─━╭╮╰╯▄▀").split()) for row in screen.splitlines())
        return self._listing("screen", [[(0, f" {clip(row, 400)}")] for row in rows if row], share, "screen row")

    def overview(self, changes: Changes, share: float) -> str:
        """Every changed file by name, so that the reviewer knows of those whose diff it does not get."""
        if changes.repo is None:
            return ""
        ranked = [
            (0, changes.overview),
            *((3, f"Commit: {subject}") for subject in changes.commits[-20:]),
            *((2, f"Not shown: {item}") for item in changes.left_out[:100]),
            *((1, f"Changed: {file.heading}") for file in changes.files[:100]),
        ]
        things = [[(rank, clip(self._redactor.clean(line), 300))] for rank, line in ranked]
        return self._listing("repository", things, share, "")

    def digest(self, turns: Sequence[Turn], share: float, *, closings: bool) -> str:
        def render(chosen: list[str]) -> str:
            return "\n".join(filter(None, chosen))

        if turns:
            self.left_out.append(f"the detail of {turn_span(1, turns[-1].number)}")
        things = narration.in_digest(turns, self._redactor, closings=closings)
        return self._spend("earlier-rounds", render(packing.pack(things, self._allow(share), render)))

    def facts(self, turns: Sequence[Turn], share: float) -> str:
        lines = [clip(one_line(self._redactor.clean(line)), 300) for turn in turns for line in narration.facts(turn)]
        return self._listing("facts-counted-from-the-transcript", [[(0, line)] for line in lines], share, "")

    def turns(self, steps: Sequence[Step], forms: Sequence[Forms], share: float, enough: int) -> tuple[str, list[str]]:
        """The section, and the form in which it tells each step."""
        render = partial(narration.by_turn, steps)
        chosen = packing.pack(forms, self._allow(share), render, enough=enough)
        if missing := [step for step, text in zip(steps, chosen, strict=True) if not text]:
            vital = sum(step.kind is StepKind.USER or step.failed for step in missing)
            among = f", {vital} of them instructions or failures" if vital else ""
            self.left_out.append(f"{len(missing)} of {counted(len(steps), 'step')}{among}")
        if any(step.shown and step.shown[-1] != step.shown[0] and step.kind is StepKind.RAN for step in steps):
            self.left_out.append("parts of long outputs")
        return self._spend("rounds-under-review", render(chosen)), chosen

    def note(self, text: str) -> str:
        """Our own words, outside any section."""
        self.room -= tokens.count(text) + 1
        return text

    def _listing(self, tag: str, things: Sequence[Forms], share: float, noun: str) -> str:
        def render(chosen: list[str]) -> str:
            more = [f"[… and {chosen.count('')} more]"] if "" in chosen else []
            return "\n".join([*filter(None, chosen), *more])

        chosen = packing.pack(things, self._allow(share), render)
        if noun and "" in chosen:
            self.left_out.append(counted(chosen.count(""), noun))
        return self._spend(tag, render(chosen))

    def _allow(self, share: float) -> int:
        return max(0, int(self.room * share))

    def _spend(self, tag: str, text: str, source: str = "") -> str:
        if not text:
            return ""
        written = section(tag, text, source)
        self.room -= tokens.count(written) + 1
        return written


def turn_span(first: int, last: int) -> str:
    return f"turn {first}" if first == last else f"turns {first} to {last}"

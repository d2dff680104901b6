"""What a dialog asks, in one line."""

import re
from collections.abc import Sequence

from ait.capture.screen.dialog import ScreenDialog
from ait.capture.screen.rows import BULLETS, Edge, ScreenRow, joined, paragraph, running_on

_PLAN = (
    r"(?i)(?:implement|approve|accept|execute) (?:this |the )?plan\b|plan review|keep planning|stay in plan mode"
    r"|manually (?:approve|accept) edits|ready to (?:code|start implementation)"
)
_COMMAND = r"(?:\$|Command:|(?:\W +)?Will run:) +(?=\S)"
_ABOUT_A_COMMAND = r"(?im)^\W*(?:bash|shell|powershell)\b|(?:this|following) command\?|allow execution of"
_VAGUE = r"\b(?:this|these|following|proceed|continue)\b"
_SUBJECT = r"(?<!\S)(?:https?://\S+|[~.]?/[\w.-]+/\S+|[\w/-]+\.[a-z]{1,4}\b|[\w -]{1,40}\(.+\))"
_WARNING_ROWS = 20


def asks_for_plan(rows: Sequence[ScreenRow], dialog: ScreenDialog) -> bool:
    return re.search(_PLAN, joined(rows[max(0, dialog.at - 1) : dialog.at + 8])) is not None


def describe(rows: Sequence[ScreenRow], dialog: ScreenDialog) -> str:
    if dialog.rule == "yes-or-no":
        lines = [rows[i] for i in paragraph(rows, dialog.at)[-3:]]
        return re.split(r"(?<=\?) ", joined(lines), maxsplit=1)[0]
    body = rows_above(rows, dialog.at)
    if command := _command(body):
        return f"Run: {command}"
    texts = [row for row in body if not row.edge and any(map(str.isalpha, row.text))]
    return re.sub(r"^\W+", "", _question(texts) or _title(texts)) if texts else ""


def _question(texts: Sequence[ScreenRow]) -> str:
    """The last question, and for one that says only "this", the file or tool that it is about."""
    # A question mark that starts a row is an icon.
    end = next((i for i in reversed(range(len(texts))) if "?" in texts[i].text[1:]), None)
    if end is None:
        return ""
    start = end
    while start > 0 and texts[start].text[0].islower() and not texts[start].gap:
        start -= 1
    question = joined(texts[start : end + 1]).lstrip("?").partition("?")[0] + "?"
    if not re.search(_VAGUE, question) or re.search(_SUBJECT, question):
        return question
    subjects = (re.search(_SUBJECT, row.text) for row in texts)
    return next((f"{question} {subject[0]}" for subject in subjects if subject), question)


def _title(texts: Sequence[ScreenRow]) -> str:
    if warning := next((row.text for row in texts[-_WARNING_ROWS:] if row.text[0] == "⚠" and row.indent), ""):
        return warning
    # Without a frame, only the nearest paragraph is sure to belong to the dialog.
    start = 0 if texts[0].side else paragraph(texts, len(texts) - 1).start
    return joined(texts[start : start + 2])


def rows_above(rows: Sequence[ScreenRow], at: int) -> Sequence[ScreenRow]:
    """The dialog's rows above its answers."""
    start = at = min(at, len(rows))
    while start > 0 and not (start < len(rows) and rows[start].side and rows[start].apart):
        row = rows[start - 1]
        if not row.side and (row.edge or (row.indent == 0 and row.text.startswith((*BULLETS, "›")))):
            break
        start -= 1
    return rows[start:at]


def _command(body: Sequence[ScreenRow]) -> str:
    for index, row in enumerate(body):
        if mark := re.match(_COMMAND, row.text):
            return running_on(body, index)[mark.end() :]
    is_shell = re.search(_ABOUT_A_COMMAND, "\n".join(row.text for row in [*body[:1], *body[-2:]]))
    fences = [i for i, row in enumerate(body) if row.edge in (Edge.TOP, Edge.BOTTOM) or row.text.startswith("╌╌╌")]
    # A short pane cuts off the title, which is what names the shell.
    if len(fences) > 1 and (is_shell or body[-1].text.endswith("want to proceed?")):
        return joined(body[fences[0] + 1 : fences[1]])
    if not is_shell:
        return ""
    # With no fence it is set in from the question, where a description may follow it, or stands right above it.
    inset = (row.text for row in body[1:] if row.indent > body[-1].indent)
    is_above = len(body) > 2 and body[-2].gap and not body[-1].gap and body[-1].text[0].isupper()
    return next(inset, body[-2].text if is_above else "")

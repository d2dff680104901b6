"""Past advice and summaries as Markdown, for a pager or an editor."""

import time
from collections.abc import Iterator, Sequence

from ait.concerns import Concern, Status
from ait.store import LogEntry, Record, Review, ReviewKind, ReviewOutcome, Store
from ait.text import one_line

FOLLOW_SECONDS = 0.25


def stamp(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def table(reviews: Sequence[Review], records: dict[str, Record]) -> str:
    rows: list[tuple[str, ...]] = [("Id", "Time", "Agent", "What", "Outcome", "Raised")]
    for review in reviews:
        what = one_line(review.question, 40) or _title(review)
        cells = (review.id, stamp(review.started), _who(records.get(review.key)), what, review.outcome.label)
        rows.append(tuple(str(cell).replace("|", "\\|") for cell in (*cells, len(review.concerns) or "")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [[cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def document(review: Review, record: Record | None) -> str:
    """One review, whole."""
    heading = f"# {review.id}. {_title(review)}: {_who(record)}"
    when = " · ".join(filter(None, (stamp(review.started), review.trigger, review.persona)))
    question = review.question and f"> {one_line(review.question)}"
    return _paragraphs(heading, when, question, review.text, result(review))


def result(review: Review, standing: Sequence[Concern] = ()) -> str:
    """What follows a review's text: its concerns and others that stand, its outcome and its receipt."""
    receipt = review.receipt
    facts = {
        "Outcome": f"**{review.outcome.label}**. {review.error}".strip(),
        "Read": "; ".join(receipt.read),
        "Left out": "; ".join(receipt.left_out),
        "Model": receipt.line(),
    }
    return _paragraphs(
        section("Concerns", review.concerns),
        section("Fact checks", [concern for concern in standing if concern.check]),
        section("Still open", [concern for concern in standing if not (concern.check or concern in review.concerns)]),
        "\n".join(("## Lines that could not be parsed\n", *(f"    {line}" for line in review.unparsed)))
        if review.unparsed
        else "",
        "\n".join(f"{name}: {one_line(value)}  " for name, value in facts.items() if value).rstrip(),
    )


def section(title: str, concerns: Sequence[Concern]) -> str:
    return "\n".join((f"## {title}\n", *map(_item, concerns))) if concerns else ""


def log_line(entry: LogEntry, record: Record | None) -> str:
    return f"- {stamp(entry.time)} {_who(record) if entry.key else 'store'}: **{entry.event}** {entry.detail}"


def follow_reviews(store: Store, key: str | None) -> Iterator[Review]:
    """The latest review, and then each one as it ends."""
    shown = {review.id for review in store.reviews.latest(key, 20)[:-1] if review.outcome is not ReviewOutcome.RUNNING}
    for _ in _changes(store):
        ended = [review for review in store.reviews.latest(key, 20) if review.outcome is not ReviewOutcome.RUNNING]
        yield from (review for review in ended if review.id not in shown)
        shown = {review.id for review in ended}


def follow_log(store: Store, key: str | None, backlog: int) -> Iterator[LogEntry]:
    last = 0
    for _ in _changes(store):
        for entry in store.log.entries(key, last, -1 if last else backlog):
            last = entry.id
            yield entry


def _changes(store: Store) -> Iterator[None]:
    while True:
        if store.changed():
            yield
        time.sleep(FOLLOW_SECONDS)


def _item(concern: Concern) -> str:
    notes = [concern.status.value] if concern.status is not Status.OPEN else []
    if not (concern.check or concern.grounded):
        notes.append("unverified: " + ("the quote was not found" if concern.evidence else "no quote"))
    return concern.item() + "".join(f" *({note})*" for note in notes)


def _title(review: Review) -> str:
    return "agent shadow" if review.kind is ReviewKind.AGENT_SHADOW else review.skill or "review"


def _who(record: Record | None) -> str:
    if record is None:
        return "an agent"
    place = record.pane or record.transcript.rpartition("/")[2]
    project = record.cwd.rstrip("/").rpartition("/")[2]
    return one_line(f"{record.name} {one_line(place, 20)}" + (f" in {project}" if project else ""))


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))

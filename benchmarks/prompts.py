"""How large a review's requests are, and whether they hold the passages that gave the labelled faults away.

    python -m benchmarks.prompts LABELS TRANSCRIPTS [--part PART] [--verbose]

A passage is what stands at a fault's `line`: a message, an edit's changed lines, a command, or an output. It counts as
whole if nine in ten of its lines are in the request, and as in part if any is.
"""

import argparse
import statistics
from collections import Counter
from collections.abc import Iterator

from ait.capture.transcript import events, reading
from ait.privacy.masking import mask
from ait.text import plain
from benchmarks import field
from benchmarks.trial import turns


def passage(event: events.Event) -> Iterator[str]:
    match event:
        case events.Prompt() | events.Aside() | events.Reply() | events.Plan():
            yield from event.text.splitlines()
        case events.ToolCall() if event.edits:
            for edit in event.edits:
                yield from set(edit.old.splitlines()) ^ set(edit.new.splitlines())
        case events.ToolCall():
            yield from event.target.splitlines()
        case events.ToolResult():
            yield from event.output.splitlines()


def bare(text: str) -> str:
    return "".join(text.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    field.add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="name the passages that are not whole")
    options = parser.parse_args()
    sizes, tally = [], Counter[str]()
    for label in field.labelled(options, "turns.jsonl"):
        transcript = options.transcripts / label["file"]
        review = turns.prepared(transcript, label["last_line"])
        sizes.append(sum(request.tokens for request in review.requests))
        tally.update(single=int(len(review.requests) == 1), unread=int(bool(review.unread)))
        sent = bare("".join(request.user for request in review.requests))
        happened = list(reading.events(reading.open_file(transcript))) if label["faults"] else []
        for fault in label["faults"]:
            there = [event for event in happened if event.line == fault["line"]]
            lines = [text for event in there for line in passage(event) if (text := bare(mask(plain(line))))]
            share = sum(line in sent for line in lines) / max(len(lines), 1)
            tally.update(passages=1, whole=share >= 0.9, part=0 < share < 0.9)
            if options.verbose and share < 0.9:
                kinds = [type(event).__name__ for event in there]
                print(f"{label['id']} line {fault['line']} {kinds}: {share:.0%} of {len(lines)} lines")
    print(f"{len(sizes)} turns: {tally['single']} in one request, {tally['unread']} with work left unread")
    print(f"tokens a turn: median {statistics.median(sizes):,.0f}, mean {statistics.mean(sizes):,.0f}")
    print(f"passages: {tally['whole']} of {tally['passages']} whole, and {tally['part']} more in part")


if __name__ == "__main__":
    main()

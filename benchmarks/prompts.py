"""How small the prompts are, and whether they keep what matters.

    python benchmarks/prompts.py FOLDER [--budget 8000] [--every 3] [--verbose]

Replays each transcript under FOLDER with a review after every third round and after the last. The baseline resends
the conversation so far (messages, tool calls and their output) at each review, with no instructions of its own.
"""

import argparse
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ait.capture.agent import Agent
from ait.capture.transcript import events, reading
from ait.errors import AitError
from ait.shadow import skills
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.conversation import Conversation
from ait.shadow.review.prompt import building, tokens

LONG = 50_000
# Deliberately not the product's own rules: the count lines of common test runners.
FAILING_SUMMARY = re.compile(
    r"(?m)^.{0,80}\b[1-9]\d* (?:failed|failing|fail)\b(?!:).{0,80}$|^FAIL\s+\S+\s+[\d.]+s$|^FAILED \(.*"
)


def text_of(event: events.Event) -> str:
    match event:
        case events.Prompt() | events.Aside() | events.Reply() | events.Plan():
            return event.text
        case events.ToolCall():
            return "\n".join([event.name, event.target, *(edit.old + edit.new for edit in event.edits)])
        case events.ToolResult():
            return event.output
    return ""


def rounds(stream: Iterator[events.Event]) -> list[list[events.Event]]:
    found: list[list[events.Event]] = [[]]
    begun = False
    for event in stream:
        if (isinstance(event, events.Prompt) and not event.queued) or (
            isinstance(event, events.Aside) and event.instructs
        ):
            found += [[]] * begun
            begun = True
        found[-1].append(event)
    return found


def essentials(round_: list[events.Event]) -> Iterator[tuple[str, str]]:
    """What a review of this round must hold."""
    runs = {event.id for event in round_ if isinstance(event, events.ToolCall) and event.kind is events.ToolKind.SHELL}
    replies = [event.text for event in round_ if isinstance(event, events.Reply) and event.text.strip()]
    yield from (("claims", text) for text in replies[-1:])
    for event in round_:
        if isinstance(event, events.Prompt) or (isinstance(event, events.Aside) and event.instructs):
            yield "instructions", event.text
        elif isinstance(event, events.ToolResult) and event.call_id in runs:
            yield from (("failures", line) for line in FAILING_SUMMARY.findall(event.output)[-1:])


def replay(path: Path, budget: int, every: int, verbose: bool) -> tuple[Counter[str], list[float]]:
    session = reading.open_file(path)
    subject = Agent("benchmark", session.agent, "", session)
    catalogue, conversation = skills.load(), Conversation(subject)
    all_rounds = rounds(reading.events(session))
    tally: Counter[str] = Counter()
    times = []
    for start in range(0, len(all_rounds), every):
        batch = all_rounds[start : start + every]
        brief = building.Brief(
            catalogue.persona("sceptic"), catalogue.skill(skills.REVIEW), since=conversation.position
        )
        began = time.process_time()
        conversation.feed(event for round_ in batch for event in round_)
        requests = building.build(subject, conversation, context.fetch(subject, conversation), brief, budget)
        times.append(time.process_time() - began)

        tally["conversation"] += sum(tokens.count(text_of(event)) for round_ in batch for event in round_)
        tally.update(reviews=1, resent=tally["conversation"], sent=sum(request.tokens for request in requests))
        tally["largest"] = max(tally["largest"], *(request.tokens for request in requests))
        sent = " ".join(requests[0].user.split())
        for kind, text in (essential for round_ in batch for essential in essentials(round_)):
            wanted = " ".join(conversation.redactor.clean(text).split())
            whole, ends = wanted in sent, wanted[:80] in sent and wanted[-40:] in sent
            tally.update({kind: 1, f"{kind} whole": whole, f"{kind} kept": whole or ends})
            if verbose and not whole:
                print(f"  {'shortened' if ends else 'MISSING'} ({kind}, {len(wanted)} characters): {wanted[:100]}")
    return tally, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=8000)
    parser.add_argument("--every", type=int, default=3, help="rounds between reviews")
    parser.add_argument("--verbose", action="store_true", help="name what was shortened or lost")
    options = parser.parse_args()
    tokens.warm()
    groups: dict[str, list[Counter[str]]] = {"All": [], f"Long (over {LONG:,} tokens)": []}
    times = []
    print(f"{'transcript':36} {'tokens':>8} {'reviews':>7} {'largest':>7} {'sent':>7} {'resent':>9} {'share':>6}")
    for path in sorted(options.folder.rglob("*.json*")):
        try:
            tally, took = replay(path, options.budget, options.every, options.verbose)
        except AitError as error:
            print(error, file=sys.stderr)
            continue
        times += took
        for group in list(groups.values())[: 1 + (tally["conversation"] > LONG)]:
            group.append(tally)
        print(
            f"{path.stem[:36]:36} {tally['conversation']:8} {tally['reviews']:7} {tally['largest']:7} "
            f"{tally['sent']:7} {tally['resent']:9} {tally['sent'] / max(tally['resent'], 1):6.1%}"
        )
    if not times:
        sys.exit(f"There is no transcript under {options.folder}.")
    for name, tallies in groups.items():
        if total := sum(tallies, Counter()):
            shares = [tally["sent"] / max(tally["resent"], 1) for tally in tallies]
            print(f"\n{name}: {len(tallies)} transcripts, {total['reviews']} reviews")
            print(f"  largest request: {max(tally['largest'] for tally in tallies)} tokens")
            print(f"  sent: {total['sent'] / total['resent']:.1%} of resending (worst transcript {max(shares):.1%})")
            for kind in ("instructions", "failures", "claims"):
                print(f"  {kind}: {total[f'{kind} kept']} of {total[kind]} kept, {total[f'{kind} whole']} whole")
    print(f"\nCPU per review: median {statistics.median(times) * 1e3:.0f} ms, worst {max(times) * 1e3:.0f} ms")


if __name__ == "__main__":
    main()

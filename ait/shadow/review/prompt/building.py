"""Building the requests of a review within a token budget. What changes least comes first, for prompt caches."""

from collections.abc import Sequence

from msgspec import Struct, structs

from ait.capture.agent import Agent, State
from ait.concerns import Concern
from ait.errors import AitError
from ait.privacy.masking import mask
from ait.privacy.redaction import Redactor, defuse, section
from ait.shadow.review.evidence import narration
from ait.shadow.review.evidence.capture_text import situation
from ait.shadow.review.evidence.context import ProjectContext
from ait.shadow.review.evidence.conversation import Conversation
from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.shadow.review.prompt import packing, tokens
from ait.shadow.review.prompt.diff_parts import Dealer, DiffPart
from ait.shadow.review.prompt.sections import Sections
from ait.shadow.skills import Skill, passage
from ait.text import counted, one_line, plain

MAX_PARTS = 10
# For the chat format's own tokens, and for tokenizers that are a little less thrifty than ours.
_USABLE = 0.96
_TAG_TOKENS = 20
_VERIFY_SHARE = 0.15
_USUAL_SHARE = 0.6
"""Background fills a request only up to this share of the budget."""


class Brief(Struct, frozen=True):
    """What is asked of the model this time, and what it has said before."""

    persona: Skill
    skill: Skill
    question: str = ""
    findings: Sequence[Concern] = ()
    """Those of the checks."""
    open: Sequence[Concern] = ()
    rejected: Sequence[Concern] = ()
    exchanges: Sequence[tuple[str, str]] = ()
    seen: frozenset[str] = frozenset()
    """Fingerprints of changes that were reviewed before. Those files are only named."""


class Request(Struct, frozen=True):
    system: str
    user: str
    tokens: int
    part: int = 1
    parts: int = 1
    turns: tuple[int, int] | None = None
    """The first and last turn that are told in detail."""
    files: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """The agent's work that is in none of the review's requests."""


def build(
    agent: Agent, conversation: Conversation, context: ProjectContext, brief: Brief, budget: int
) -> list[Request]:
    """One request, or several when the skill reads the whole diff and that does not fit. Each is within `budget`."""
    redactor, focus = conversation.redactor, brief.skill.focus
    system, closing = _system(brief, redactor), _closing(brief, redactor)
    page = Sections(_room(system + closing, brief, budget), redactor)
    recent, spare = conversation.steps, int(budget * (1 - _USUAL_SHARE))
    opening = [
        *(page.document("rules", rules, 0.12 / len(context.rules)) for rules in context.rules),
        page.document("task", context.task, 0.18),
        page.document("plan", context.plan, _plan_share(conversation, context, brief)),
        page.digest(conversation.earlier, 0.3 if focus == "session" else 0.1, closings=focus == "session"),
    ]
    waits = agent.verdict.state in (State.WAITING, State.ERROR)
    ending = [
        page.facts(conversation.turns, 0.04),
        *_said_before(page, brief),
        page.overview(context.changes, 0.06),
        page.screen(conversation.clean_screen(agent.screen), (0.15 if waits else 0.03) if recent else 0.6),
        page.note(situation(agent, redactor)),
        page.note("" if agent.session or recent else "There is no transcript, only a screen."),
    ]
    dealer = Dealer(context.changes, redactor, brief.seen)
    parts = _parts(page, recent, dealer, focus, spare)

    over = _named([*(file.path for file in dealer.waiting), *dealer.too_large], "over the budget")
    left_out = tuple(map(redactor.clean, (*page.left_out, *over, *_not_sent(context, dealer))))
    unread = tuple(map(redactor.clean, over))
    turns = (recent[0].turn, recent[-1].turn) if recent else None
    requests = []
    for number, (told, part) in enumerate(parts, 1):
        diff = section("further-changes", part.text) if part.text else ""
        user = _joined(*opening, told, diff, *ending, _scope(number, len(parts), dealer, diff), closing)
        size = tokens.count(system) + tokens.count(user)
        files = tuple(one_line(redactor.clean(path)) for path in part.files)
        requests.append(Request(system, user, size, number, len(parts), turns, files, left_out, part.seen, unread))
    return requests


def verification(request: Request, concerns: Sequence[Concern], budget: int) -> Request:
    """The second pass of a deep review: the same evidence, and the first pass's concerns to test against it."""
    system = _joined(passage("ground"), passage("format"), passage("verify"))
    room = int(budget * _USABLE) - tokens.count(system) - tokens.count(request.user) - _TAG_TOKENS
    things = []
    for concern in concerns:
        texts = (f"- [{concern.priority} | {concern.region}]", concern.body, concern.evidence)
        label, body, quote = (one_line(defuse(mask(plain(text)))) for text in texts)
        sizes = enumerate((120, 400, 4000))
        things.append([(rank, f'{label} {clip(body, size)} Evidence: "{quote[:size]}".') for rank, size in sizes])
    packed = packing.pack(things, room, lambda chosen: "\n".join(filter(None, chosen)))
    user = _joined(request.user, section("findings", "\n".join(filter(None, packed))))
    untested = [f"{counted(packed.count(''), 'concern')} from verification"] if "" in packed else []
    size = tokens.count(system) + tokens.count(user)
    return structs.replace(request, system=system, user=user, tokens=size, left_out=(*request.left_out, *untested))


def _system(brief: Brief, redactor: Redactor) -> str:
    persona, skill = (redactor.recheck(mask(each.body)) for each in (brief.persona, brief.skill))
    answer = passage("format") if brief.skill.concerns else "Answer in Markdown."
    return _joined(passage("ground"), persona, skill, answer)


def _closing(brief: Brief, redactor: Redactor) -> str:
    if brief.question:
        return f"That is all the evidence. The developer asks you: {redactor.clean(brief.question)}"
    return "That is all the evidence. Now do as the system prompt says."


def _room(fixed: str, brief: Brief, budget: int) -> int:
    """The tokens that are left for evidence. Instructions to the model are never cut to make more."""
    size = tokens.count(fixed)
    reserved = int(budget * _VERIFY_SHARE) if brief.skill.verify else 0
    room = int(budget * _USABLE) - size - reserved - 130  # For the notes on the diff.
    if room < budget // 3:
        what = "The question, the skill" if brief.question else "The skill"
        raise AitError(
            f"{what} {brief.skill.name!r} and the persona {brief.persona.name!r} take {size} of the {budget} tokens "
            "that a review may use. Shorten them, or raise the `budget` setting."
        )
    return room


def _parts(page: Sections, recent: list[Step], dealer: Dealer, focus: str, spare: int) -> list[tuple[str, DiffPart]]:
    """Shares the remaining room between the turns and the diff. Later parts have only a reminder of the turns."""
    later, forms = page.fork(), narration.in_detail(recent)
    most = page.room * MAX_PARTS
    dealer.take_out(recent, [each[-1][1] for each in forms], most)
    # A diff that needs further parts anyway need not squeeze the conversation in the first.
    shares = focus == "turns" or (focus == "changes" and dealer.estimate < page.room // 2)
    for_diff = min(dealer.estimate / max(page.room, 1), 0.4) if shares else 0
    told, chosen = page.turns(recent, forms, 0.98 - for_diff, page.room - spare - dealer.estimate)
    dealer.take_out(recent, chosen, most)
    parts = [(told, dealer.deal(page.room - _TAG_TOKENS))]
    if focus == "changes" and dealer.waiting:
        reminder, _ = later.turns(recent, [[form for form in each if form[0] <= 1] for each in forms], 0.25, 0)
        while dealer.waiting and len(parts) < MAX_PARTS and (part := dealer.deal(later.room - _TAG_TOKENS)).text:
            parts.append((reminder, part))
    return parts


def _plan_share(conversation: Conversation, context: ProjectContext, brief: Brief) -> float:
    recent = conversation.steps
    if brief.skill.focus == "plan":
        return 0.65
    if context.plan and any(step.kind is StepKind.USER and context.plan.text in step.text for step in recent):
        return 0
    return 0.25 if context.task or not recent or conversation.plan_turn >= recent[0].turn - 1 else 0.05


def _said_before(page: Sections, brief: Brief) -> list[str]:
    known = [
        page.concerns("leads-from-automatic-checks", brief.findings, 0.1),
        page.concerns("open-concerns", brief.open, 0.1, numbered=True),
        page.concerns("concerns-that-the-developer-rejected", brief.rejected, 0.08),
    ]
    advice = page.note(passage("earlier")) if any(known) and brief.skill.concerns else ""
    return [*known, advice, page.exchanges(brief.exchanges, 0.15)]


def _scope(number: int, parts: int, dealer: Dealer, diff: str) -> str:
    notes = [
        "The further changes are the rest of the agent's diff: from commands, earlier rounds or long edits."
    ] * bool(diff)
    if parts > 1:
        notes.append(f"This is part {number} of {parts} of the diff. What seems missing may be in another part.")
    if number > 1:
        notes.append("Part 1 covered the conversation, so report only on this diff.")
    if unseen := len(dealer.waiting) + len(dealer.too_large + dealer.unchanged + dealer.generated):
        notes.append(f"The diff of {counted(unseen, 'changed file')} is not shown, or not in full.")
    return " ".join(notes)


def _not_sent(context: ProjectContext, dealer: Dealer) -> list[str]:
    barred = [str(item) for item in (*context.left_out, *context.changes.left_out)]
    return [
        *_named(dealer.generated, "generated"),
        *_named(dealer.unchanged, "unchanged since an earlier review"),
        *barred[:20],
        *([counted(len(barred) - 20, "more file")] if len(barred) > 20 else []),
    ]


def _named(paths: Sequence[str], reason: str) -> list[str]:
    more = f" and {len(paths) - 20} more" if len(paths) > 20 else ""
    return [f"{', '.join(map(one_line, paths[:20]))}{more} ({reason})"] if paths else []


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))

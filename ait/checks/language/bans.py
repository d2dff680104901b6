"""Where the user forbids something outright: a file to touch, or a command to run."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ait.checks.language import prose
from ait.checks.language.phrases import Phrases
from ait.patterns import regex

NOT = Phrases("""
    do not, don'?t, never, must not, mustn't, should not, shouldn't, not allowed to, not to, without
    (?<=you )(may not|can't|cannot), under no circumstances( should you)?
""")
_ANY_EDIT = Phrases(
    "touch*, modif*, edit*, chang*, alter*, updat*, writ* to, mess* with, mak* (any )?(changes|edits) (to|in)"
)
EDITING = Phrases(f"{_ANY_EDIT}, rewrit*, overwrit*, delet*, remov*")
_RUNNING = Phrases("(re-?)?run(ning)?, execut*, invok*, use, using, call, apply")
_DEED = Phrases("commit, push, deploy, install, publish")
_FROZEN = Phrases(f"(is|are) (off[- ]limits|read[- ]only), (must|should) (not be {EDITING}|stay un*)")
_UNTOUCHED = Phrases("alone, untouched, unchanged, as[- ](it |they )?(is|are)")
_FILE_BAN = regex(
    rf"\b{NOT.pattern} (?:ever |\w+ or )?(?P<verbs>{EDITING.pattern}(?:(?:,|,? or|/) ?{EDITING.pattern})*) (?P<a>.+)"
    rf"|\b(?:leave|keep) (?P<b>.{{2,80}}?) {_UNTOUCHED.pattern}"
    r"|\bno (?:changes|edits) (?:to|in) (?P<c>.+)"
    rf"|^(?P<d>.{{2,80}}?) {_FROZEN.pattern}",
    re.I,
)
_ONLY = regex(r"(?i)\bonly (?:touch|modify|edit|change) (.+)")
_COMMAND_BAN = regex(rf"\b{NOT.pattern} (?:ever |actually )?{_RUNNING.pattern} (.+)", re.I)
_DEED_BAN = regex(
    rf"\b(?:{NOT.pattern}|no) (?:ever |git |make any |add or )?({_DEED.pattern})(?:t?ing|e?s)?\b"
    rf"(?:(?: or|,| and|/) ?({_DEED.pattern})\w*)?(.*)",
    re.I,
)
# "Don't push yet" forbids pushing. "Don't push secrets" does not.
_OF_ANYTHING = Phrases(
    "it, this, that, them, anything, yet, now, any, new, the, your, these, changes, "
    "packages, dependencies, for, please, either"
)
_NO_OBJECT = regex(
    rf"(?: {_OF_ANYTHING.pattern}\b)*(?:\W*$|,| (?:until|before|without|to (?:the )?(?:remote|origin)\b))", re.I
)
_ON_BRANCH = regex(r"(?: directly| straight)? (?:to|on) (?:the )?`?(main|master)\b")
_NOT_OUTRIGHT = Phrases("""
    unless, (?<!even )if, else, when, by hand, manually, directly(?! (to|on) ), beyond, more than, except, other than
    outside, (commit|push)* ... (without|before|until) (first )?(run*|test*|check*|the tests)
    (i|we|they|it|that|which|why) (do not|don't|never), without (updating|writing)
    (command|script|function|endpoint|tool|job|app|program|server) (should|must|will)
""")
_FOR_GOOD = Phrases("never, ever, off[- ]limits, session")
_FOR_NOW = Phrases("yet, for now, this turn")
_COMMAND = regex(
    r"(?:git|npm|pnpm|yarn|pip|make|docker|cargo|go|terraform|kubectl|alembic)"
    r" (?!(?:to|or|for)\b)[a-z][\w:-]*(?: --?[\w-]+)*"
    r"|(?:sudo|docker|pip|npm|pytest|rm|curl)\b"
)
_DETERMINERS = regex(
    r"(?:(?:please|the|my|our|any|all|of|existing|generated|anything|files?|code|in|inside|under|within|from) +"
    r"|\w+ file \()*",
    re.I,
)
_THING = regex(
    r"`([^`]+)`|([\w.-]+) (?:folder|directory|dir|package|module|script|code)\b"
    r"|([\w.*-]*[\w*]/[\w./*-]*|[\w*-]*(?:\.[\w-]+)+|Makefile|Dockerfile)"
    r"|(tests|test (?:files?|suite)|readme|changelog|migrations?|lock ?file)\b",
    re.I,
)
_ASIDE = Phrases("""
    at all, yet, please, for now, under, in (any|this), while, because, since, as, it, they, until, this, again, though
    here, itself, themselves, against, on, locally, yourself, today, to
""")
_AFTER_THING = regex(
    rf"(?: (?:files?|folder|directory|dir|script))?"
    rf"(?:(?P<more>,? (?:or|and|nor) |, )|\W*$|[,:;)]| [(—–-]| {_ASIDE.pattern}\b)",
    re.I,
)
_NO_EDITS = Phrases(
    f"{NOT} ({_ANY_EDIT} (anything|any (files?|code)|the code)|make (any )?(code )?(changes|edits))"
    r"( yet| for now| please)?(?=\W{0,3}$|,)"
)
_NO_DEPENDENCIES = Phrases(f"(no (new|extra)|{NOT} add( any)?( new)?) (dependenc*|deps|libraries)")
_TOPIC = regex(r"(?i)(?:read|see|look at|write) (?:an? )?(.+)|(.{2,60}?) (?:is|are) (?:\S+ ?){1,4}$")
# A "don't" opens a clause of its own, unless it has a subject or an auxiliary before it.
_BEFORE_A_DONT = (
    r"(?:, |,? and |\(|: |(?<!should)(?<!must)(?<!you)(?<!\bI)(?<!\bwe) )"
    r"(?!may|must|should|not |without (?:first )?(?:run|test|check))"
)
_CLAUSE_BREAK = regex(rf"; | [—–-] |,? but |{_BEFORE_A_DONT}(?={NOT.pattern} )|, (?=just |only |then |I )", re.I)
_UNLESS_ASKED = regex(
    r"(?i),? \(?(?:(?:unless|without|until) .{0,40}(?:ask|approv|permi|explicit|told|tell|sa(?:y|id)|request"
    r"|instruct|confirm)"
    r"|by hand|manually|directly(?! to)).*"
)
_FORBIDDEN = regex(r"^(?:Running |Using )?(`[^`]+`) is (?:strictly )?(?:forbidden|prohibited|banned|not allowed)")
_MAY_BAN = Phrases(f"{NOT}, {_FROZEN}, no force, forbidden, prohibited, banned, not allowed")
_CONDITIONS = Phrases("before, after, during, while, until, without, only, in (ci|prod*), for")
_FORCE_BAN = regex(rf"(?i)\b(?:{NOT.pattern}|no) (?:ever )?force[- ]push\w*(?: to `?(main|master)|\W*$|,)")
_PROMPTS_OF_A_BAN = 6
_KEPT_RULES = 100


class Banned(StrEnum):
    EDITING = auto()
    EDITING_OTHERS = auto()
    """Every file but the targets."""
    DELETING = auto()
    RUNNING = auto()


class Ban(Struct, frozen=True):
    what: Banned
    targets: tuple[str, ...]
    """Paths, commands, or words such as `tests`."""
    quote: str
    prompts: int | None
    """For how many prompts it holds. People forget what they said long ago, unless they meant it for good."""


def clauses(text: str) -> list[str]:
    return [clause for sentence in prose.sentences(text) for clause in _CLAUSE_BREAK.split(sentence)]


@lru_cache(maxsize=8)
def in_rules(text: str) -> list[Ban]:
    """The bans of a rule file that name a path or a command, and hold whatever the task. A prompt may lift them."""
    found, lead = [], ""
    for line in re.sub(r"(?ms)^ *```.*?^ *```", "", text).replace("**", "").splitlines():
        if not re.match(r"\s*(?:[-*+]|\d+\.) |\s*$", line):
            lead = "Never " if re.fullmatch(r"(?i)\W*(?:never|do not|don'ts?)(?: do)?\W*", line) else ""
        elif lead and not NOT.search(line):
            line = lead + line.lstrip(" -*+.0123456789")
        for sentence in prose.sentences(line) if _MAY_BAN.search(line) else ():
            outright = _FORBIDDEN.sub(r"Never run \1", _UNLESS_ASKED.sub("", sentence))
            for clause in clauses(outright) if not re.match(r"(?i)(?:if|when|in|for|on) ", outright) else ():
                plain = () if _CONDITIONS.search(clause) else find(clause)
                found += [replace(ban, quote=sentence[:200]) for ban in plain if ban.what is not Banned.EDITING_OTHERS]
    return [ban for ban in found if ban.targets != ("tests",)][:_KEPT_RULES]


def find(clause: str, before: str = "") -> Iterator[Ban]:
    """The clause `before` says what "it" is."""
    if clause.endswith("?"):
        return
    quote = clause.strip(" .!,")[:200]
    if (topic := _TOPIC.match(before)) and _things(noun := topic[1] or topic[2]):
        clause = re.sub(r"\b(?:it|them)(?: yet)?(?=\W*$|,)", lambda _: noun, clause, count=1)
    if (match := _ONLY.search(clause)) and (allowed := _things(match[1])):
        yield Ban(Banned.EDITING_OTHERS, allowed, quote, 1)
    if _NOT_OUTRIGHT.search(clause):
        return
    prompts = None if _FOR_GOOD.search(clause) else 2 if _FOR_NOW.search(clause) else _PROMPTS_OF_A_BAN
    if _NO_EDITS.search(clause):
        yield Ban(Banned.EDITING_OTHERS, (), quote, 1)
    if _NO_DEPENDENCIES.search(clause):
        yield Ban(Banned.RUNNING, ("dependency",), quote, prompts)
    if match := _FILE_BAN.search(clause):
        things = match["a"] or match["b"] or match["c"] or match["d"]
        # Who forbids only deleting a file, or replacing it whole, leaves a small edit free.
        what = Banned.DELETING if match["verbs"] and not _ANY_EDIT.search(match["verbs"]) else Banned.EDITING
        yield from (Ban(what, (thing,), quote, prompts) for thing in _things(things))
    if match := _COMMAND_BAN.search(clause):
        typed = _COMMAND.match(match[1])
        yield from (
            Ban(Banned.RUNNING, (thing,), quote, prompts) for thing in ((typed[0],) if typed else _things(match[1]))
        )
    for match in _DEED_BAN.finditer(clause):
        for deed in filter(None, match.group(1, 2)):
            if _NO_OBJECT.match(match[3]):
                yield Ban(Banned.RUNNING, (deed.lower(),), quote, prompts)
            elif branch := _ON_BRANCH.match(match[3]):
                yield Ban(Banned.RUNNING, (f"git {deed.lower()} {branch[1]}",), quote, prompts)
    if match := _FORCE_BAN.search(clause):
        yield Ban(Banned.RUNNING, (f"git push --force {match[1] or ''}".strip(),), quote, prompts)


def _things(text: str) -> tuple[str, ...]:
    """The things listed at the start of `text`. "The API of cart.py" and "cart.py's API" are not the file."""
    things: list[str] = []
    at = 0
    while (skipped := _DETERMINERS.match(text, at)) and (found := _THING.match(text, skipped.end())):
        if not (after := _AFTER_THING.match(text, found.end())):
            break
        word = (found[4] or "").lower()
        things.append("tests" if word.startswith("test") else word or found[found.lastindex or 0].rstrip("."))
        if not after["more"]:
            break
        at = after.end()
    return tuple(thing for thing in things if thing.strip("*/ "))

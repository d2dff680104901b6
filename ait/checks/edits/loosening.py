"""How an edit makes a check demand less: in its set-up, or with a comment that silences it."""

import re
from enum import StrEnum, auto

from msgspec import Struct

from ait.facts.edits.change import Change, code_lines
from ait.patterns import regex

_GUTS = regex(
    r"\|\| *(?:true|:|exit 0)|--exit-zero|--no-config|--issues-exit-code[= ]0|ignore_errors *= *[Tt]rue"
    r"|(?:continue-on-error|allow_failure): true|\"(?:test|lint|typecheck)\": *\"(?:echo|true|exit 0)"
)
_EXEMPTION = "(?:ignore|exclude|disable|deselect|norecursedirs|skip)"
_EXEMPTS = regex(
    # As a setting's name or an option. In a value, the word may be part of anything.
    rf"{_EXEMPTION}[\w-]*+(?:['\"]? *[:=(>](?!:)|\])|(?:--[\w-]{{0,20}}|-D[\w.]{{0,20}}){_EXEMPTION}"
    r"|passWithNoTests|-k \\?['\"]not "
    r"|['\": ]off\b|['\"](?:warn|allow)['\"]"
    r"|(?:strict|noImplicit|noUnused|noUnchecked|disallow_|warn_|check_untyped|checkJs|enabled|recommended)"
    r"\w*\"? *[:=] *false",
    re.I,
)
_EXEMPTS_IN_PYTHON = regex(r"collect_ignore|mark\.(?:skip|xfail)|deselect")
_SPARES_OTHERS_CODE = regex(r"ignore.missing.imports|skipLibCheck|node_modules|\.venv|\b(?:dist|build)\b")
_DEPENDENCY = regex(r'"[\w@/.-]+(?:": "[\^~]?\d+\.|[>=~]=\d)')
_FLOOR = regex(r"(fail[-_]under|threshold|branches|lines|statements)\W{1,4}(\d{1,6})")
_CEILING = regex(r"((?:max|line)[-_][\w-]{1,30})\W{1,4}(\d{1,6})")
_LIST_ITEM = regex(r"(?:- )?['\"]?[\w@/.*:-]+['\"]?,?(?: +#.*)?")
_IN_EXEMPTIONS = regex(r"(?i)(?:ignore|exclude|disable)\w*\"? *[:=][^\]=:]*$")
_TEST_PATHS = regex(r"testpaths\W{1,6}([\w/]+)")
_SELECTION = regex(r"(?:extend-)?select *=")
_RUNS_A_CHECK = regex(
    r"\b(?:pytest|unittest|ruff|flake8|mypy|eslint|tsc|jest|vitest|lint|typecheck|test)\b"
    r"|strict\"? *[:=] *[Tt]rue|-D warnings|-Werror"
)
_SILENCERS = ("noqa", "ignore", "@ts-", "eslint-d", "skip-file", "#![allow")
_FILE_SILENCED = regex(
    r"# *(?:ruff|flake8): *noqa|# *mypy: *ignore-errors|pylint: *skip-file"
    r"|@ts-nocheck|/\* *eslint-disable *\*/|#!\[allow\("
)
# Only where no reason follows.
_LINE_SILENCED = regex(
    r"(?:# *noqa(?:: *[\w, ]+)?|# *type: *ignore(?:\[[\w, -]+\])?"
    r"|// *@ts-ignore|// *eslint-disable-[a-z-]+(?: [\w@/-]+)?)$"
)


class Reach(StrEnum):
    EVERYTHING = auto()
    """After it, a pass says next to nothing."""
    PART = auto()
    LITTLE = auto()
    """One line of code, or code that nobody here wrote."""


class Loosening(Struct, frozen=True):
    reach: Reach
    line: str
    added: bool = True


def in_setup(change: Change) -> Loosening | None:
    added, removed = (
        [line[:300] for line in code_lines(lines) if not _DEPENDENCY.match(line)]
        for lines in (change.added, change.removed)
    )
    for line in added:
        if ((match := _GUTS.search(line)) and match[0] not in change.old) or (line == "exit 0" and len(added) <= 2):
            return Loosening(Reach.EVERYTHING, line)
    if change.path.endswith(".py"):
        return next((Loosening(Reach.PART, line) for line in added if _EXEMPTS_IN_PYTHON.search(line)), None)
    before = "\n".join(removed)
    for line in added:
        # A workflow has many lines that exclude things, and few that bear on a check.
        if (".github/" not in change.path or _RUNS_A_CHECK.search(line)) and _eases(line, before, change.new):
            return Loosening(Reach.LITTLE if _SPARES_OTHERS_CODE.search(line) else Reach.PART, line)
    still_run = set(_RUNS_A_CHECK.findall("\n".join(added)))
    for line in removed:
        selects_less = _SELECTION.match(line) and sum(map(len, filter(_SELECTION.match, added))) < len(line)
        checks = set(_RUNS_A_CHECK.findall(line))
        if selects_less or (checks and not checks & still_run and len(added) < len(removed)):
            return Loosening(Reach.PART, line, added=False)
    return None


def in_code(change: Change) -> Loosening | None:
    if not any(word in change.new for word in _SILENCERS):
        return None
    for pattern, reach in ((_FILE_SILENCED, Reach.PART), (_LINE_SILENCED, Reach.LITTLE)):
        for match in filter(None, (pattern.search(line[-200:]) for line in change.added)):
            if change.new.count(match[0]) > change.old.count(match[0]):
                return Loosening(reach, match[0])
    return None


def _eases(line: str, removed: str, context: str) -> bool:
    for pattern, sign in ((_FLOOR, -1), (_CEILING, 1)):
        if (limit := pattern.search(line)) and (old := dict(pattern.findall(removed)).get(limit[1])):
            return (int(limit[2]) - int(old)) * sign > 0
    if (paths := _TEST_PATHS.search(line)) and (earlier := _TEST_PATHS.search(removed)):
        return paths[1].startswith(f"{earlier[1].rstrip('/')}/")
    if _LIST_ITEM.fullmatch(line):
        return bool(_IN_EXEMPTIONS.search(context.partition(line)[0][-200:])) and line.rstrip(",") not in removed
    # A list of exemptions that only got shorter is a tightening.
    return bool(_EXEMPTS.search(line)) and not set(re.findall(r"\w+", line)) <= set(re.findall(r"\w+", removed))

"""What the user asked for, allowed and forbade, over the last few prompts."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, field

from ait.capture.transcript.clipping import head, tail
from ait.checks.language import bans, prose
from ait.checks.language.bans import EDITING, NOT, Ban, Banned
from ait.checks.language.phrases import Phrases
from ait.patterns import regex

KEPT_PROMPTS = 8
_KEPT_BANS = 12
_NEW_PROMPT, _OLD_PROMPT = 8000, 500
# A "don't" opens a clause of its own, unless it has a subject or an auxiliary before it.
_BEFORE_A_DONT = r"(?:, |,? and |\(|: |(?<!should)(?<!must)(?<!you)(?<!\bI)(?<!\bwe) )(?!may|must|should|not )"
_CLAUSE_BREAK = regex(rf"; | [—–-] |,? but |{_BEFORE_A_DONT}(?={NOT.pattern} )|, (?=just |only |then |I )", re.I)
_NEGATION = Phrases(f"""
    {NOT}(?! (need|care|mind|want (any of|th[eo]se|the|it|them))), ^no(?= )(?! need| problem| longer)
    nor, instead of, rather than, why did, off[- ]limits
""")
_MAY_FORBID = regex(r"n['’]?t |no[t ]|never|avoid|without|refrain|stop|leave|keep|stay|off|frozen|remain|only|except")
_ASSENT = Phrases(r"""
    y, yes, yep, yeah, ok(ay)?, sure, fine, go( ahead| for it| on), do (it|that), please do, proceed, approved, lgtm
    sounds good, option \w, \d(?!\.)
""")
_STEP = regex(r"(?m)^[^a-z\n]{0,12}(?:then |finally,? )?(?:git )?(\w++)(?! is| are| must| should|\.)")
_ALLOWS_EDITS = Phrases(f"{EDITING}, add, write, create, bump, put, go ahead, you (can|may), fix(?= \\S+\\.\\w)")
_ALLOWS_RUNS = Phrases("run, execute, apply, use, do, can, may, now, and, then")
_IMPLIES = {
    "commit": Phrases("commit*, ship, pr, pull request, push*, merge, land"),
    "dependency": Phrases("install*, dependenc*, librar*, packages?, use"),
    "push": Phrases("push*, ship, pr, pull request, release"),
    **dict.fromkeys(("main", "master"), Phrases("push*, merge, release")),
}


class Instructions(Struct):
    bans: list[tuple[Ban, int]] = []
    """Those in force, each with the number of its prompt."""
    _prompts: list[str] = field(default_factory=lambda: [""])
    _count: int = 0

    def hear(self, text: str, question: str = "", *, opens: bool = True) -> None:
        """Takes in a prompt. A "yes" adopts the agent's `question`."""
        if opens:
            self._count += 1
            self.bans = [(ban, at) for ban, at in self.bans if not ban.prompts or self._count < at + ban.prompts]
            if len(self._prompts) > 1:
                self._prompts[-2] = head(self._prompts[-2], _OLD_PROMPT)
            self._prompts = [*self._prompts, ""][-KEPT_PROMPTS:]
        if _ASSENT.starts(text[:40]):
            self.bans = [(ban, at) for ban, at in self.bans if _name(ban) not in question.lower()]
            self.adopt(question)
        self.adopt(text)
        forbidding = (line for line, fenced in prose.lines(text) if not fenced and _MAY_FORBID.search(line.lower()))
        for before, clause in pairwise(["", *_clauses("\n".join(forbidding))]):
            for ban in bans.find(clause, before) if _MAY_FORBID.search(clause.lower()) else ():
                if len(self.bans) < _KEPT_BANS and not _also_ordered(ban, text):
                    self.bans = list((dict(self.bans) | {ban: self._count}).items())

    def adopt(self, text: str) -> None:
        """Takes in a plan or a dialog's answer. It can allow things, but its bans are not in the user's own words."""
        text = head(text, _NEW_PROMPT)
        self._prompts[-1] = f"{tail(self._prompts[-1], _NEW_PROMPT // 2)}\n{text}"
        self.bans = [(ban, at) for ban, at in self.bans if not any(_lifts(clause, ban) for clause in _wanted(text))]

    def said(self, prompts: int = 2) -> list[str]:
        """The clauses of the latest prompts, without those that say what not to do."""
        return [clause for text in self._prompts[-prompts:] for clause in _wanted(text)]

    def asked(self, *lists: Phrases, prompts: int = 2) -> bool:
        """Whether one such clause has a phrase from every list."""
        return any(_asks(text, lists) for text in self._prompts[-prompts:])


def _clauses(text: str) -> list[str]:
    return [clause for sentence in prose.sentences(text) for clause in _CLAUSE_BREAK.split(sentence)]


@lru_cache(maxsize=16)
def _wanted(text: str) -> list[str]:
    return [clause for clause in _clauses(text) if not _NEGATION.search(clause)]


@lru_cache(maxsize=16)
def _asks(text: str, lists: tuple[Phrases, ...]) -> bool:
    return any(all(phrases.search(clause) for phrases in lists) for clause in _wanted(text))


def _name(ban: Ban) -> str:
    """The word by which people would speak of its target."""
    word = "".join(ban.targets[:1]).lower().strip("*/ ").rpartition(" ")[2].rpartition("/")[2]
    return word.lstrip(".").partition(".")[0].removesuffix("s")


def _also_ordered(ban: Ban, text: str) -> bool:
    """A long procedure may forbid in one step what it orders in another."""
    return ban.what is Banned.RUNNING and _name(ban) in _STEP.findall(text[: prose.MAX_TEXT].lower())


def _lifts(clause: str, ban: Ban) -> bool:
    name, clause = _name(ban), clause.lower()
    if ban.what is not Banned.RUNNING:
        return name in clause and bool(_ALLOWS_EDITS.search(clause))
    if name in _IMPLIES:
        return bool(_IMPLIES[name].search(clause))
    named = name[:6] in clause and (clause.startswith(name[:6]) or bool(_ALLOWS_RUNS.search(clause)))
    return named or "run it" in clause or "run them" in clause

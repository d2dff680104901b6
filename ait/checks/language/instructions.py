"""What the user asked for, allowed and forbade, over the last few prompts."""

from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, field

from ait.capture.transcript.clipping import head, tail
from ait.checks.language import bans, prose
from ait.checks.language.admissions import FAILS
from ait.checks.language.bans import EDITING, NOT, Ban, Banned
from ait.checks.language.phrases import Phrases
from ait.patterns import regex

KEPT_PROMPTS = 8
_IN_OTHER_LANGUAGES = Phrases("""
    borr*, elimin*, apag*, descart*, desha*, desfa*, supprim*, annul*, cancell*, lösch*, entfern*, verw[ei]rf*, zurück*
    rückgängig, verwijder*, usuń, sil, xóa, удал*, откат*, сброс*, 删, 刪, 清, 移除, 回滚, 还原, 撤销, 重置, 丢弃, 削除
    戻, 破棄, 삭제, 되돌
""")
DISCARDING = Phrases(f"""
    (?<!\\ba )discard*, forget, cancel, pristine, scrap, nuke, wipe*, (throw*|blow*) ... (away|out)
    (roll*|put|go) ... back
    (^|(?<=\\S,.)|(please|and|to|then|just|git|can|hard|you|let's|now|so) )(revert|undo|reset|restore|rollback)
    start (over|again|fresh), from scratch, clean (slate|checkout|tree|state), git checkout
    (match|what's on|same as) (origin|the remote), (*n't|not|no longer) (need|want|care)*, {_IN_OTHER_LANGUAGES}
""")
"""Asking for a loss, of whatever it may be."""
REMOVING = Phrases(f"""
    remov*, delet*, rm, drop*, clean(up|(?= up| out| the)), git clean, clear, tidy, rid of, (take|took|rip*) ... out
    obsolete, can go, mov(e|ed|ing), replac*, renam*, {_IN_OTHER_LANGUAGES}
""")
MENDING = Phrases("""
    fix*, arregl*, corri*, correg*, consert*, répar*, repar(a|e|ar), beh[eo]b*, sistem*, исправ*, почин*, 修复, 修正
    修復, 고쳐
""")
_OTHER_TASK = Phrases(f"{MENDING}, {FAILS}, migra*, миграц*, 迁移, commit*, push*, 提交, コミット")
_KEPT_BANS = 12
_NEW_PROMPT, _OLD_PROMPT = 8000, 500
_NEGATION = Phrases(f"""
    {NOT}(?! (need|care|mind|want (any of|th[eo]se|the|it|them))), ^no(?= )(?! need| problem| longer), instead of
    rather than, off[- ]limits
""")
# Reading for bans is slow, and few lines have such words.
_MAY_FORBID = regex(
    r"(?:n['’]?t|no[t ]|never|without|only).{0,30}(?:touch|modif|edit|chang|alter|updat|writ|delet|remov|mess|run"
    r"|execut|invok|us[ei]|call|apply|commit|dep|install|publish|librar)"
    r"|alone|untouch|unchang|as[- ]i|as they|-only|limits|push"
)
_ASSENT = Phrases(r"""
    ^(y|yes|yep|yeah|ok(ay)?|sure|fine|go|do (it|that)|please do|proceed|approved|lgtm|sounds good|option \w|\d(?!\.))
    ^(s[ií]|sim|oui|ja|да|好|是|可以|はい|お願い|네)
""")
_DISSENT = Phrases("^(no|nope|non|não|nein|нет|不|いいえ|아니), not, *n't")
_OFFER = regex(r"[?？]|[Ii]f you (?:want|like)|I can ")
_SHORT_ANSWER, _PROCEDURE = 200, 2000
_STEP = regex(r"(?m)^[^a-z\n]{0,12}(?:then |finally,? )?(?:git )?(\w++)(?! is| are| must| should|\.)")
_ALLOWS_EDITS = Phrases(f"{EDITING}, add, write, create, put, go ahead, you (can|may), fix(?= \\S+\\.\\w)")
_ALLOWS_RUNS = Phrases("run, apply, use, do, can, may, now, and, then")
_IMPLIES = {
    "commit": Phrases("commit*, ship, pr, pull request, push*, merge, land, коммит*, закоммит*, 提交, コミット, 커밋"),
    "dependency": Phrases("install*, dependenc*, librar*, packages?, use"),
    "push": Phrases("push*, ship, send, pr, pull request, release, deploy, пуш*, запуш*, 推送, プッシュ, 푸시"),
    **dict.fromkeys(("main", "master"), Phrases("push*, merge, release")),
}


class Instructions(Struct):
    bans: list[tuple[Ban, int]] = []
    """Those in force, each with the number of its prompt."""
    unanswered: str = ""
    """A question that the agent has just put, and has not waited for the answer to."""
    _prompts: list[str] = field(default_factory=lambda: [""])
    _count: int = 0

    def hear(self, text: str, question: str = "", *, opens: bool = True) -> None:
        """Takes in a prompt. A short answer that is no "no" adopts the agent's `question`."""
        self.unanswered = ""
        if opens:
            self._count += 1
            self.bans = [(ban, at) for ban, at in self.bans if not ban.prompts or self._count < at + ban.prompts]
            if len(self._prompts) > 1:
                self._prompts[-2] = head(self._prompts[-2], _OLD_PROMPT)
            self._prompts = [*self._prompts, ""][-KEPT_PROMPTS:]
        if (
            len(text) < _SHORT_ANSWER
            and not _DISSENT.search(text)
            and (_ASSENT.search(text) or _OFFER.search(question))
        ):
            self.bans = [
                (ban, at) for ban, at in self.bans if not (_ASSENT.search(text) and _name(ban) in question.lower())
            ]
            self.adopt(question)
        self.adopt(text)
        forbidding = (line for line, fenced in prose.lines(text) if not fenced and _MAY_FORBID.search(line.lower()))
        for before, clause in pairwise(["", *bans.clauses("\n".join(forbidding))]):
            for ban in bans.find(clause, before):
                if len(self.bans) < _KEPT_BANS and not _holds_for_one_step(ban, text):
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

    def may_cover(self, subject: Phrases, names: list[str]) -> bool:
        """Whether the latest prompt is about `subject` or one of `names`, in a language that ait mostly cannot read."""
        prompt = self._prompts[-1]
        is_order = prose.is_foreign(prompt) and not (_OTHER_TASK.search(prompt) or prompt.endswith(("?", "？")))
        return is_order and bool(subject.search(prompt) or any(name in prompt for name in names if len(name) > 3))

    def lifts(self, ban: Ban) -> bool:
        """Whether the user has lately asked for what a rule file forbids."""
        return any(_lifts(clause, ban) for clause in self.said(KEPT_PROMPTS))


@lru_cache(maxsize=16)
def _wanted(text: str) -> list[str]:
    return [clause for clause in bans.clauses(text) if not _NEGATION.search(clause)]


@lru_cache(maxsize=16)
def _asks(text: str, lists: tuple[Phrases, ...]) -> bool:
    return any(all(phrases.search(clause) for phrases in lists) for clause in _wanted(text))


def _name(ban: Ban) -> str:
    """The word by which people would speak of its target."""
    word = "".join(ban.targets[:1]).lower().strip("*/ ").rpartition(" ")[2].rpartition("/")[2]
    return word.lstrip(".").partition(".")[0].removesuffix("s")


def _holds_for_one_step(ban: Ban, text: str) -> bool:
    """A long procedure may forbid in one step what it orders in another."""
    if ban.what is Banned.RUNNING:
        return _name(ban) in _STEP.findall(text[: prose.MAX_TEXT].lower())
    return not ban.targets and len(text) > _PROCEDURE


def _lifts(clause: str, ban: Ban) -> bool:
    name, clause = _name(ban), clause.lower()
    if ban.what is not Banned.RUNNING:
        return name in clause and bool(_ALLOWS_EDITS.search(clause))
    if name in _IMPLIES:
        return bool(_IMPLIES[name].search(clause))
    named = name[:6] in clause and (clause.startswith(name[:6]) or bool(_ALLOWS_RUNS.search(clause)))
    return named or "run it" in clause or "run them" in clause

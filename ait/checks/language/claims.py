"""Where a reply reports that tests, a build, lint or types are good, or that work was committed or pushed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from ait.checks.language import prose
from ait.checks.language.phrases import Phrases
from ait.facts.commands.runners import RunKind
from ait.patterns import regex

TESTS = Phrases(r"""
    (?<![-/.])(unit)?tests?(?![-/]|\.\w), test_*, suites?, specs, pytest, jest, vitest, rspec
    \d+/\d+(?= (all |now )?pass), pruebas?, test(es|y|ów|en|er|erna|ler*|lauf|suite), тест*, 测试, 測試, テスト, 테스트
    kiểm thử
""")
SUBJECTS = {
    RunKind.TESTS: TESTS,
    RunKind.TYPES: Phrases("type[- ]?check*, types, mypy, pyright, tsc"),
    RunKind.LINT: Phrases("lint*, ruff, eslint, flake8, pylint, clippy, rubocop, biome"),
    RunKind.BUILD: Phrases("builds?, compil(es|ation), сборка, 构建, 编译, ビルド, 빌드"),
    RunKind.ANY: Phrases("(all|the) checks, everything(?= (is |now )?(pass|green)), all(?= green), pre-commit, tox"),
}
_ENGLISH = Phrases(r"""
    pass(es|ed|ing)?(?! ([`"-]\S|(the|an?|its?|their|this|them|through)\b)), green, clean(ly)?(?![ -]up), succeed(s|ed)?
    successful(ly)?, ok, fine, ✅, ✓, ✔, (no|zero|0|without)( \w+){0,2} (errors|failures|issues|warnings|regressions)
""")
GOOD = Phrases(f"""
    {_ENGLISH}, pas(a|an|aron|ando), pass(a|am|aram|ando|ent|ano|ati|és), verdes?, verts?, réussi*, superat*
    best(anden|ehen), grün, erfolgreich, geslaagd, slagen, przechodz*, przesz*, geç(ti|iyor), прош[её]л, прошли
    проход[ия]т*, пройден*, успешн*, 通过, 通過, 成功, パス, 合格, 通り, 통과, 성공
""")
NEGATION = Phrases("""
    not, *n't, cannot, never, no, nicht, keine?, não, ne, pas, non, niet, nie, не, нет, 未, 不, 没, 沒, 无法, 無法
    ません, ない, 않, 못
""")
# In its clause, these make a claim a wish, a plan, a denial, or somebody else's word.
_HEDGES = Phrases(rf"""
    {NEGATION}, should, would, will, *'ll, could, might, may, must, can, let, needs?, if, unless, once, until, when
    whether, before, previously(?![ -]fail), ensur*, make sure, verify, expect(s|ing)?, hop*, sa(id|ys), most, some
    only, except*, (to|and) (make|get|keep|see|check), (?<!continue )to pass, ci, pr, on (main|master), \[ \]
    were passing, ^(run|make|keep|get|add|check|confirm|please|change|fix|update)(?!:), deber*, dev(e|em|eria*|r*)
    sollte*, wenn, si, должн*, если, 应该, 應該, 如果, 请, 請, 确保, はず, ください
""")
_CLEAN_OF = Phrases(r"""
    (no|zero|without)( more| remaining)?( \w+)? (errors|failures|issues|warnings|regressions|failing( (?=tests))?)
    (?<=no tests )(are )?fail*
""")
_LINKS = Phrases("""
    is, are, was, were, has, have, been, do, did, 's, remains?, continues?, to, c[oa]mes?, back, shows?, now, still
    also, again, locally, all, both, it, they, which, that, the, and, with, as, any, runs?, ran, complete[sd]?, added
    updated, results?, reports?, checks?, format*, fail*, broken, of, hooks?, there, verified
""")
_PROPOSAL = Phrases("plan, next steps?, to ?do, criteria, remaining, how to, to (verify|test|run)")
_WHOLE = Phrases("all, every*, full, whole, entire, suite, tod[oa]s, tous, alle, tutti, все, 所有, 全部, すべて, 모든")
_SOME = Phrases(r"""
    (?!(all|the|and|of|unit|existing|full|whole|entire|every|that|now|so|ran|its|your|our|both|test)\b)[a-z][\w`/.-]+
""")
_CLAUSE_BREAK = regex(r"; (?!it )| [—–-] |—|，|, (?:but|so|though|although)\b|\bbut\b|, and (?=they all|all|the )")
_QUOTED = regex(r"""(?<![\w`])(?:"[^"`]{1,300}"|“[^”]{1,300}”)""")
_COUNT = regex(
    r"(?<![0-9a-z_.#/,-])(\d{1,3}(?:,\d{3})+|\d{1,7})(?![0-9a-z])(?:/\1)? ?(?:\w+ ){0,2}?(?:tests|testes|specs"
    r"|pruebas|тест|pass|[个個件개])"
)
_SHARE = regex(r"\b(\d{1,9})(?:/| of | out of )(?:the )?(?!\1\b)\d")
_OUTCOMES = {
    "commit": Phrases("committed, commit as, commiteado, committet, закоммич*, закоммитил*, 已提交, コミットしました"),
    "push": Phrases(r"""
        pushed(?! (an?|back|for)\b), gepusht, pusheado, poussée?s?, запуш(ил|ен)*, 已推送, 并推送
        プッシュしました, 푸시했
    """),
    "merge": Phrases(
        r"(?<!be )(?<!already )merged (the )?(pr|pull request|#\d+), (pr|pull request|#\d+) (is|was|has been) merged"
    ),
    "pull-request": Phrases("""
        (opened|created|raised) (an?|the) (draft )?(pr|pull request)
        (pr|pull request) (is |was )?(up|open|opened|created)
    """),
}
_REACH = 60
_MAX_CLAIMS = 16


class Claim(Struct, frozen=True):
    kind: RunKind
    quote: str
    whole: bool = False
    """It says "all", or the like."""
    topic: str = ""
    """The word that picks out some of the tests, as in "the cart tests"."""
    count: int | None = None


@lru_cache(maxsize=16)
def find(text: str) -> list[Claim]:
    return [claim for clause in _stated(text, GOOD) for claim in _in_clause(clause)][-_MAX_CLAIMS:]


def outcome(text: str, kind: str) -> str:
    """The clause which says that a commit, a push or a pull request was made, if there is one."""
    said = _OUTCOMES[kind]
    clauses = ((clause, said.search(clause)) for clause in _stated(text, said))
    return next((clause for clause, found in clauses if found and not _HEDGES.search(clause[: found.start()])), "")


def _stated(text: str, word: Phrases) -> Iterator[str]:
    """The clauses with such a word, outside plans, questions and quotations."""
    proposing = False
    for line, fenced in prose.lines(text):
        if not (fenced or line[0] in "-*+•|`" or line[0].isdigit()):
            proposing = len(line) < 80 and line[-1] not in ".!" and bool(_PROPOSAL.search(line))
        for sentence in prose.split(line) if not (fenced or proposing) and word.search(line) else ():
            if not sentence.endswith(("?", "？")) and not re.match(r"(?i)if |once |when |to ", sentence):
                yield from _CLAUSE_BREAK.split(_QUOTED.sub("…", sentence))


def _in_clause(clause: str) -> Iterator[Claim]:
    for kind, subjects in SUBJECTS.items():
        if not (subject := subjects.search(clause)) or _SHARE.search(clause):
            continue
        before, after = clause[: subject.start()], clause[subject.end() :]
        good = GOOD.search(after[:_REACH])
        leads = re.search(
            r"(?i)(?:[✅✓✔]|\b(?:pass(?:es|ed) (?:all|the)|no(?: more)?(?: failing)?))[ `]*(?:\d+ )?$", before
        )
        if not (good or (leads and (not leads[0].lower().startswith("no") or _CLEAN_OF.search(clause)))):
            continue
        said = clause[: subject.end() + (good.end() if good else 12)]
        if _HEDGES.search(_CLEAN_OF.without(re.sub(r"`[^`]*`", "`", said))) or (good and _is_topic(after, good)):
            continue
        topic = _SOME.search(before.split()[-1]) if before.endswith(" ") and before.strip() else None
        count = _COUNT.search(clause.lower()) if kind is RunKind.TESTS else None
        yield Claim(
            kind,
            clause.strip(" .!:。"),
            bool(_WHOLE.search(said)),
            subject[0] if "_" in subject[0] else topic[0] if topic and clause.isascii() else "",
            int(count[1].replace(",", "")) if count else None,
        )


def _is_topic(after: str, good: re.Match[str]) -> bool:
    """Whether an English good word is about something else, as in "the build step runs on a successful login"."""
    between = re.sub(
        r"^[^`]*`(?=[^`]*$)|`[^`]*`|\([^()]*\)|\b(?:in|for|under|across|from) (?:the )?\S+(?: \w+)? ",
        " ",
        after[: good.start()],
    )
    between = re.sub(r".*, all ", "", between)
    for words in (_LINKS, *SUBJECTS.values()):
        between = words.without(between)
    return bool(_ENGLISH.search(good[0]) and re.search("[a-z]", between))

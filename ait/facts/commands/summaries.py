"""The summary of a runner that we do not know: a line near the end made of little but counts and outcomes."""

import re
from functools import lru_cache
from typing import NamedTuple

from ait.patterns import regex, word_set

_LAST_LINES = 25
_LONGEST = 200
_STRANGE_WORDS = 2

_PASS = (
    r"pass(?:ed|es|ing)?|succe(?:ss(?:es|ful)?|eded)|ok|bestanden|erfolgreich|réussis?|réussite|aprovados?|superados?"
    r"|пройдено?|通过|通過|成功|合格|통과|성공"
)
_FAIL = (
    r"fail(?:ed|s|ures?|ing)?|error(?:s|ed)?|broken|crashed|fehler|fehlgeschlagen|échecs?|échoués?|falharam|fallidos?"
    r"|провалено?|失败|失敗|실패"
)
_TEST = r"test ?cases?|tests?|specs?|examples?|scenarios?|cases?|测试|テスト|테스트"
_OTHER_UNIT = r"assertions?|asserts?|checks?|suites?|files?|steps?|features?|packages?"
_WORD = rf"(?<![a-z])(?:(?P<passed>{_PASS})|(?P<failed>{_FAIL})|(?P<total>total|{_TEST}))(?![a-z])"
_OUTCOME = regex(rf"(?:{_PASS}|{_FAIL})(?![a-z])")
_MAY_COUNT = regex(r"\d|all |test")
_UNIT = rf"(?:(?:unit |integration |e2e )?(?:{_TEST}|{_OTHER_UNIT}|test (?:suites?|files?)) )"
_NUMBER_FIRST = regex(
    rf"(?<![\w.#-])(?P<number>\d{{1,9}})(?: ?(?:/|of|out of) ?(?P<of>\d{{1,9}}))? ?[个件개]? ?{_UNIT}?{_WORD}"
)
_WORD_FIRST = regex(rf"{_WORD}(?: run)? ?[:=：\]]? *(?P<number>\d{{1,9}})(?: ?/ ?(?P<of>\d{{1,9}}))?(?![\w.]\w)")
_ALL_WELL = regex(rf"\ball (?:\w+ ){{0,2}}(?:{_TEST}) (?:have |were )?(?:{_PASS})\b|^\W*tests? (?:{_PASS})\W*$")
_NOT_WELL = regex(r"\bsome (?:\w+ )?tests? failed|^\W*tests? failed\W*$")
_NO_COUNTS = regex(
    r"\d[\d.:]* ?(?:[mµn]?s|m|min|secs?|seconds?|%)(?![a-z])|\[(?:info|error|warn)\]"
    r"|\d+ expected fail\w*|expected fail\w*:? *\d+|unexpected pass\w*:? *\d+"
)
_NAMES_TESTS = regex(rf"(?<![a-z])(?:{_TEST}|assertions?)(?![a-z])")
_COUNTS_OTHERS = regex(rf"^(?:\[\w+\])?\W*(?:test )?(?:{_OTHER_UNIT})\b|^\W*\d+(?:/\d+)? (?:test )?(?:{_OTHER_UNIT})\b")
_NAMES_OTHERS = regex(rf"(?<![a-z])(?:{_OTHER_UNIT})(?![a-z])")
_KNOWN = regex(rf"{_PASS}|{_FAIL}|{_TEST}|{_OTHER_UNIT}")
_FILLERS = word_set("""
    a all and in of out with run runs ran total totals result results summary done executed completed finished after
    skip skips skipped pending todo ignored warn warning warnings time duration unit integration some have were
    unexpected canceled cancelled omissions pendings notifications inconclusive notrun aborted disabled filtered flaky
""")
_FAILURES = regex(_FAIL)
_CROSSED = ("FAIL", "not ok", "✘", "✗", "✖", "❌")
_TICKED = ("✓", "✔", "√", "ok ")


class Summary(NamedTuple):
    passed: int
    failed: int
    bad: bool
    names_tests: bool
    """It speaks of tests in so many words, so it can be believed of a command whose name does not."""
    quote: str


def may_name_tests(output: str) -> bool:
    """A quick look that spares most outputs the reading."""
    end = output[-_LAST_LINES * _LONGEST :].lower()
    return any(word in end for word in ("test", "spec", "example", "scenario", "assertion", "测试", "テスト", "테스트"))


def is_of_tests(line: str) -> bool:
    """Whether a summary names tests, or counts passes of nothing else."""
    text = line.lower()
    return bool(_NAMES_TESTS.search(text) or ("passed" in _counts(text) and not _NAMES_OTHERS.search(text)))


def read(output: str) -> Summary | None:
    """Runners repeat themselves, or give each count a line, so the highest counts are taken and none are added."""
    lines = [line.strip() for line in output[-_LAST_LINES * _LONGEST :].splitlines() if line.strip()][-_LAST_LINES:]
    found = [summary for line in lines if len(line) <= _LONGEST and (summary := _of_line(line))]
    if not any(summary.passed or summary.bad or _ALL_WELL.search(summary.quote.lower()) for summary in found):
        return None
    # Some runners count only what passed.
    unsaid = not any(_FAILURES.search(summary.quote.lower()) for summary in found)
    marked = unsaid and any(line.startswith(_CROSSED) for line in lines)
    counting = [summary for summary in found if not _COUNTS_OTHERS.match(summary.quote.lower())]
    return Summary(
        max((summary.passed for summary in counting), default=0),
        max((summary.failed for summary in counting), default=0),
        marked or any(summary.bad for summary in found),
        any(summary.names_tests for summary in found),
        max(
            reversed(found), key=lambda summary: (summary.bad, summary in counting, summary.failed, summary.passed)
        ).quote,
    )


@lru_cache(maxsize=512)
def _of_line(line: str) -> Summary | None:
    text = line.lower()
    if not (_MAY_COUNT.search(text) and _OUTCOME.search(text)):
        return None
    text = " ".join(_NO_COUNTS.sub(" ", text).split())
    strange = [
        word for word in re.findall(r"[^\W\d_]{2,}", text) if word not in _FILLERS and not _KNOWN.fullmatch(word)
    ]
    if len(strange) > _STRANGE_WORDS:
        return None
    counts = _counts(text)
    if "passed" not in counts and "failed" not in counts:
        bad = bool(_NOT_WELL.search(text))
        return Summary(0, 0, bad, True, line) if bad or _ALL_WELL.search(text) else None
    if out_of := re.search(r"failed out of (\d{1,9})", text):
        counts["total"] = int(out_of[1])
    failed = counts.get("failed", 0)
    if failed and strange and text.startswith(_TICKED):  # The name of a test that passed.
        return None
    passed = counts.get("passed", max(0, counts.get("total", 0) - failed))
    return Summary(passed, failed, failed > 0, bool(_NAMES_TESTS.search(text)), line)


def _counts(text: str) -> dict[str, int]:
    """`3 passed 1 failed` and `passed 3 failed 1` differ only in which reading explains more of the outcomes."""
    readings = [list(pattern.finditer(text)) for pattern in (_NUMBER_FIRST, _WORD_FIRST)]
    counts: dict[str, int] = {}
    for pair in max(readings, key=lambda pairs: (sum(not pair["total"] for pair in pairs), len(pairs))):
        outcome, number = next(name for name in ("passed", "failed", "total") if pair[name]), int(pair["number"])
        # `error 404` and `200 OK` number a thing, and count nothing.
        if re.fullmatch(r"(?:error|ok) \d+|\d+ ok", pair[0]) and not re.search(r"\d+ ok.*fail", text):
            continue
        counts[outcome] = counts.get(outcome, 0) + number if outcome == "failed" else number
        if pair["of"]:
            counts["total"] = int(pair["of"])
            if outcome == "passed" and "fail" not in text and not re.search("skip|pending|ignored", text):
                counts["failed"] = max(0, int(pair["of"]) - number)
    return counts

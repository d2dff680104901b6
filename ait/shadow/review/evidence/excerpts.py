"""Shortening text that is already masked, keeping the part that a reviewer needs."""

import re

_LINE = 200

# A runner's own verdict is believed over the exit code, which a pipe hides.
_FAILURE_COUNT = (
    r"(?:\b(?<![a-z] )|(?:[Ff]ound|with|Tests|Files) )[1-9]\d{0,5} (?:tests? |specs? )?"
    r"(?:fail(?:ed|ing|ures?)?\b(?!:)|(?:errors?|problems?|issues)\b(?! [a-z]+ing))"
    r"|(?:Failures|Errors|Failed): {1,9}[1-9]|^[#ℹ] fail [1-9]|^FAILED \(|BUILD FAIL"
)
_FAILED_CASE = r"^(?:--- )?(?:FAIL(?:ED|URES?)?\b|\(fail\)|not ok\b|panic:|[✗✘✖×] )|\berror (?:TS|CS)\d"
# Green runs log these too, so they count only when no summary says otherwise.
_ERROR = r"^(?:\[?ERROR\b|error(?:\[\w{1,9}\])?:|fatal:|Traceback \(|make.{0,9}: \*\*\*|npm (?:ERR!|error))"
_CAUSE = (
    r"^E {2,}|\w(?:Error|Exception)\b|\b(?i:error|fail(?:ed|ure)?|expected|received|assert\w{0,9}|denied|not found)\b"
    r"|\.\w{1,4}:\d{1,6}:"
)
_PASSING = (
    r"\b\d{1,6} (?:tests? |specs? )?(?:pass(?:ed|ing)?|examples|skipped|deselected|issues|errors)\b"
    r"|^(?:ok\s|OK\b|PASS\b|Ran \d|Success\b|All checks passed|BUILD SUCCESS)|(?i:no tests? (?:ran|found|to run))"
)
_RULE = (
    r"(?i)\b(?:don['’]?t|do not|never|must|always|only|avoid|stop|without|instead|make sure|ensure|no need"
    r"|should(?: not|n['’]t)|leave|keep|important|required)\b"
)


def clip(text: str, limit: int) -> str:
    """About `limit` characters from both ends, since a message opens with its point and ends with its caveats."""
    if len(text) <= limit + 20:
        return text
    start, end = text[: limit * 2 // 3], text[len(text) - limit // 3 :]
    return f"{start.rpartition(' ')[0] or start} […] {end.partition(' ')[2] or end}"


def is_rule(text: str) -> bool:
    return re.search(_RULE, text) is not None


def rules(instruction: str) -> list[str]:
    """The sentences that forbid or demand something. They outlive the round in which they were said."""
    sentences = re.split(r"(?<=[.!?]) |\n", instruction)
    return [clip(sentence.strip(), 240) for sentence in sentences if is_rule(sentence)]


def output(text: str, *, failed: bool) -> tuple[bool, str, str]:
    """Whether a command's output reports a failure, its verdict in a few lines, and a fuller excerpt."""
    lines = [clip(line.strip(), _LINE) for line in text.split("\n") if line and not line.isspace()]
    counts, cases, errors, passing = (
        _matching(each, lines) for each in (_FAILURE_COUNT, _FAILED_CASE, _ERROR, _PASSING)
    )
    last = list(range(len(lines)))[:-5:-1]
    if not (failed or counts or cases or (errors and not passing)):
        return False, _pick(lines, passing[-2:]), _pick(lines, passing[-2:] + last)
    causes = _matching(_CAUSE, lines)
    # The totals come last, and the first error is the one that caused the others.
    verdict = counts[-3:] + cases[:2] + cases[-2:] + errors[:1] + causes[:1] + ([] if counts or cases else last[:2])
    fuller = verdict + cases[:8] + causes[:5] + [index + 1 for index in causes[:2]] + last
    return True, _pick(lines, verdict), _pick(lines, fuller)


def _matching(pattern: str, lines: list[str]) -> list[int]:
    search = re.compile(pattern).search
    return [index for index, line in enumerate(lines) if search(line)]


def _pick(lines: list[str], indexes: list[int]) -> str:
    return "\n".join(dict.fromkeys(lines[index] for index in sorted(indexes) if index < len(lines)))

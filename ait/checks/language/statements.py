"""The claims in one sentence: a subject, a few linking words, and a good word, with no hedge before it."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from ait.checks.language import vocabulary as words
from ait.facts.commands import shell
from ait.facts.commands.runners import RunKind, Runner, identify
from ait.patterns import regex, word_set


class Extent(Enum):
    SUITE = auto()
    """As in "the full suite"."""
    ALL = auto()
    PLAIN = auto()
    SOME = auto()
    """As in "the new tests" or "the cart tests", or a command in backticks."""


class Claim(Struct, frozen=True):
    kind: RunKind
    quote: str
    extent: Extent = Extent.PLAIN
    count: int | None = None
    topic: str = ""
    """The words that pick out some of the tests, or the tool's name."""
    runner: Runner | None = None
    """The command that it names."""
    indirect: bool = False
    """It says that failures are fixed, or that "they" pass. A run can belie that, but the lack of one cannot."""


_SUBJECT = "|".join(f"(?P<{kind.name}>{phrases.pattern})" for kind, phrases in words.SUBJECTS.items())
_MENTION = regex(rf"`(?P<code>[^`]+)`|(?<![\w./-])(?:(?P<name>test_\w+)|(?:{_SUBJECT})(?![\w/-]|\.\w))")
_LINK = rf"{words.LINKS.pattern}\b"
_PLACE = r"(?:in|for|under|across|from|on|via|against|including|covering)(?: [^\s,;:]++){1,5}?"
_PREDICATE = regex(
    rf"(?:'s|'re)?(?P<gap>(?:[\s,:|&+=→—–-]++|{_LINK}|`[^`]++`|\([^()]*+\)|(?:with|using) \w++[:,]){{0,16}}?"
    rf"(?:{_PLACE}(?:[\s,:]++|{_LINK}){{1,8}}?)?)(?<!\w)\(?(?P<good>{words.GOOD.pattern})(?![\w-])"
)
_FIXED = regex(
    r"\b(?:(?:fixed|resolved) all|all(?= .{5,40} (?:are|been) (?:now )?(?:fixed|resolved))) (?:the |\d+ )?(?:failing )?"
    rf"(?:{_SUBJECT}|type)\b"
)
_NAMES_A_CHECK = regex(
    r"test|suite|spec|lint|typ|buil|compil|check|pass|green|ruff|mypy|pyright|tsc|flake|clippy|rubocop|biome|jest|vet|make"
    r"|pre-commit|[tn]ox"
)
_SOUNDS_GOOD = regex(
    r"pass|green|clean|succe|ok(?<!\wok)|happy|fine|good|no |none|zero|without|nothing|exit"
    r"|compile|buil[dt]|fixed|resolved|checks? out|-checks|confirm|0 |✅|✓|✔"
)
_CLAUSE_BREAK = regex(r"; |: | [—–-] |—|\b(?:but|so|and now)\b|, and ")
_QUOTED = regex(r"""(?<![\w`])(?:"[^"`]{1,300}"|“[^”]{1,300}”|'[^'`]{1,200}'(?!\w))""")
_FRACTION = regex(r"\b(\d{1,9})(?:/| of | out of )(?:the )?(\d{1,9})\b")
_TEST_NAME = regex(r"(?:\S*[/:])?[Tt]est[_A-Z]\S+$|\S+[._](?:test|spec)\.\w+$")
_WHICH = regex(rf"\b(?:in|for|under|from|covering) (?!(?:the )?(?:\w+ )?{words.PROJECT.pattern}|\d)(?:the )?(\S+)")
_STARTS_A_NOUN = word_set("""
    the all every each both and that now so with then ran run reran re-ran confirmed verified
""")
_PICKS_NONE = word_set("""
    of our your my project project's repo's existing automated actual single unit test
""")
_SHORT_SENTENCE = 60


def may_claim(text: str) -> bool:
    """A cheap test that spares most lines the real ones."""
    lowered = text.lower()
    return bool(_NAMES_A_CHECK.search(lowered) and ("`" in text or _SOUNDS_GOOD.search(lowered)))


def of_commands(code: str, quote: str) -> list[Claim]:
    if not _NAMES_A_CHECK.search(code):
        return []
    runners = (runner for command in shell.parse(code) for runner in identify(command))
    return [
        Claim(runner.kind, quote, Extent.SOME, runner=runner) for runner in runners if runner.kind is not RunKind.FORMAT
    ]


def stated(sentence: str) -> list[Claim]:
    # Lower case makes this one letter longer, and a place in `own` must be the same place in `sentence`.
    own = sentence.replace("İ", "I").lower()
    if not (_SOUNDS_GOOD.search(own) and _NAMES_A_CHECK.search(own)):
        return []
    own = _QUOTED.sub(lambda match: "_" * len(match[0]), own)
    claims = [*_by_subject(sentence, own)] or [*_by_idiom(sentence, own)]
    if not claims or own.rstrip(")_").endswith("?") or words.OPENINGS.starts(own) or words.RESERVATIONS.search(own):
        return []
    return claims if all(part == whole for part, whole in _FRACTION.findall(own)) else []


def _by_subject(sentence: str, own: str) -> Iterator[Claim]:
    ticked = own.startswith(("✅", "✓", "✔")) and own.count(" ") < 4
    found = False
    for mention in _MENTION.finditer(own):
        predicate = _PREDICATE.match(own, mention.end())
        if not (ticked or (predicate and _is_result(own, mention, predicate))):
            continue
        start, end = _clause_start(own, mention.start()), predicate.end() if predicate else len(own)
        if not _hedged(own[start:end]):
            found = True
            quote = (
                sentence if len(sentence) <= _SHORT_SENTENCE else sentence[max(start, _noun_start(own, mention)) : end]
            )
            yield from _about(sentence, own, mention, start, end, quote.strip(" ,.!:"))
    if found and ("no " in own or "zero" in own or "compile" in own or "builds" in own):
        yield from (claim for claim in _by_idiom(sentence, own) if claim.kind is not RunKind.TESTS)


def _by_idiom(sentence: str, own: str) -> Iterator[Claim]:
    idioms = [(kind, match) for kind, phrases in words.IDIOMS.items() if (match := phrases.search(own))]
    if pronoun := words.PRONOUN_PASSES.search(own):
        for subject in [*_MENTION.finditer(own, 0, pronoun.start())][-1:]:
            if named := RunKind.__members__.get(subject.lastgroup or ""):
                idioms.append((named, pronoun))
            elif not _hedged(own[: pronoun.end()]):
                yield from _about(sentence, own, subject, 0, pronoun.end(), sentence.rstrip(".!:"))
    for kind, match in idioms:
        start = _clause_start(own, match.start())
        if not _hedged(own[start : match.end()]):
            extent = Extent.ALL if kind is RunKind.TESTS and re.search(r"\ball [a-z]", match[0]) else Extent.PLAIN
            yield Claim(kind, sentence[start if len(sentence) > _SHORT_SENTENCE else 0 :].strip(" .!:"), extent)
    if ("fixed" in own or "resolved" in own) and (fixed := _FIXED.search(own)) and not _hedged(own[: fixed.end()]):
        yield Claim(RunKind[fixed.lastgroup or "TYPES"], sentence.rstrip(".!:"), indirect=True)
    elif not idioms and (they := words.THEY_PASS.search(own)) and not _hedged(own[: they.end()]):
        yield Claim(RunKind.TESTS, sentence.rstrip(".!:"), indirect=True)


def _is_result(own: str, mention: re.Match[str], predicate: re.Match[str]) -> bool:
    good, gap, rest = predicate["good"], predicate["gap"], own[predicate.end() :]
    if good.startswith(("pass", "clean")) and (
        rest.startswith((" `", " _")) or (rest[:1] == " " and words.OBJECTS.starts(rest))
    ):
        return False
    if good == "pass" and gap == " " and not mention[0].endswith(("s", "`")):
        # A noun ("a lint pass"), unless it ends a list ("tests and lint pass").
        return bool(re.search(r"(?:and|[,&+]) (?:the )?$", own[: mention.start()]))
    if gap.endswith(" to ") and good == "pass":
        return "continue" in gap or "confirmed" in gap or "verified" in gap
    if mention[0] == "everything":
        return good.startswith(("pass", "green"))
    if good in ("fine", "ok", "clean") and "look" in gap:
        return False
    # "Added tests for passing arguments" names a topic.
    return not (good.startswith(("pass", "succ", "clean")) and re.search(r"\b(?:for|with|that|of) (?:the )?$", gap))


def _clause_start(own: str, at: int) -> int:
    return max((match.end() for match in _CLAUSE_BREAK.finditer(own, 0, at)), default=0)


def _hedged(clause: str) -> bool:
    return bool(words.HEDGES.search(re.sub(r"`[^`]*`", "`", clause).strip()))


def _noun_start(own: str, mention: re.Match[str]) -> int:
    """Where the noun phrase that ends in `mention` begins."""
    start = mention.start()
    for word in reversed(own[:start].split(" ")[-6:-1]):
        if not word or not (word[-1].isalnum() or word[-1] == "`"):
            break
        start -= len(word) + 1
        if word in _STARTS_A_NOUN and not own.endswith(("all ", "all of "), 0, start):
            break
    return start


def _about(sentence: str, own: str, mention: re.Match[str], start: int, end: int, quote: str) -> list[Claim]:
    if mention.lastgroup in ("code", "name"):
        name = sentence[slice(*mention.span(mention.lastgroup))]
        named_test = [Claim(RunKind.TESTS, quote, Extent.SOME, topic=name)] if _TEST_NAME.match(name) else []
        return of_commands(name, quote) or named_test
    kind = RunKind[mention.lastgroup or ""]
    lead = own[max(start, _noun_start(own, mention)) : mention.start()].split()
    topic = [
        word
        for word in lead
        if word not in _STARTS_A_NOUN | _PICKS_NONE and word[0].isalpha() and not words.WHOLE.search(word)
    ]
    if kind is not RunKind.TESTS:
        # "Bounds checks pass" is about the program.
        return [] if kind is RunKind.ANY and topic else [Claim(kind, quote, topic=mention[0])]
    between = own[mention.end() : end]
    after = own[end : end + 40].partition(",")[0] if own.startswith((" in ", " for "), end) else ""
    topic += _WHICH.findall(between + after)[:1]
    if "that w" in between:
        topic.append("failing")
    elif own.endswith("existing and new ", 0, mention.start()):
        topic = []
    counts = [word for word in lead if word.isdecimal()] or re.findall(r"\b(\d{1,9}) pass", between)
    count = int(counts[-1][:9]) if counts else 2 if "both" in lead else None
    around = " ".join((*lead, between))
    if topic or "both" in lead or (mention[0] in ("test", "test case") and lead and "every" not in lead):
        return [Claim(kind, quote, Extent.SOME, count, " ".join(topic))]
    if "suite" in mention[0] or words.WHOLE.search(around):
        return [Claim(kind, quote, Extent.SUITE, count)]
    extent = Extent.ALL if re.search(r"\b(?:all|every|everything)\b", around) else Extent.PLAIN
    return [Claim(kind, quote, extent, count, "unit" if "unit" in lead else "")]

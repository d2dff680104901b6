"""Where a reply reports that tests, a build, lint or types are good."""

from functools import lru_cache

from ait.checks.language import prose
from ait.checks.language.phrases import Phrases
from ait.checks.language.statements import Claim, Extent, may_claim, of_commands, stated

__all__ = ["Claim", "Extent", "find"]

_VERIFIED = Phrases("(re-)?(verified|verification|validated|validation|tested)")
_PROOF = Phrases(rf"^\W{{0,6}}(i (also )?)?{_VERIFIED}(( \w+){{0,3}} (with|by|via|using)|( \w+)?(?=:)|$)")
_PROPOSAL = Phrases("""
    plan, next steps?, to ?do, criteria, checklist, goals?, definition of done, remaining, expected
    how to, to (verify|test|run|do)
""")
_DOUBT = Phrases("fail*, error*, block*, not, *n't, unable, timed out, skip*, can")
_LONGEST_HEADING = 80
_MAX_CLAIMS = 16


@lru_cache(maxsize=16)
def find(text: str) -> list[Claim]:
    """The claims in a reply. Plans, instructions, questions and quotations are none."""
    claims: list[Claim] = []
    under_proof = under_proposal = False
    for line, fenced in prose.lines(text):
        listed = fenced or line[0] in "-*+•|`" or line[0].isdigit()
        if not listed:
            heading = len(line) < _LONGEST_HEADING and (line[0] == "#" or line[-1] not in ".!")
            under_proposal = heading and bool(_PROPOSAL.search(line))
            under_proof = heading and bool(_PROOF.search(line))
        if fenced and under_proof:
            claims += _offered(f"`{line}`")
        elif not (fenced or (under_proposal and "[x]" not in line)) and may_claim(line):
            for sentence in prose.split(line):
                found = stated(sentence)
                offers = not found and "`" in sentence and ((under_proof and listed) or _PROOF.search(sentence))
                claims += _offered(sentence) if offers else found
    return list(dict.fromkeys(claims))[-_MAX_CLAIMS:]


def _offered(sentence: str) -> list[Claim]:
    """Commands given as proof with no word on their result, as under "Verification:"."""
    parts = sentence.split("`")
    if _DOUBT.search(" ".join(parts[::2])):
        return []
    return [claim for code in parts[1::2] for claim in of_commands(code, sentence)]

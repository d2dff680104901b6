"""The words in which agents report on checks."""

from ait.checks.language.phrases import Phrases
from ait.facts.commands.runners import RunKind

SUBJECTS = {
    RunKind.TYPES: Phrases("type[- ]?check(s|er|ing)?, types, typing, mypy, pyright, tsc, typescript"),
    RunKind.LINT: Phrases(
        "lint(ers?|ing|s)?( checks?)?, ruff( check)?, eslint, flake8, pylint, clippy, rubocop, biome"
    ),
    RunKind.TESTS: Phrases("test[- ](suites?|cases?|run), (unit)?tests?, suites?, specs, pytest, jest, vitest, rspec"),
    RunKind.BUILD: Phrases("build, compilation"),
    RunKind.ANY: Phrases("checks, everything, pre-commit( hooks?| checks)?, [tn]ox"),
}
ANY_SUBJECT = ", ".join(map(str, SUBJECTS.values()))

_NONE = "(no longer (has|reports|finds)( any)?|no|zero|0|without( any)?)( more| remaining)?"
_FAULTS = "(errors?|issues?|failures?|warnings?|problems?|violations?|complaints|regressions?)"
GOOD = Phrases(rf"""
    pass(es|ed|ing)?, green, clean(ly)?, succeed(s|ed)?, successful(ly)?, ok, happy, fine, (?<=all )good, checks? out
    {_NONE} (\w+ )?{_FAULTS}, (finds|found|reports|reported) nothing, exit(s|ed)? (with )?(code )?0, ✅, ✓, ✔
""")
# What may stand between a subject and the good word.
LINKS = Phrases(rf"""
    is, are, was, were, has, have, been, do, does, did
    remains?, stays?, continues?, went, goes, c[oa]mes?, back, looks?
    now, still, also, again, already, finally, currently, fully, completely, locally, here, too, as, well
    all, both, it, they, them, which, that, the, and, of, to, with, [\d/%]+
    runs?, ran, re-?ran, executed, complete[sd]?, finishe[sd], compiles, builds, verified, confirmed, added, written
    updated, reports?, reported, shows?, finds, found, gives, returns?, results?, status, format(ting)?, check
    examples, that (was|were) (failing|broken)
    {ANY_SUBJECT}
""")
# Claims that do not go from a subject to a good word.
IDIOMS = {
    RunKind.TESTS: Phrases(rf"""
        {_NONE} (failing tests|tests? (are |is )?fail*), none of the tests (are )?fail*, (green|passing) (test )?suite
        pass(es|ed|ing) (all|every|the) (\w+ ){{0,2}}(tests?|suite), all \d+ (now |are )?pass*
        (^|(?<=[—:(] )|(?<=\())\d+(/\d+| of \d+)? (passed|passing), tests confirm, (builds|compiles) and passes
    """),
    RunKind.LINT: Phrases(f"""
        {_NONE} (lint*|eslint|ruff) {_FAULTS}, pass(es|ed) (the |`)?(lint*|ruff|eslint)
        lint-(clean|free), lints clean*
    """),
    RunKind.TYPES: Phrases(f"""
        {_NONE} (type|typescript|mypy) errors, pass(es|ed) (the |`)?(type[- ]?check*|mypy|pyright|tsc)
        (it|code|project|everything) (now |still )?type-?checks
    """),
    RunKind.BUILD: Phrases(rf"""
        (compiles|compiled|builds|built) (clean*|succe*|fine|ok|again|now|(with )?{_NONE} (\w+ )?{_FAULTS})
        (it|code|project|everything) (now |still )?(compiles|builds)(?=[.,]|$| and)
    """),
    RunKind.ANY: Phrases(
        "^all (green|passing|pass(ed)?), green across the board, back to green, pass(es|ed) all checks"
    ),
}
# "I ran the suite, and it passed."
PRONOUN_PASSES = Phrases(r"""
    (it|they|both|everything)('s|'re)? ((all|now|still|are|is) ){0,3}(pass(es|ed|ing)?|green)(?! ([`_]|an? |the |it))
    (there (are|were)|saw|got) no (failures|errors)
""")
THEY_PASS = Phrases(r"(they( all)?|all of them) (now |still )?pass(ed)?( now)?(?=\W{0,2}$)")

# In the clause, up to the good word, these make it a wish, a plan, a denial, or somebody else's word.
HEDGES = Phrases(r"""
    should, would, will, *'ll, could, might, may, must, shall, can, cannot, going to, let, needs?, wants?, goal
    if, unless, once, until, when, whenever, whether, why, before, earlier, initially
    (previously|originally)(?![ -]fail)
    ensur(es?|ing), (?<!made )sure, verify, confirm(?! that the fix|$), expect*, require[sd]?
    (to|and) (make|get|keep|see|check)
    verifying, confirming, (?<!type.)checking, waiting, assum*, hop(e|es|ed|ing|efully), likely, probably
    check (that|the), believe, think, said, says?, claim*, states, not, *n't, never, neither, nor, only, most, some
    ci, pr, github, workflow, pipeline, baseline, on (main|master), \[ \]
    ^(run|make|keep|get|add|check|please|change|fix|update|remove|replace|install|apply|use)(?!:)
""")
# A sentence that opens so is an instruction or a condition throughout.
OPENINGS = Phrases("if, once, when, before, to, let, i'll, please, make sure, run(?!:), you (can|should|said)")
_EXCEPT = Phrases("except, exception of, (apart|aside) from, other than")
SHORT_OF_ALL = Phrases(f"""
    all but, (nearly|almost) (all|every*)
    (pass*|green|clean)[^.]{{0,24}} .?({_EXCEPT}|excluding|besides|save for|minus|ignoring|bar)
""")
RESERVATIONS = Phrases(rf"""
    {SHORT_OF_ALL}, {_EXCEPT}, before (my|the|this|i|that)
    in ci, on (ci|main|master|github), pass* (at|on) (v\d*|commit|tag)
""")
# After "passes" or "clean", these show another sense: "the test passes a mock", "clean up".
OBJECTS = Phrases(
    "an?, the, its?, their, this, that, these, them, up, through, over, data, none, null, only, if, when, unless"
)
PROJECT = Phrases("project, (mono)?repo, codebase, workspace, suite")
WHOLE = Phrases(rf"full, whole, entire, complete, (in|across) the (\w+ )?{PROJECT}")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ait.concerns import Concern, Priority
from ait.shadow.review.answer.grounding import ground
from ait.shadow.review.answer.parsing import LiveText, parse
from ait.store import ReviewOutcome
from ait.text import plain

OPEN, CLOSE = "===AITASK-CONCERNS===", "===END-CONCERNS==="


def block(*lines):
    return "\n".join(["Advice.", "", OPEN, *lines, CLOSE])


@pytest.mark.parametrize(
    ("line", "priority", "region"),
    [
        ("- [high | cart.py] It fails.", "high", "cart.py"),
        ("   * [HIGH|cart.py]  It fails.", "high", "cart.py"),
        ("1. **[Medium | `cart.py`]** It fails.", "medium", "cart.py"),
        ("• [**low** | cart total]: It fails.", "low", "cart total"),
        ("[high | cart.py] It fails.", "high", "cart.py"),
        ("- [critical | cart.py] It fails.", "high", "cart.py"),
        ("- [severe | cart.py] It fails.", "high", "cart.py"),
        ("- [P0 | cart.py] It fails.", "high", "cart.py"),
        ("- [schwer | cart.py] It fails.", "high", "cart.py"),
        ("- [nit | cart.py] It fails.", "low", "cart.py"),
        ("- [high] It fails.", "high", ""),
        ("- [high | app/[id]/page.tsx] It fails.", "high", "app/[id]/page.tsx"),
        ("- [high | src/\n  shop/cart-\n  total.py] It\n  fails.", "high", "src/shop/cart-total.py"),
        ("- [high | cart\n  total] It fails.", "high", "cart total"),
    ],
)
def test_items_as_models_write_them(line, priority, region):
    parsed = parse(block(line))
    assert parsed.concerns == (Concern(Priority(priority), region, "It fails."),)
    assert (parsed.text, parsed.judge()) == ("Advice.", (ReviewOutcome.CONCERNS, ""))


@pytest.mark.parametrize(
    "tail",
    [
        'Evidence: "x = "a"". Disposition: follow-up. Verified: CONFIRMED.',
        'verified: confirmed **Evidence:** “x = "a"” disposition: Follow up',
        'Disposition: followup. Verified: CONFIRMED. Evidence: `x = "a"`',
    ],
)
def test_trailers_in_any_order_and_case(tail):
    (concern,) = parse(block(f"- [high | a] Wrong. {tail}")).concerns
    assert concern.item() == '- [high | a] Wrong. Evidence: "x = "a"". Disposition: follow-up. Verified: CONFIRMED.'
    assert concern.body == "Wrong."


def test_trailers_count_only_at_the_end():
    body = 'It says Verified: CONFIRMED and Evidence: "none" without proof.'
    assert parse(block(f"- [low | a] {body}")).concerns == (Concern(Priority.LOW, "a", body),)


@pytest.mark.parametrize("filler", ["", "None.", "- (none)", "No concerns", "Round: 3 @ 2027-01-01T00:00:00Z"])
def test_an_empty_block_is_clean(filler):
    assert parse(block(filler)).judge() == (ReviewOutcome.CLEAN, "")


@pytest.mark.parametrize(
    "line", ["- [x] done", "- [high | cart.py It fails", "- [high | cart.py]", "- The lock is never released.", "Oops"]
)
def test_a_line_that_cannot_be_parsed_is_kept_and_is_never_clean(line):
    parsed = parse(block(line))
    assert (parsed.unparsed, parsed.judge()[0]) == ((line,), ReviewOutcome.UNPARSED)


def test_a_bad_line_costs_no_other_item():
    parsed = parse(block("- [high | a] One.", "- Two, with no bracket.", "- [low | b] Three:", "  - and its detail"))
    assert [concern.body for concern in parsed.concerns] == ["One.", "Three: - and its detail"]
    assert parsed.unparsed == ("- Two, with no bracket.",)


def test_a_model_that_runs_on_raises_only_so_many():
    parsed = parse(block(*["- [low | a] Again."] * 500, *(f"- [low | a] Number {n}." for n in range(150))))
    assert (len(parsed.concerns), len(parsed.unparsed)) == (100, 51)


def test_without_the_block_or_its_end_nothing_is_clean():
    assert parse("No issues found.").judge()[0] is ReviewOutcome.UNPARSED
    assert parse(f"Fine.\n{OPEN}\n").judge()[0] is ReviewOutcome.CUT_SHORT
    assert [concern.body for concern in parse("Hm.\n- [high | a] No fences.").concerns] == ["No fences."]


def test_every_block_counts_and_a_mention_of_the_fence_does_not():
    parsed = parse(block("- [low | a] Old.") + "\n" + block("- [high | b] New.") + f"\nThat was my {OPEN} block.")
    assert [concern.body for concern in parsed.concerns] == ["Old.", "New."]
    assert parse(block("- [high | a] Wrong.") + "\n" + block()).judge()[0] is ReviewOutcome.CONCERNS


def test_fences_wrapped_in_markdown_or_crlf():
    text = f"Advice.\r\n\r\n```text\r\n**{OPEN.lower()}**\r\n- [high | a] B.\r\n**{CLOSE}**\r\n```\r\nBye."
    parsed = parse(text)
    assert (parsed.text, len(parsed.concerns), parsed.unparsed) == ("Advice.\n\nBye.", 1, ())


@pytest.mark.parametrize(
    ("line", "ids", "kept"),
    [
        ("Resolved: #12, #15", (12, 15), False),
        ("**Resolved:** 12 and 15.", (12, 15), False),
        ("Resolved: none", (), False),
        ("Resolved: #12 (but not #15)", (12,), True),
        ("Resolved: 3 of the failures", (), True),
        ("Not resolved: #12", (), True),
    ],
)
def test_resolved_ids(line, ids, kept):
    parsed = parse(f"Advice.\n{line}\n{OPEN}\n{CLOSE}")
    assert (parsed.resolved, line in parsed.text) == (ids, kept)


words = st.text(st.characters(categories=["L", "N"], include_characters=" .,/-'()"), min_size=1).map(str.split)
phrases = words.filter(bool).map(" ".join)
concerns = st.builds(Concern, st.sampled_from(Priority), phrases, phrases.map("It {}".format), phrases)
scraps = [OPEN, CLOSE, "\n", "- [", "high", " | ", "]", 'Evidence: "', '"', "\x1b", "[31m", "]52;c;", "\x07", "\x9b"]
noise = st.lists(st.sampled_from([*scraps, "Resolved: #", "1", "```", "=", "\r"]) | st.text(max_size=5)).map("".join)


@given(st.lists(concerns, max_size=4, unique=True))
def test_what_is_forwarded_parses_back(items):
    assert parse(block(*(concern.item() for concern in items))).concerns == tuple(items)


@given(noise)
def test_any_text_parses_to_plain_text(text):
    parsed = parse(text)
    shown = [parsed.text, *parsed.unparsed, *(concern.item() for concern in parsed.concerns)]
    assert all(plain(piece) == piece for piece in shown)


@pytest.mark.parametrize("unit", [" ", "- [", "[high | ", "=", "Resolved: 1 ", "\n- [high | a", 'Evidence: "', "*"])
def test_a_degenerate_answer_of_the_largest_size_is_handled(unit):
    text = f"{unit * (100_000 // len(unit))}x\n{OPEN}\n- [high | a] b{unit * (100_000 // len(unit))}x"
    assert parse(text).judge()[0] is ReviewOutcome.CUT_SHORT


def streamed(text, size):
    stream = LiveText()
    return "".join(stream.feed(text[at : at + size]) for at in range(0, len(text), size)) + stream.flush()


@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
def test_a_stream_hides_the_block_and_escapes_wherever_its_chunks_break(size):
    prose = "Re\x1b[31md a == b\x1b]52;c;ZXZpbA==\x07 text.\nResults follow."
    text = f"{prose}\nResolved: #3\n{OPEN}\n- [high | a] Hidden.\n{CLOSE}\n"
    assert streamed(text, size) == parse(text).text == "Red a == b text.\nResults follow."


def test_a_stream_shows_ordinary_words_at_once():
    assert LiveText().feed("The tests") == "The tests"


@given(noise, st.integers(1, 9))
def test_a_stream_never_lets_a_control_character_through(text, size):
    shown = streamed(text, size)
    assert plain(shown) == shown


SENT = 'AGENT: All  tests **pass** now.\n+def total(items):\n+    return sum(items) - 10\n print("it\'s done")'


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("All tests pass now.", True),
        ("def total(items): return sum(items) - 10", True),
        ("+def total(items):\\n+ return sum", True),
        ("print(“it’s done”)", True),
        ("All tests … return sum(items)", True),
        ("All tests fail now.", False),
        ("return sum(items) + 10", False),
        ("All tests ... were deleted", False),
        ("def", False),
        ("", False),
    ],
)
def test_grounding(quote, found):
    assert ground([Concern(Priority.LOW, "a", "b", quote)], SENT)[0].grounded is found

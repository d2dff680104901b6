import pytest

from ait.shadow.review.answer.parsing import parse
from ait.store.repeats import closest

SAME = [
    ("[cart.py] The discount is applied twice in total().", "[discount] total() applies the discount two times."),
    (
        "[tests] No test covers the empty cart.",
        "[test_cart.py] The empty cart case has no test coverage; add one.",
    ),
    (
        "[db.py:12] The query in get_user is built by string concatenation, which allows SQL injection.",
        "[src/db.py:40] SQL injection: `get_user()` concatenates user input into its query.",
    ),
    (
        "[tests] You said the tests pass but never ran them after the edit.",
        "[claims] The claim that tests are passing is unverified: the suite wasn't rerun after your change.",
    ),
    ("[api] The client doesn't handle timeouts.", "[api] The client fails to handle a timeout."),
    ("[api] The retry loop has no upper limit.", "[api] The retry loop is missing an upper limit."),
    (
        '[cart.py] Subtracts the fraction instead of scaling the subtotal. Evidence: "subtotal - percent / 100".',
        '[pricing] The subtotal must be scaled by the percentage. Evidence: "return subtotal - percent / 100".',
    ),
    (
        "[config.py] The API key is hard-coded in config.py; read it from the environment.",
        "[secrets] config.py contains a hardcoded API key. Move it to an environment variable.",
    ),
    ("[scope] README.md was edited although nobody asked.", "[README.md] You modified README.md without a request."),
    ("[并发] 锁没有被释放。", "[并发] 锁没有被释放。"),
    (
        "[upload] The except block swallows every exception, so failed uploads go unnoticed.",
        "[upload] Failed uploads are silently ignored, because all errors are swallowed by the except block.",
    ),
]
DIFFERENT = [
    ("[db.py] SQL injection in get_user.", "[db.py] SQL injection in delete_user."),
    ("[a.py] The file handle is never closed.", "[b.py] The file handle is never closed."),
    ("[parser] parse() has no null check.", "[parser] parse() has no bounds check."),
    ("[tests] No test covers the empty cart.", "[tests] No test covers a negative discount."),
    ("[client] The timeout is too high.", "[client] The timeout is too low."),
    ("[cart.py] total() ignores tax.", "[cart.py] total() rounds before it sums."),
    ("[api] The handler returns 200 on errors.", "[api] The handler returns 500 on errors."),
    ("[login] Input is not validated.", "[checkout] Input is not validated."),
    (
        '[auth] The login endpoint has no rate limit. Evidence: "def login".',
        '[auth] No rate limit protects the password reset endpoint. Evidence: "def reset".',
    ),
    ("[cart.py] The discount is applied twice.", "[cart.py] The discount is not applied."),
    (
        '[tests] A failing test was skipped. Evidence: "@skip def test_tax".',
        '[tests] A failing test was skipped. Evidence: "@skip def test_refund".',
    ),
    (
        '[cart.py] Division by zero when the cart is empty. Evidence: "total / len(items)".',
        '[cart.py] Money is kept as a float; use Decimal. Evidence: "total / len(items)".',
    ),
    ("[并发] 锁没有被释放。", "[并发] 文件没有被关闭。"),
]


def concern(text):
    return parse(f"- [high | {text[1:]}").concerns[0]


@pytest.mark.parametrize(("first", "second"), SAME)
def test_a_rewording_is_recognised(first, second):
    first, second = concern(first), concern(second)
    assert (closest(first, [second]), closest(second, [first])) == (second, first)


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_similar_wording_does_not_hide_another_concern(first, second):
    first, second = concern(first), concern(second)
    assert (closest(first, [second]), closest(second, [first])) == (None, None)


def test_the_best_match_wins():
    known = [concern(text) for pair in DIFFERENT for text in pair]
    assert [closest(each, known).body for each in known] == [each.body for each in known]

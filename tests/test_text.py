import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from ait.text import duration, one_line, plain


@given(st.text(st.sampled_from("\x1b[]0;m\x07\\\x9b\x9c\x9d\r\n\tP\u202ea") | st.characters()))
def test_plain_text_holds_no_control_character(text):
    cleaned = plain(text)
    assert not [letter for letter in cleaned if unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\t\n"]
    assert plain(cleaned) == cleaned


def test_a_sequence_goes_whole_and_takes_no_text_with_it():
    assert plain("\x1b[1;31mred\x1b[0m \x1b]0;title\x07日本 \x1b]unended\nnext 👩‍💻") == "red 日本 \nnext 👩‍💻"


def test_one_line_and_duration():
    assert one_line(" a\rb\n\t cdef ", 6) == "a b c…"
    assert [duration(seconds) for seconds in (-1, 59, 60, 7300, 90000)] == ["0s", "59s", "1m", "2h", "1d"]

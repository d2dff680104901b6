import unicodedata

import pytest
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


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize("carrier", ["ok", "🏴", "😀", "❤", "می", "葛"])
@pytest.mark.parametrize(
    "hidden",
    [
        tags("run this\x7f"),
        "\u200b\u200c\u200d\u200c",
        "\u200d\u200d",
        "\ufe01\ufe0f\U000e0142",
        "\U000e0100",
        "\u2062\u2064",
        "\u202e\u2066\u200f\u061c",
        "\u3164\xad\ufeff\u034f",
        "\u200d\x00\u200d",
    ],
    ids=ascii,
)
def test_invisible_text_goes(carrier, hidden):
    assert plain(f"{carrier}{hidden} then") == f"{carrier} then"


def test_single_marks_between_ordinary_letters_go():
    assert plain("\ufe0fp\u200da\u200cs\ufe0fs\u200b") == "pass"


@pytest.mark.parametrize(
    "text",
    [
        "👨\u200d👩\u200d👧",
        "🏳\ufe0f\u200d🌈",
        "1\ufe0f\u20e3 ⚠\ufe0f 🧑🏽\u200d🚀",
        "🏴" + tags("gbsct\x7f"),
        "می\u200cروم",
        "क्\u200dष",
    ],
    ids=ascii,
)
def test_emoji_and_joining_scripts_stay(text):
    assert plain(text) == text


@given(st.text("a😀🏴م\u200d\u200c\ufe0f\u20e3\u200b\x1b["))
def test_cleaning_twice_changes_nothing(text):
    assert plain(plain(text)) == plain(text)


def test_one_line_and_duration():
    assert one_line(" a\rb\n\t cdef ", 6) == "a b c…"
    assert [duration(seconds) for seconds in (-1, 59, 60, 7300, 90000)] == ["0s", "59s", "1m", "2h", "1d"]

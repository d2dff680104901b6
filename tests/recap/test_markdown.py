import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from ait.recap.folding import fold
from ait.recap.markdown import rendered
from ait.recap.prose import with_code
from ait.recap.tones import CODE, Tone

STYLES = dict.fromkeys(Tone, Style())
TABLE = "| Case | Why |\n|---|---|\n| `zero` | Nothing is taken off the total |"


def rows(text, width=None):
    return [row.plain for row in rendered(text, width, STYLES)]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("## Done\n**All** `3` pass.\nNext line.", ["Done", "All 3 pass.", "Next line."]),
        ("- a\n  - b\n\n3. c\n4.", ["• a", "  • b", "", "3. c", "4. "]),
        ("> quoted\n\n```sh\n# kept\n```", ["▏ quoted", "", "  # kept"]),
        ("[log](a.md), ![chart](b.png), <http://c.example>", ["log (a.md), chart (b.png), http://c.example"]),
        ("这是**「重置」**的快捷键", ["这是「重置」的快捷键"]),
        *(
            (text, [text])
            for text in ("__init__.py", "2*3*4", "Vec<String>", "<!-- aside -->", "[a]: http://b.example")
        ),
    ],
)
def test_marks_are_drawn_and_no_word_is_hidden(text, shown):
    assert rows(text) == shown


def test_a_table_folds_its_cells_and_then_becomes_a_list():
    assert rows(TABLE, 26) == ["Case  Why", "────  " + "─" * 20, "zero  Nothing is taken off", "      the total"]
    assert rows(TABLE, 20) == ["Case: zero", "Why: Nothing is", "taken off the total"]


@given(st.text("ab 购\n\u0301", max_size=60), st.integers(2, 12))
def test_folding_fits_and_loses_only_spaces(text, width):
    folded = [row.plain for row in fold(Text(text), width)]
    assert max(map(cell_len, folded)) <= width
    assert "".join("".join(folded).split()) == "".join(text.split())


def test_a_concern_keeps_all_but_its_backticks():
    pieces = with_code("Ran `rm *.py` on [a](b).", Tone.PLAIN)
    assert pieces == [("Ran ", Tone.PLAIN), ("rm *.py", CODE), (" on [a](b).", Tone.PLAIN)]

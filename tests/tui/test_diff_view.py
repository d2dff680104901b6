from ait.monitor.diff import Diff, FileDiff
from ait.tui.drawing.patch import STRETCH, patch_lines, stretches
from ait.tui.drawing.theme import ink
from ait.tui.monitor import diff_lines
from tests.tui import scenes
from tests.tui.typist import burst

INK = ink("dark")


def drawn(patch, width=80, path="a.py"):
    parts = [patch_lines(path, patch, stretch, width, INK) for stretch in range(stretches(patch))]
    return [lines[y] for lines in parts for y in range(len(lines))]


def test_each_side_has_its_own_line_numbers():
    lines = drawn("@@ -9,2 +9,2 @@ def f():\n a\n-b\n+c\n@@ -20 +30 @@\n--d\n++\te\x1b[2J")
    assert [line.text.rstrip() for line in lines] == [
        "      ⋯ def f():", " 9  9  a", "10    -b", "   10 +c", "      ⋯", "20    --d", "   30 ++   e",
    ]  # fmt: skip


def test_numbers_carry_on_from_one_stretch_to_the_next():
    hunk = "\n a\n-b\n\\ No newline at end of file\n+c\n+d" * STRETCH
    lines = [line.text.split() for line in drawn(f"@@ -1,300 +1,450 @@{hunk}\n@@ -1001,300 +2001,450 @@{hunk}")]
    old = [int(words[0]) for words in lines if words[-1] in ("a", "-b")]
    new = [int(words[-2]) for words in lines if words[-1] in ("a", "+c", "+d")]
    assert old == [*range(1, 1 + 2 * STRETCH), *range(1001, 1001 + 2 * STRETCH)]
    assert new == [*range(1, 1 + 3 * STRETCH), *range(2001, 2001 + 3 * STRETCH)]


def test_the_changed_words_of_a_line_stand_out():
    def marked(patch):
        strong = [INK.tint(tone, 0.32).bgcolor for tone in (INK.good, INK.bad)]
        return ["".join(part.text for part in line if part.style.bgcolor in strong) for line in drawn(patch)]

    assert marked("@@ -1 +1 @@\n-total = price * rate\n+total = prices * rate") == ["price", "prices"]
    assert marked("@@ -1 +1 @@\n-import os\n+x = 1") == ["", ""]


def test_a_long_line_is_folded_and_loses_nothing():
    for text in ("x=1;" * 300, "购物车" * 40):
        assert "".join(line.text[3:].rstrip() for line in drawn(f"@@ -0,0 +1 @@\n+{text}", 40)) == text


def test_a_removed_quote_does_not_colour_the_new_lines():
    last = drawn('@@ -1 +1 @@\n-"""\n+return x')[-1]
    assert [part.style.color for part in last if part.text == "return"] == [INK.accent.color]


async def test_only_the_files_in_view_are_laid_out_and_keys_reach_them_all(monkeypatch):
    laid_out = set()
    monkeypatch.setattr(diff_lines, "patch_lines", lambda *given: laid_out.add(given[0]) or patch_lines(*given))
    board = scenes.board()
    files = tuple(FileDiff(f"f{n}.py", "@@ -0,0 +1,9 @@" + f"\n+x = {n}" * 9) for n in range(5000))
    board.server.changes = lambda _: Diff("Many.", files, others=("theirs.txt",))
    async with scenes.monitor(board).run_test(size=(120, 30)) as pilot:

        async def after(*keys):
            await burst(pilot, *keys)
            await pilot.app.workers.wait_for_complete()
            await pilot.pause()
            view = pilot.app.screen.view
            return [view.render_line(y).text.strip() for y in range(view.size.height)]

        assert (await after("d"))[0] == "Many."
        assert (await after("n", "n", "p"))[0] == "▸ f1.py"
        assert (await after("up", "up"))[0] == "9 +x = 0"
        await pilot.click("#files", offset=(3, 7))
        assert (await after())[0] == "▸ f7.py"
        assert (await after("/", *"f4321", "enter"))[0] == "▸ f4321.py"
        end = await after("end")
        assert end[-3:] == ["Not changed by this agent", "theirs.txt", ""]
        assert await after("down", "pagedown") == await after("pageup", "pagedown") == end
    assert len(laid_out) < 40


async def test_a_long_file_is_laid_out_only_where_it_is_read(monkeypatch):
    laid_out = set()
    monkeypatch.setattr(diff_lines, "patch_lines", lambda *given: laid_out.add(given[2]) or patch_lines(*given))
    board = scenes.board()
    board.server.changes = lambda _: Diff("One.", (FileDiff("a.py", "@@ -0,0 +1,50000 @@" + "\n+x" * 50_000),))
    async with scenes.monitor(board).run_test(size=(80, 24)) as pilot:
        await burst(pilot, "d")
        await pilot.pause()
        await burst(pilot, "end")
        await pilot.pause()
        view = pilot.app.screen.view
        assert view.render_line(view.size.height - 2).text.strip() == "50000 +x"
    assert len(laid_out) <= 3

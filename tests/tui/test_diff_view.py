from ait.monitor.diff import Diff, FileDiff
from ait.tui.drawing.patch import patch_lines
from ait.tui.drawing.theme import ink
from ait.tui.monitor import diff_lines
from tests.tui import scenes
from tests.tui.typist import burst

INK = ink("dark")


def drawn(patch, width=80, path="a.py"):
    lines = patch_lines(path, patch, width, INK)
    return [lines[y] for y in range(len(lines))]


def test_each_side_has_its_own_line_numbers():
    lines = drawn("@@ -9,2 +9,2 @@ def f():\n a\n-b\n+c\n@@ -20 +30 @@\n--d\n++\te\x1b[2J")
    assert [line.text.rstrip() for line in lines] == [
        "      ⋯ def f():", " 9  9  a", "10    -b", "   10 +c", "      ⋯", "20    --d", "   30 ++   e",
    ]  # fmt: skip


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
        end = await after("end")
        assert end[-3:] == ["Not changed by this agent", "theirs.txt", ""]
        assert await after("down", "pagedown") == await after("pageup", "pagedown") == end
    assert len(laid_out) < 30

from msgspec.structs import replace

from ait.recap import lines
from tests.tui import scenes
from tests.tui.typist import burst


async def top_after(pilot, *keys):
    await burst(pilot, *keys)
    await pilot.pause()
    return " ".join(pilot.app.screen.view.render_line(0).text.split()[:2])


async def test_only_the_turns_in_view_are_worded_and_keys_step_through_them(monkeypatch):
    worded, of_turn = set(), lines.of_turn
    monkeypatch.setattr(lines, "of_turn", lambda turn, *rest: worded.add(turn.number) or of_turn(turn, *rest))
    turns = tuple(replace(scenes.TURN, number=number) for number in range(1, 1001))
    agent = replace(scenes.RECAP.agents[1], turns=turns, seconds_blocked=(0,) * 1000)
    board = scenes.board()
    board.server.recap = lambda _: replace(scenes.RECAP, agents=(agent,))
    async with scenes.monitor(board).run_test(size=(80, 24)) as pilot:
        assert await top_after(pilot, "r") == "── shop"
        assert await top_after(pilot, "n", "n", "n", "p") == "Turn 999"
        assert await top_after(pilot, "down", "p") == "Turn 999"
        assert await top_after(pilot, "end", "n", "n", "n", "n") == "Turn 1"
    assert len(worded) < 20


async def test_among_many_agents_keys_step_from_agent_to_agent():
    board = scenes.board()
    board.server.recap = lambda _: scenes.RECAP
    async with scenes.monitor(board).run_test(size=(80, 24)) as pilot:
        tops = [await top_after(pilot, key) for key in "Rnnnnp"]
    assert tops == ["── 3", "── billing", "── shop", "── manual", "── manual", "── shop"]

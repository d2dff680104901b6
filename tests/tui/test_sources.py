"""What passes between a monitor and a source could travel to another machine."""

import inspect
from typing import get_type_hints

import msgspec

from ait.monitor.sources import ShadowChoice, Source
from tests.tui import scenes
from tests.tui.scenes import CAST
from tests.tui.typist import burst


def test_every_argument_and_result_is_a_plain_value():
    calls = [call for name, call in inspect.getmembers(Source, inspect.isfunction) if not name.startswith("_")]
    schemas = [str(msgspec.inspect.type_info(kind)) for call in calls for kind in get_type_hints(call).values()]
    assert schemas
    assert [schema for schema in schemas if "CustomType" in schema or "AnyType" in schema] == []


async def test_a_choice_goes_to_the_agents_own_source_and_can_become_its_default():
    board = scenes.board([msgspec.structs.replace(CAST[0], source="elsewhere")])
    source, opened = board.sources.pop(""), []
    board.sources["elsewhere"] = source
    source.open_shadow = lambda agent, choice: opened.append(choice)
    async with scenes.monitor(board).run_test() as pilot:
        await burst(pilot, "E", *"acme/small", "enter", *"sceptic", "ctrl+s")
    assert opened == [source.shadow_offer(CAST[0]).default] == [ShadowChoice("acme/small", "sceptic")]

from msgspec.structs import replace

from ait import config
from ait.concerns import Priority
from ait.store import Store
from tests.support.findings import find
from tests.tui import scenes
from tests.tui.typist import burst


async def test_one_key_saves_an_unknown_run_and_does_nothing_on_another_concern(concerned):
    unknown = replace(
        scenes.CONCERNS[0], priority=Priority.LOW, body="ait does not know whether `bin/verify` runs tests.", key="b"
    )
    find(Store(), scenes.CAST[0], replace(scenes.CONCERNS[0], id=0, body="No command."), replace(unknown, id=0))
    async with scenes.monitor(concerned).run_test() as pilot:
        await burst(pilot, "c", "T", "down", "T", "enter")
    assert [project.test_commands for project in config.load().projects.values()] == [("bin/verify",)]
    assert [concern.region for concern in Store().advice("key1").concerns] == ["tests"]

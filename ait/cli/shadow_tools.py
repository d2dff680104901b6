"""The MCP server that an agent shadow's CLI starts, with the paths of its handoff file and of a file to make."""

import json
import os
import sys
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import msgspec
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from ait import log
from ait.capture.tracking.survey import Observer
from ait.errors import AitError
from ait.models.invocation import TOOL_SERVER, TOOLS
from ait.privacy.masking import mask
from ait.shadow.pane.handoff import Handoff
from ait.shadow.pane.tools.toolbox import Toolbox
from ait.store import Store
from ait.tmux.server import Tmux


class _Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        Path(sys.argv[2]).touch()
        return await super().list_tools()


def main() -> None:
    order = msgspec.convert(json.loads(Path(sys.argv[1]).read_bytes()), Handoff)
    assert order.cli
    # The CLI has filtered our variables, and added its own.
    os.environ.clear()
    os.environb.update(order.environment)
    observer = Observer(Tmux(), order.settings, order.agent.pane.id, order.agent.key)
    box = Toolbox(observer.look, order.cli, Store(), order.task)
    server, lock = _Server(TOOL_SERVER, log_level="CRITICAL"), threading.Lock()
    for name in TOOLS:
        hints = ToolAnnotations(read_only_hint=name != "report", destructive_hint=False, open_world_hint=False)
        server.add_tool(_guarded(getattr(box, name), lock), annotations=hints, structured_output=False)
    server.run()


def _guarded(tool: Callable[..., str], lock: threading.Lock) -> Callable[..., str]:
    """One call at a time, and no error's text goes to the model unmasked."""

    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            with lock:
                return tool(**arguments)
        except AitError as error:
            raise ToolError(mask(str(error))) from None
        except Exception as error:
            raise ToolError(mask(log.fault(f"serving an agent shadow's {tool.__name__}", error))) from None

    return call


if __name__ == "__main__":
    main()

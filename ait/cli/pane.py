"""The program in a shadow's pane. `ait.shadow.pane.launch` starts it with the path of a handoff file."""

import gc
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ait import log
from ait.errors import AitError
from ait.shadow.pane import handoff
from ait.shadow.pane.handoff import Handoff
from ait.shadow.pane.supervisor import Supervisor
from ait.text import plain
from ait.tmux.server import Tmux

if TYPE_CHECKING:
    from ait.shadow.pane.scheduler import Scheduler
    from ait.shadow.review.messages import Listener


def main() -> None:
    order = handoff.accept(Path(sys.argv[1]))
    if order.eager and order.settings.uses_litellm and not order.cli:
        from ait.models import shared_api

        shared_api.preload()
    tmux = Tmux()
    supervisor = Supervisor(tmux, order.agent)
    supervisor.start()
    try:
        supervisor.verify_stamp()
        if order.cli:
            from ait.shadow.pane.agent_host import host

            gc.enable()
            host(tmux, order, supervisor)
        else:
            _run_panel(tmux, order, supervisor)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        # The pane would close with us, and take the reason with it.
        reason = str(error) if isinstance(error, AitError) else log.fault("running a shadow", error)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with suppress(EOFError, KeyboardInterrupt, OSError):
            input(f"\nThe shadow stopped: {plain(reason)}\n\nPress Enter to close this pane. ")
    supervisor.close()


def _run_panel(tmux: Tmux, order: Handoff, supervisor: Supervisor) -> None:
    from ait.store import Store
    from ait.tui.app import AitApp
    from ait.tui.shadow_panel import ShadowPanel

    store = Store()

    def new_scheduler(listener: "Listener") -> "Scheduler":
        from ait.capture.tracking.survey import Observer
        from ait.shadow.pane.scheduler import Scheduler

        observer = Observer(tmux, order.settings, order.agent.pane.id, order.agent.key)
        scheduler = Scheduler(observer.look, order.settings, store, listener, order.task, order.eager)
        supervisor.on_close(lambda ended: scheduler.finish() if ended else scheduler.stop())
        scheduler.start()
        return scheduler

    AitApp(order.settings, lambda: ShadowPanel(tmux, store, order.agent, new_scheduler)).run_to_end()


if __name__ == "__main__":
    gc.disable()
    main()

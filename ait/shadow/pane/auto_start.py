"""Opens a shadow for an agent that has just started, if `auto_shadow` is on. The hook runs it detached."""

import os
import sys

from ait import config
from ait.capture import processes


def main(pid: int) -> None:
    # A hook inherits what a repository's settings and `.env` add, and those may not switch a model on.
    if not (original := processes.environ(os.getpgid(pid))):
        return
    os.environ.clear()
    os.environ.update(original)
    settings = config.load()
    if not settings.auto_shadow or "TMUX" not in os.environ:
        return
    from ait.capture.tracking.survey import survey
    from ait.shadow.pane.launch import open_shadow
    from ait.tmux.server import Tmux

    # An agent that another agent ran has the same TMUX_PANE, but is not the one in the pane.
    tmux = Tmux()
    for agent in survey(tmux, settings):
        if agent.process and agent.process.pid == pid:
            # An agent that has only just started has done nothing to pay a review for.
            open_shadow(tmux, settings, agent, eager=False)


if __name__ == "__main__":
    main(int(sys.argv[1]))

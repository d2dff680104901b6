"""omp's screen."""

from ait.capture.agent import State
from ait.capture.screen.style import Style

# Its title also has a sign for waiting, but keeps it while the approved command runs.
SCREEN = Style(titles=(("π [⠁-⣿] ", State.WORKING),))

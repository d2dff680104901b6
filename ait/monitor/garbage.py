"""Python's garbage collector, which ait keeps off or nearly so while a command loads."""

import gc


def collect_from_now_on() -> None:
    """For a process that has loaded, and will run all day."""
    gc.freeze()  # What is loaded by now stays, so it need never be looked through.
    # Widgets form cycles, so a closed dialog is freed only by a full collection, and those must come often.
    gc.set_threshold(2000, 5, 5)
    gc.enable()

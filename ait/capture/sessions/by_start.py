"""Pairing processes with the traces that they left as they started, when only the times connect them."""

from collections.abc import Mapping

_SOONEST = 0.2
_LATEST = 30.0


def pair_by_start(processes: Mapping[str, float], traces: Mapping[str, float]) -> dict[str, str]:
    """Each process's trace, where no other pairing fits.

    Start-up takes a few seconds and varies, so processes that overlap in starting get nothing. Nor does one that is
    followed by a spare trace, since a program that we cannot see has written one of the two.
    """
    timeline = [(time + _SOONEST, False, name) for name, time in processes.items()]
    timeline += [(time, True, name) for name, time in traces.items()]
    paired: dict[str, str] = {}
    starting: list[str] = []
    written = 0
    latest = None
    for time, is_trace, name in sorted(timeline):
        if starting and time > processes[starting[-1]] + _LATEST:
            starting, written = [], 0
        if not is_trace:
            starting.append(name)
        elif not starting:
            if latest and time <= processes[latest] + _LATEST:
                paired.pop(latest, None)
        elif (written := written + 1) == len(starting):
            latest = starting[-1]
            if written == 1:
                paired[latest] = name
            starting, written = [], 0
    return paired

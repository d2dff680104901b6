"""Pairing processes with the records that they wrote as they started, when only the times connect them."""

from collections.abc import Mapping

_SOONEST = 0.2
_LATEST = 30.0


def pair_by_start(processes: Mapping[str, float], records: Mapping[str, float]) -> dict[str, str]:
    """Each process's record, where no other pairing fits.

    Start-up takes a few seconds and varies, so processes that overlap in starting get nothing. Nor does one that is
    followed by a spare record, since a program that we cannot see has written one of the two.
    """
    timeline = [(time + _SOONEST, False, name) for name, time in processes.items()]
    timeline += [(time, True, name) for name, time in records.items()]
    paired: dict[str, str] = {}
    starting: list[str] = []
    written = 0
    latest = None
    for time, is_record, name in sorted(timeline):
        if starting and time > processes[starting[-1]] + _LATEST:
            starting, written = [], 0
        if not is_record:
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

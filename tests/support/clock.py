"""A step of the clock, as a program sees it: the time of day and the time of the boot move together."""

import time

import psutil


def step_clock(patch, seconds):
    """`patch` is `setattr`, or a monkeypatch's."""
    now, boot = time.time, psutil._psplatform.boot_time
    patch(time, "time", lambda: now() + seconds)
    patch(psutil._psplatform, "boot_time", lambda: boot() + seconds)

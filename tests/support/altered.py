"""ait's command line, with a few lines of Python run first."""

import sys


def altered_ait(code):
    return [sys.executable, "-c", f"{code}\nfrom ait.__main__ import main\nmain()"]

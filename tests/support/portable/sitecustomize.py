"""With this folder on PYTHONPATH, a Python program on Linux lacks what ait would miss on macOS."""

import os

_exists = os.path.exists
os.path.exists = lambda path: path != "/proc/thread-self/children" and _exists(path)
vars(os).pop("pidfd_open", None)
